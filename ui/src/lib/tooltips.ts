/** Sets `title` to the full text of an overflowing `.truncate` element on hover. */
export function installTruncationTooltips(): void {
  window.addEventListener("pointerover", ({ target }) => {
    const element = target instanceof Element && target.closest<HTMLElement>(".truncate");
    if (!element) return;
    if (element.scrollWidth > element.clientWidth) element.title = element.textContent;
    else if (element.title === element.textContent) element.removeAttribute("title");
  });
}
