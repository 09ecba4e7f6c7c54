export type Action = { click: string; text?: string } | { type: string } | { drag: string; onto: string };

/**
 * Returns the milliseconds from `action` until a changed text of `observedSelector` is painted. Evaluated in the
 * page.
 */
export async function timeInPage(action: Action, observedSelector: string): Promise<number> {
  // Ignore digits: position numbers update optimistically, before the engine responds.
  const readObservedText = () =>
    [...document.querySelectorAll(observedSelector)].map((element) => element.textContent.replace(/\d/g, "")).join();
  const waitForFrame = () => new Promise((resolve) => requestAnimationFrame(resolve));
  const createPointerAction = (type: string, selector: string) => {
    const target = document.querySelector(selector) as Element;
    const { x, y } = (target.closest("li") as Element).getBoundingClientRect();
    const event = new PointerEvent(type, { bubbles: true, isPrimary: true, clientX: x + 10, clientY: y + 10 });
    return () => target.dispatchEvent(event);
  };
  const initialText = readObservedText();
  let performAction: () => unknown;
  if ("type" in action) {
    document.querySelector<HTMLInputElement>("main input")?.select();
    performAction = () => document.execCommand("insertText", false, action.type);
  } else if ("click" in action) {
    const candidates = [...document.querySelectorAll<HTMLElement>(action.click)];
    const target = candidates.find((element) => element.textContent.startsWith(action.text ?? ""));
    performAction = () => target?.click();
  } else {
    document.querySelector(action.drag)?.scrollIntoView({ block: "center" });
    const move = createPointerAction("pointermove", action.onto);
    performAction = createPointerAction("pointerup", action.onto);
    for (const step of [createPointerAction("pointerdown", action.drag), move, move]) {
      step();
      await waitForFrame();
    }
  }
  await new Promise((resolve) => setTimeout(resolve, 300));
  const startTime = performance.now();
  performAction();
  do await waitForFrame();
  while (readObservedText() === initialText || readObservedText() === "");
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now() - startTime;
}

/** Returns the timestamp at which `selector` is painted with `text`. Evaluated in the page. */
export async function waitForPaint(selector: string, text: string): Promise<number> {
  do await new Promise((resolve) => requestAnimationFrame(resolve));
  while (!document.querySelector(selector)?.textContent.includes(text));
  await new Promise((resolve) => setTimeout(resolve));
  return Date.now();
}
