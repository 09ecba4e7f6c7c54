import type { OpenDialogOptions } from "@tauri-apps/plugin-dialog";

// Each function imports its Tauri plugin lazily, to keep it out of the entry chunk.

export async function copyText(text: string): Promise<void> {
  await (await import("@tauri-apps/plugin-clipboard-manager")).writeText(text);
}

/** Opens `url` in the system browser. */
export async function openUrl(url: string): Promise<void> {
  await (await import("@tauri-apps/plugin-opener")).openUrl(url);
}

/** Shows `path` in the system file manager. */
export async function revealPath(path: string): Promise<void> {
  await (await import("@tauri-apps/plugin-opener")).revealItemInDir(path);
}

/** Resolves to the selected path, or to null if the user cancels. */
export async function pickDirectory(title: string): Promise<string | null> {
  return (await import("@tauri-apps/plugin-dialog")).open({ title, directory: true });
}

export async function pickFile(title: string, filters?: OpenDialogOptions["filters"]): Promise<string | null> {
  return (await import("@tauri-apps/plugin-dialog")).open({ title, filters });
}

/** Sets the theme of the menu bar, title bar and native dialogs. A null `theme` selects the system theme. */
export async function setNativeTheme(theme: "light" | "dark" | null): Promise<void> {
  await (await import("@tauri-apps/api/window")).getCurrentWindow().setTheme(theme);
}

type FileDrag = { type: "enter" | "drop"; paths: string[] } | { type: "leave" };

/** Calls `handler` when files are dragged onto the window. Resolves to the unsubscribe function. */
export async function subscribeToFileDrag(handler: (drag: FileDrag) => void): Promise<() => void> {
  const { getCurrentWebview } = await import("@tauri-apps/api/webview");
  return getCurrentWebview().onDragDropEvent(({ payload }) => {
    if (payload.type !== "over") handler(payload);
  });
}
