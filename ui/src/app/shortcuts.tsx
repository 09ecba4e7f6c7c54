import { useEffect } from "react";
import { subscribeToMenu } from "@/api";
import { Dialog, dismissErrorToasts, openDialog, undoLatestAction } from "@/controls";
import { openNewAssistantDialog } from "@/features/assistants/actions";
import { openNewSkillDialog } from "@/features/library/actions";
import { openLinkDialog } from "@/features/sources/actions";
import { hasModifier, isOverlayOpen, isTextInputEvent, useWindowKeyDown } from "@/lib/keys";
import { lazyComponent } from "@/lib/lazyComponent";
import { navigateTo } from "@/shared/navigation";
import { NAVIGATION_ITEMS, type NavigationItem } from "@/shared/navigationItems";

const Palette = lazyComponent(async () => (await import("./palette/Palette")).Palette);

// Imported on the first input event, to keep these modules out of the entry chunk.
window.addEventListener("keydown", async () => (await import("@/lib/focus")).installFocusRecovery(), { once: true });
window.addEventListener("pointermove", async () => (await import("@/lib/tooltips")).installTruncationTooltips(), {
  once: true,
});

export function openPalette(): void {
  openDialog((close) => <Palette onClose={close} />);
}

type Shortcut = { id: string; label: string; key: string; run: () => void };

/** Each `key` is combined with Ctrl or Cmd. Each `id` matches a native menu item. */
export const SHORTCUTS: Shortcut[] = [
  { id: "palette", label: "Find a skill, an assistant or an action", key: "K", run: openPalette },
  { id: "new-assistant", label: "New assistant", key: "N", run: openNewAssistantDialog },
  { id: "new-skill", label: "New skill", key: "Shift+N", run: openNewSkillDialog },
  { id: "add-link", label: "Add from link", key: "L", run: () => openLinkDialog() },
  ...Object.values<NavigationItem>(NAVIGATION_ITEMS).map(({ label, key, route }) => ({
    id: route.screen,
    label: `Go to ${label}`,
    key,
    run: () => navigateTo(route),
  })),
];

function focusSearch() {
  const searchInput = document.querySelector<HTMLInputElement>("main input[type=search]");
  if (!searchInput) return openPalette();
  searchInput.focus();
  searchInput.select();
}

function findShortcutAction(event: KeyboardEvent): (() => void) | undefined {
  if (event.defaultPrevented || event.altKey || isOverlayOpen(event)) return;
  if (!hasModifier(event)) return event.key === "/" && !isTextInputEvent(event) ? focusSearch : undefined;
  const key = event.key.toUpperCase();
  if (key === "Z") return event.shiftKey || isTextInputEvent(event) ? undefined : undoLatestAction;
  // Some keyboard layouts need Shift to type a digit, so fall back to the shortcut without Shift.
  const findShortcut = (combination: string) => SHORTCUTS.find((shortcut) => shortcut.key === combination);
  return ((event.shiftKey && findShortcut(`Shift+${key}`)) || findShortcut(key))?.run;
}

/** Dispatches keyboard shortcuts and native menu events. */
export function useShortcuts(): void {
  useWindowKeyDown((event) => {
    // Preload on the modifier key, so that keystrokes directly after the shortcut are not lost.
    if (event.key === "Control" || event.key === "Meta") for (const component of [Dialog, Palette]) component.preload();
    if (event.key === "Escape" && !isOverlayOpen(event)) dismissErrorToasts();
    const action = findShortcutAction(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    const menuSubscription = subscribeToMenu(
      (itemId) => isOverlayOpen() || SHORTCUTS.find(({ id }) => id === itemId)?.run(),
    );
    return () => void menuSubscription.then((unsubscribe) => unsubscribe());
  }, []);
}
