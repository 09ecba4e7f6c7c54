import { useLayoutEffect } from "react";
import { prefetchOperation, setNativeTheme, useOperation } from "@/api";
import { toastError } from "@/controls";

export const useSettings = () => useOperation("get_settings", null);
export const prefetchSettings = () => prefetchOperation("get_settings", null);

export function useTheme(): void {
  const theme = useSettings().data?.preferences.theme;
  useLayoutEffect(() => {
    const { dataset } = document.documentElement;
    if (!theme || theme === (dataset.theme ?? "system")) return;
    dataset.theme = theme;
    setNativeTheme(theme === "system" ? null : theme).catch(toastError);
  }, [theme]);
}
