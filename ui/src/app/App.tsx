import { DialogHost, ToastHost } from "@/controls";
import { CorruptionNotice } from "@/features/library/CorruptionNotice";
import { useRoute } from "@/shared/navigation";
import styles from "./App.module.css";
import { DropZone } from "./DropZone";
import { ErrorBoundary } from "./ErrorBoundary";
import { Sidebar } from "./Sidebar";
import { CurrentScreen, usePreloadedLibrary } from "./screens";
import { useTheme } from "./settings/queries";
import { useShortcuts } from "./shortcuts";

export function App() {
  const route = useRoute();
  useShortcuts();
  useTheme();
  usePreloadedLibrary();
  return (
    <div className={styles.layout}>
      <Sidebar />
      <ErrorBoundary key={route.screen}>
        <CurrentScreen route={route} />
      </ErrorBoundary>
      <ErrorBoundary>
        <DialogHost />
      </ErrorBoundary>
      <CorruptionNotice />
      <DropZone />
      <ToastHost />
    </div>
  );
}
