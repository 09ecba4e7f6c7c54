import { useMutation } from "@tanstack/react-query";
import { toastError } from "@/controls";

// Both hooks import the update flow and its dialogs lazily.

export function useUpdate() {
  const mutationFn = async (names: string[]) => (await import("./updates")).updateSkills(names);
  return useMutation({ mutationFn, onError: toastError });
}

export function useCheckForUpdates() {
  return useMutation({ mutationFn: async () => (await import("./updates")).checkForUpdates(), onError: toastError });
}
