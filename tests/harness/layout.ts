// This function is serialized and evaluated in the page, so it cannot reference module scope.

/** Returns a message for each text or control that overflows its container, and each label too narrow to read. */
export function findLayoutErrors(): string[] {
  const TOLERANCE_PX = 1.5;
  const MIN_LABEL_WIDTH_PX = 40;
  const errors = new Set<string>();
  const addError = (element: Element, message: string) =>
    errors.add(`<${element.localName}> "${element.textContent.slice(0, 40)}" ${message}`);

  const checkOverflow = (element: Element, firstAncestor: Element | null, { left, right, top, bottom }: DOMRect) => {
    let isScrolled = false;
    for (let ancestor = firstAncestor; ancestor; ancestor = ancestor.parentElement) {
      const style = getComputedStyle(ancestor);
      if (style.display === "inline" || style.display === "contents") continue;
      const bounds = ancestor.getBoundingClientRect();
      if (style.textOverflow === "ellipsis" || style.webkitLineClamp !== "none")
        ({ left, right, top, bottom } = bounds);
      if (style.overflowX === "auto" && ancestor.querySelector(":scope > table")) ({ left, right } = bounds);
      isScrolled ||= ["auto", "scroll"].includes(style.overflowY);
      const hasVisibleBounds =
        ancestor.matches("main, h1, h2, h3") ||
        style.borderLeftStyle !== "none" ||
        style.backgroundColor !== "rgba(0, 0, 0, 0)";
      if (!hasVisibleBounds && style.overflowX === "visible") continue;
      const name = `<${ancestor.localName} class="${ancestor.className}">`;
      if (left < bounds.left - TOLERANCE_PX || right > bounds.right + TOLERANCE_PX)
        return addError(element, `is wider than ${name}`);
      if (!isScrolled && (top < bounds.top - TOLERANCE_PX || bottom > bounds.bottom + TOLERANCE_PX)) {
        return addError(element, `is taller than ${name}`);
      }
    }
  };

  for (const element of document.querySelectorAll("body *:not(option, svg *, .cm-editor *)")) {
    const bounds = element.getBoundingClientRect();
    if (element.getClientRects().length === 0 || getComputedStyle(element).clipPath !== "none") continue;
    if (element.matches("button, input, select, textarea")) {
      checkOverflow(element, element.parentElement, bounds);
    }
    const needsMoreWidth = element.scrollWidth > MIN_LABEL_WIDTH_PX || bounds.height > 2 * MIN_LABEL_WIDTH_PX;
    if (element.matches("strong, h1, h2, h3, button") && bounds.width < MIN_LABEL_WIDTH_PX && needsMoreWidth)
      addError(element, `is narrower than ${MIN_LABEL_WIDTH_PX} px`);
    for (const child of element.childNodes) {
      if (!(child instanceof Text) || !child.data.trim() || element.matches("textarea")) continue;
      const range = new Range();
      range.selectNode(child);
      checkOverflow(element, element, range.getBoundingClientRect());
    }
  }
  return [...errors];
}
