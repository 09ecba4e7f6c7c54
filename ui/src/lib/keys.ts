import { useEffect, useEffectEvent } from "react";

const IS_MAC = navigator.userAgent.includes("Mac");

/** The display prefix for the platform's primary modifier key. */
export const MODIFIER = IS_MAC ? "⌘" : "Ctrl+";

export function hasModifier(event: { metaKey: boolean; ctrlKey: boolean }): boolean {
  return IS_MAC ? event.metaKey : event.ctrlKey;
}

export function isTextInputEvent({ target }: Event): boolean {
  const selector = "input:not([type=checkbox]), textarea, [contenteditable=true]";
  return target instanceof Element && target.closest(selector) !== null;
}

/** Returns true if a dialog or menu is open, or if `event` originated in one that has since closed. */
export function isOverlayOpen(event?: KeyboardEvent): boolean {
  const target = event?.target;
  const selector = "[role=dialog], [role=menu]";
  return Boolean(document.querySelector(selector) ?? (target instanceof Element && target.closest(selector)));
}

export function useWindowKeyDown(handler: (event: KeyboardEvent) => void): void {
  const onKeyDown = useEffectEvent(handler);
  useEffect(() => {
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, []);
}
