import { lazyComponent } from "@/lib/lazyComponent";

export type MarkdownProps = {
  text: string;
  /** Called with the path of a clicked relative link. If unset, relative links render as text. */
  onOpenFile?: (path: string) => void;
};

/** Renders untrusted Markdown: raw HTML is escaped, and no remote resource is fetched. */
export const Markdown = lazyComponent<MarkdownProps>(async () => (await import("./RenderedMarkdown")).RenderedMarkdown);
