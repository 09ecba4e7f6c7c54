// This function is serialized and evaluated in the page, so it cannot reference module scope.

export type Pattern = string | { source: string; flags: string };
export type Step = { role?: string; name?: Pattern; text?: Pattern; css?: string; index?: number };

/** Returns the visible elements that match the last of `steps`. Each step searches the matches of the previous step. */
export function findInPage(steps: Step[]): Element[] {
  const IMPLICIT_ROLES: Record<string, string> = {
    button: "button",
    checkbox: "input[type=checkbox]",
    combobox: "select",
    complementary: "aside",
    heading: "h1, h2, h3, h4",
    link: "a[href]",
    list: "ul, ol",
    listitem: "li",
    article: "article",
    main: "main",
    navigation: "nav",
    radio: "input[type=radio]",
    region: "section",
    searchbox: "input[type=search]",
    spinbutton: "input[type=number]",
    textbox: "input:not([type]), input[type=text], input[type=password], input[type=url], textarea",
  };
  const getText = (element: Element | null) =>
    // biome-ignore lint/performance/useDomNodeTextContent: tests match the rendered text.
    (element as HTMLElement | null)?.innerText?.replace(/\s+/g, " ").trim() ?? "";
  const getAccessibleName = (element: Element) => {
    const labelledBy = element.getAttribute("aria-labelledby");
    if (labelledBy) return getText(document.getElementById(labelledBy));
    return element.getAttribute("aria-label") ?? getText((element as HTMLInputElement).labels?.[0] ?? element);
  };
  const matchesPattern = (text: string, pattern: Pattern, isExact: boolean) => {
    if (typeof pattern !== "string") return new RegExp(pattern.source, pattern.flags).test(text);
    return isExact ? text === pattern : text.includes(pattern);
  };
  let scopes: Element[] = [document.body];
  for (const { role, name, text, css, index } of steps) {
    const selector = role ? `[role=${role}], :is(${IMPLICIT_ROLES[role] ?? ""}):not([role])` : (css ?? "*");
    let matches = [...new Set(scopes.flatMap((scope) => [...scope.querySelectorAll(selector)]))].filter(
      (element) =>
        element.getClientRects().length > 0 &&
        !element.closest("[aria-hidden=true], [inert]") &&
        (name === undefined || matchesPattern(getAccessibleName(element), name, true)) &&
        (text === undefined || matchesPattern(getText(element), text, false)),
    );
    if (text !== undefined) {
      matches = matches.filter((outer, _, all) => !all.some((inner) => inner !== outer && outer.contains(inner)));
    }
    scopes = index === undefined ? matches : matches.slice(index, index + 1);
  }
  return scopes;
}
