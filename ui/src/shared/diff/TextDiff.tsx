import { MergeView } from "@codemirror/merge";
import { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { useLayoutEffect, useRef } from "react";
import styles from "./TextDiff.module.css";
import { baseExtensions } from "./theme";

type TextDiffProps = { before: string; after: string; labels: [string, string] };

/** Renders a side-by-side diff of `before` and `after`, with long unchanged ranges collapsed. */
export function TextDiff({ before, after, labels: [left, right] }: TextDiffProps) {
  const parentRef = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const createEditorConfig = (doc: string, label: string) => ({
      doc,
      extensions: [
        baseExtensions,
        EditorState.readOnly.of(true),
        EditorView.contentAttributes.of({ "aria-label": label }),
      ],
    });
    const view = new MergeView({
      parent: parentRef.current ?? undefined,
      a: createEditorConfig(before, left),
      b: createEditorConfig(after, right),
      collapseUnchanged: { margin: 2, minSize: 4 },
    });
    return () => view.destroy();
  }, [before, after, left, right]);
  return (
    <div className={styles.diff}>
      <div className={styles.sideNames}>
        <span>{left}</span>
        <span>{right}</span>
      </div>
      <div ref={parentRef} />
    </div>
  );
}
