const FOCUSABLE_SELECTOR = "[data-primary], button:enabled, input:enabled, select:enabled, textarea:enabled";
const REGION_SELECTOR = "main, aside, [role=tabpanel], [role=dialog]";

/** The focused element and its ancestors, recorded at the last `focusin` event. */
let focusPath: Element[] = [];

/** During keyboard use, moves focus to the nearest remaining element when the focused element is removed. */
export function installFocusRecovery(): void {
  // Deferred, so that a closing dialog or a new screen can set focus first.
  const observer = new MutationObserver(() => isFocusLost() && setTimeout(recoverFocus));
  const recordFocusPath = () => {
    focusPath = [];
    for (let element = document.activeElement; element; element = element.parentElement) focusPath.push(element);
  };
  const observeRemovals = () => observer.observe(document.body, { childList: true, subtree: true });
  window.addEventListener("focusin", recordFocusPath);
  window.addEventListener("keydown", observeRemovals, true);
  window.addEventListener("pointerdown", () => observer.disconnect(), true);
  recordFocusPath();
  observeRemovals();
}

function isFocusLost(): boolean {
  return document.activeElement === document.body && focusPath[0]?.isConnected === false;
}

function recoverFocus(): void {
  if (!isFocusLost()) return;
  const ancestor = focusPath.find((element) => element.isConnected);
  const region = ancestor?.closest<HTMLElement>(REGION_SELECTOR);
  const focusable =
    region && ancestor !== region ? ancestor?.querySelector<HTMLElement>(FOCUSABLE_SELECTOR) : undefined;
  (focusable ?? region ?? document.querySelector("main"))?.focus({ preventScroll: true });
}
