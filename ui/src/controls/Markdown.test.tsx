import { cleanup, fireEvent, render, screen } from "@testing-library/react";
import { afterEach, expect, test, vi } from "vitest";
import { openUrl } from "@/api";
import { RenderedMarkdown } from "./RenderedMarkdown";

vi.mock("@/api", () => ({ openUrl: vi.fn(async () => {}) }));
afterEach(cleanup);

const renderMarkdown = (text: string, onOpenFile?: (path: string) => void) =>
  render(<RenderedMarkdown text={text} onOpenFile={onOpenFile} />).container;

test.each([
  "<script>alert(1)</script>",
  '<img src="x" onerror="alert(1)">',
  '<iframe src="https://example.com"></iframe>',
  "<style>body { display: none }</style>",
  '<svg onload="alert(1)"></svg>',
  "<!-- the agent reads this -->",
])("escapes raw HTML: %s", (html) => {
  const container = renderMarkdown(`Before\n\n${html}\n\nInline ${html}`);
  expect(container.querySelector("script, img, iframe, style, svg")).toBeNull();
  expect(container.textContent.split(html)).toHaveLength(3);
});

test.each([
  "javascript:alert(1)",
  "JaVaScRiPt:alert(1)",
  "data:text/html,x",
  "file:///notes",
  "//example.com",
  "/root",
])("renders a link to %s as plain text", (target) => {
  const container = renderMarkdown(`[click](${target})`, vi.fn());
  expect(container.querySelector("a, button, [role=link]")).toBeNull();
  expect(container.textContent).toBe("click");
});

test("opens an HTTP link in the system browser", () => {
  renderMarkdown("[guide](https://example.com/guide)");
  fireEvent.click(screen.getByRole("link", { name: "guide" }));
  expect(openUrl).toHaveBeenCalledWith("https://example.com/guide");
});

test("renders an image's alt text without fetching it", () => {
  const container = renderMarkdown("![chart](https://example.com/pixel.png)");
  expect(container.querySelector("img, [src]")).toBeNull();
  expect(container.textContent).toBe("[Image: chart]");
});

test("calls onOpenFile for a relative link", () => {
  const onOpenFile = vi.fn();
  renderMarkdown("[notes](./references/notes.md#top)", onOpenFile);
  fireEvent.click(screen.getByRole("link", { name: "notes" }));
  expect(onOpenFile).toHaveBeenCalledWith("references/notes.md");
});

test.each([
  ["nested quotes", `${">".repeat(5000)} deep`],
  ["nested lists", `${"- ".repeat(5000)}deep`],
  ["unclosed brackets", "[a".repeat(50_000)],
  ["a huge table", `|a|b|\n|-|-|\n${"|".repeat(50_000)}`],
  ["a huge list", "- item\n".repeat(15_000)],
])("renders input over the parser limits as plain text: %s", (_, text) => {
  expect(renderMarkdown(text).querySelector("pre")?.textContent).toBe(text);
});

test("paginates a large file", () => {
  const text = "word ".repeat(40_000);
  const container = renderMarkdown(text);
  expect(container.querySelector("pre")?.textContent.length).toBeLessThan(text.length);
  fireEvent.click(screen.getByRole("button", { name: /^Show more/ }));
  expect(container.querySelector("pre")?.textContent).toBe(text);
});
