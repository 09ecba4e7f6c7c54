import { createContext, memo, type ReactNode, use } from "react";
// biome-ignore lint/style/noRestrictedImports: this module is the only Markdown renderer.
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { openUrl } from "@/api";
import { CodeBlock } from "./CodeBlock";
import type { MarkdownProps } from "./Markdown";
import styles from "./Markdown.module.css";
import { toastError } from "./Toast";

const MAX_CHARS = 120_000;
const MAX_LINES = 3000;
const MAX_DELIMITERS = 10_000;
const DEEP_NESTING = /^[ \t]*(?:(?:>|[-+*][ \t]|\d{1,9}[.)][ \t])[ \t]*){24}/m;

const OpenFileContext = createContext<MarkdownProps["onOpenFile"]>(undefined);

/** Returns true if parsing `text` could block the main thread; parse time is superlinear in each limit. */
function exceedsParserLimits(text: string): boolean {
  return (
    text.length > MAX_CHARS ||
    text.split("\n").length > MAX_LINES ||
    (text.match(/[*_[\]|@]/g)?.length ?? 0) > MAX_DELIMITERS ||
    DEEP_NESTING.test(text)
  );
}

/** Renders a `span` instead of an anchor, so that no click, drag or context menu can navigate the webview. */
function MarkdownLink({ target = "", children }: { target?: string; children: ReactNode }) {
  const openFile = use(OpenFileContext);
  const file = /^(?:\.\/)?([^/\\#?:][^#?:]*)(?:#.*)?$/.exec(target)?.[1];
  const openTarget = /^https?:\/\//i.test(target)
    ? () => openUrl(target).catch(toastError)
    : file && openFile && (() => openFile(file));
  if (!openTarget) return <span title={target}>{children}</span>;
  return (
    // biome-ignore lint/a11y/useSemanticElements: an anchor could navigate, and a button cannot wrap inline.
    <span
      role="link"
      tabIndex={0}
      title={target}
      className={styles.link}
      onClick={openTarget}
      onKeyDown={({ key }) => key === "Enter" && openTarget()}
    >
      {children}
    </span>
  );
}

const COMPONENTS: Components = {
  a: ({ href, children }) => <MarkdownLink target={href}>{children}</MarkdownLink>,
  img: ({ src, alt }) => <MarkdownLink target={src}>[Image: {alt || src}]</MarkdownLink>,
  input: ({ checked }) => <span>{checked ? "☑" : "☐"}</span>,
  ul: ({ children }) => <ul dir="auto">{children}</ul>,
  ol: ({ start, children }) => (
    <ol dir="auto" start={start}>
      {children}
    </ol>
  ),
  table: ({ children }) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a scroll container must be focusable.
    <div tabIndex={0} className={styles.table}>
      <table>{children}</table>
    </div>
  ),
  // Headings render as paragraphs, to keep them out of the application's heading hierarchy.
  h1: ({ children }) => <p className={styles.title}>{children}</p>,
  ...Object.fromEntries(
    ["h2", "h3", "h4", "h5", "h6"].map((tag) => [
      tag,
      ({ children }: { children?: ReactNode }) => <p className={styles.heading}>{children}</p>,
    ]),
  ),
};

const ParsedMarkdown = memo(({ text }: { text: string }) => (
  <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS}>
    {text}
  </ReactMarkdown>
));

export function RenderedMarkdown({ text, onOpenFile }: MarkdownProps) {
  if (exceedsParserLimits(text)) return <CodeBlock>{text}</CodeBlock>;
  return (
    <div className={styles.markdown}>
      <OpenFileContext value={onOpenFile}>
        <ParsedMarkdown text={text} />
      </OpenFileContext>
    </div>
  );
}
