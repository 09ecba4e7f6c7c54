import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import {
  Decoration,
  EditorView,
  highlightSpecialChars,
  lineNumbers,
  ViewPlugin,
  type ViewUpdate,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";

const theme = EditorView.theme({
  "&": { color: "var(--text)", fontSize: "12.5px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--font-mono)", fontVariantLigatures: "none", lineHeight: "1.6" },
  ".cm-content": { padding: "8px 0", caretColor: "var(--text)" },
  "& .cm-gutters": { border: "none", background: "transparent", color: "var(--muted)" },
  "& .cm-lineNumbers .cm-gutterElement": { padding: "0 6px 0 12px" },
  "& .cm-activeLine": { background: "var(--hover)" },
  "& .cm-specialChar": { color: "var(--danger)" },
  "& .cm-panels, & .cm-tooltip": { borderColor: "var(--line)", background: "var(--sunken)", color: "var(--text)" },
  "& .cm-button, & .cm-textfield": { border: "var(--border)", background: "var(--card)", fontSize: "inherit" },
  "&.cm-merge-a .cm-changedLine": { background: "var(--danger-tint)" },
  "&.cm-merge-b .cm-changedLine": { background: "var(--accent-tint)" },
  "&.cm-merge-a .cm-changedText": { background: "color-mix(in srgb, var(--danger) 25%, transparent)" },
  "&.cm-merge-b .cm-changedText": { background: "color-mix(in srgb, var(--accent) 25%, transparent)" },
  "&.cm-merge-a .cm-changedLineGutter": { background: "var(--danger)" },
  "&.cm-merge-b .cm-changedLineGutter": { background: "var(--accent)" },
  "& .cm-collapsedLines::before, & .cm-collapsedLines::after": { content: "none" },
  "& .cm-collapsedLines": { background: "var(--sunken)", color: "var(--muted)" },
});

const highlightStyle = HighlightStyle.define([
  { tag: [tags.heading, tags.strong], fontWeight: "700" },
  { tag: tags.emphasis, fontStyle: "italic" },
  { tag: [tags.propertyName, tags.link, tags.url, tags.monospace], color: "var(--accent)" },
  { tag: [tags.meta, tags.comment, tags.quote], color: "var(--muted)" },
]);

const AUTO_DIRECTION = Decoration.line({ attributes: { dir: "auto" } });

function decorateLineDirections({ state: { doc }, viewport }: EditorView) {
  const decorations = [];
  for (let offset = viewport.from; offset <= viewport.to; offset = doc.lineAt(offset).to + 1)
    decorations.push(AUTO_DIRECTION.range(doc.lineAt(offset).from));
  return Decoration.set(decorations);
}

/** Sets `dir="auto"` on each visible line, so that right-to-left and left-to-right lines can be mixed. */
const lineDirections = ViewPlugin.define(
  (view) => ({
    lines: decorateLineDirections(view),
    update({ docChanged, viewportChanged }: ViewUpdate) {
      if (docChanged || viewportChanged) this.lines = decorateLineDirections(view);
    },
  }),
  { decorations: ({ lines }) => lines },
);

/** The CodeMirror extensions common to the editor and the diff view. */
export const baseExtensions = [
  theme,
  syntaxHighlighting(highlightStyle),
  lineNumbers(),
  highlightSpecialChars(),
  EditorView.lineWrapping,
  EditorView.perLineTextDirection.of(true),
  lineDirections,
];
