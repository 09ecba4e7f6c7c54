import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { markdown } from "@codemirror/lang-markdown";
import { yamlFrontmatter } from "@codemirror/lang-yaml";
import { setDiagnostics } from "@codemirror/lint";
import { diff } from "@codemirror/merge";
import { searchKeymap } from "@codemirror/search";
import { Annotation, type Text } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap } from "@codemirror/view";
import { useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import type { LintFinding } from "@/api";
import { baseExtensions } from "@/shared/diff/theme";
import styles from "./Editor.module.css";

/** Marks a transaction that originates from the `text` prop, so that it does not trigger `onChange`. */
const externalChange = Annotation.define<true>();

type CodeEditorProps = {
  label: string;
  text: string;
  isMarkdown: boolean;
  findings?: LintFinding[];
  /** The cursor moves to this line whenever the object's identity changes. */
  cursor?: { line: number };
  /** The editor scrolls to this character offset, without taking focus, whenever the object's identity changes. */
  scrollTarget?: { offset: number };
  onChange: (text: string) => void;
};

const getClampedLine = (text: Text, number: number) => text.line(Math.min(Math.max(number, 1), text.lines));

export function CodeEditor({ label, text, isMarkdown, findings, cursor, scrollTarget, onChange }: CodeEditorProps) {
  const parentRef = useRef<HTMLDivElement>(null);
  const viewRef = useRef<EditorView>(null);
  const emitChange = useEffectEvent(onChange);
  const getInitialText = useEffectEvent(() => text);

  useLayoutEffect(() => {
    const editor = new EditorView({
      parent: parentRef.current ?? undefined,
      doc: getInitialText(),
      extensions: [
        baseExtensions,
        history(),
        highlightActiveLine(),
        keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
        isMarkdown ? yamlFrontmatter({ content: markdown() }) : [],
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        EditorView.updateListener.of(({ transactions, state }) => {
          if (transactions.some((transaction) => transaction.docChanged && !transaction.annotation(externalChange)))
            emitChange(state.doc.toString());
        }),
      ],
    });
    viewRef.current = editor;
    return () => editor.destroy();
  }, [label, isMarkdown]);

  useLayoutEffect(() => {
    const editorText = viewRef.current?.state.doc.toString() ?? text;
    if (editorText === text) return;
    // Apply a minimal diff, to preserve the cursor and the scroll position.
    const changes = diff(editorText, text, { scanLimit: 500 }).map(({ fromA, toA, fromB, toB }) => ({
      from: fromA,
      to: toA,
      insert: text.slice(fromB, toB),
    }));
    viewRef.current?.dispatch({ changes, annotations: externalChange.of(true) });
  }, [text]);

  useEffect(() => {
    if (!viewRef.current || !findings) return;
    const { state } = viewRef.current;
    const diagnostics = findings.map(({ level, line, message }) => {
      const { from, to } = getClampedLine(state.doc, line);
      return { from, to, message, severity: level === "error" ? ("error" as const) : ("info" as const) };
    });
    viewRef.current.dispatch(setDiagnostics(state, diagnostics));
  }, [findings]);

  useEffect(() => {
    if (!viewRef.current || !cursor) return;
    const anchor = getClampedLine(viewRef.current.state.doc, cursor.line).from;
    viewRef.current.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    viewRef.current.focus();
  }, [cursor]);

  useEffect(() => {
    if (!viewRef.current || !scrollTarget) return;
    const { scrollDOM, state } = viewRef.current;
    const anchor = Math.min(scrollTarget.offset, state.doc.length);
    viewRef.current.dispatch({ selection: { anchor } });
    // `EditorView.scrollIntoView` would also scroll the enclosing dialog.
    scrollDOM.scrollTop = viewRef.current.lineBlockAt(anchor).top - scrollDOM.clientHeight / 3;
  }, [scrollTarget]);

  return <div ref={parentRef} className={styles.code} />;
}
