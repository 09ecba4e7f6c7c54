import { type ReactNode, useEffect, useRef, useState } from "react";
import { joinClasses } from "@/lib/classNames";
import { pluralize } from "@/lib/format";
import { Button } from "./Button";
import styles from "./CodeBlock.module.css";

/** Layout of a 2 MB file in one pass would block the main thread for seconds. */
const PAGE_SIZE_CHARS = 150_000;

/** Renders preformatted text, paginated by `PAGE_SIZE_CHARS`. */
export function CodeBlock({ className, children }: { className?: string; children: ReactNode }) {
  const [limit, setLimit] = useState(PAGE_SIZE_CHARS);
  const isTruncated = typeof children === "string" && children.length > limit;
  return (
    <>
      <pre className={joinClasses(styles.block, className)}>{isTruncated ? children.slice(0, limit) : children}</pre>
      {isTruncated && (
        <Button size="small" onClick={() => setLimit(limit + PAGE_SIZE_CHARS)}>
          Show more ({pluralize(children.length - limit, "character")} left)
        </Button>
      )}
    </>
  );
}

/** Renders `text`, and highlights and scrolls to the 1-based `line`. */
export function FileText({ text, line }: { text: string; line?: number }) {
  const markRef = useRef<HTMLElement>(null);
  useEffect(() => {
    if (line) markRef.current?.scrollIntoView({ block: "center" });
  }, [line]);
  if (!line) return <CodeBlock>{text}</CodeBlock>;
  const lines = text.split("\n");
  return (
    <CodeBlock>
      {lines
        .slice(0, line - 1)
        .map((previousLine) => `${previousLine}\n`)
        .join("")}
      <mark ref={markRef} className={styles.line}>
        {lines[line - 1]}
      </mark>
      {lines.slice(line).join("\n")}
    </CodeBlock>
  );
}
