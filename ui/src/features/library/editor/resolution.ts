import { diff } from "@codemirror/merge";
import { ChangeSet } from "@codemirror/state";
import type { MergeSide, TextMerge } from "@/api";

/** The choices for the conflicts of one file, and the resulting text including manual edits. */
export type Resolution = { textMerge: TextMerge; sides: (MergeSide | undefined)[]; text: string };

type TextRange = { from: number; to: number };

export const listConflicts = ({ segments }: TextMerge) => segments.filter((segment) => segment.kind === "conflict");

/** Returns the text for `sides` and the range of each conflict in it. A conflict without a choice shows "mine". */
function renderText({ textMerge, sides }: Omit<Resolution, "text">) {
  const ranges: TextRange[] = [];
  let text = "";
  for (const segment of textMerge.segments) {
    const from = text.length;
    text += segment.kind === "merged" ? segment.text : (segment[sides[ranges.length] ?? "mine"] ?? segment.mine);
    if (segment.kind === "conflict") ranges.push({ from, to: text.length });
  }
  return { text, ranges };
}

export function createResolution(textMerge: TextMerge): Resolution {
  const sides = listConflicts(textMerge).map(() => undefined);
  return { textMerge, sides, text: renderText({ textMerge, sides }).text };
}

/** Returns the range of each conflict in `resolution.text`, and whether a manual edit changed it. */
export function locateConflicts(resolution: Resolution): (TextRange & { isEdited: boolean })[] {
  const { text, ranges } = renderText(resolution);
  const edits = diff(text, resolution.text, { scanLimit: 500 });
  const changes = ChangeSet.of(
    edits.map(({ fromA, toA, fromB, toB }) => ({ from: fromA, to: toA, insert: resolution.text.slice(fromB, toB) })),
    text.length,
  );
  return ranges.map(({ from, to }) => {
    // Text inserted at a boundary stays outside the range, so that a later choice retains it.
    const start = changes.mapPos(from, 1);
    const isEdited = edits.some(({ fromA, toA }) => fromA < to && (toA > from || fromA === from));
    return { from: start, to: Math.max(start, changes.mapPos(to, -1)), isEdited };
  });
}

/** Replaces conflict `index` with the text of `side`, and retains manual edits elsewhere. */
export function chooseSide(resolution: Resolution, index: number, side: MergeSide): Resolution {
  const range = locateConflicts(resolution)[index];
  const conflict = listConflicts(resolution.textMerge)[index];
  if (!range || !conflict) return resolution;
  const { text, sides } = resolution;
  return {
    ...resolution,
    sides: sides.with(index, side),
    text: text.slice(0, range.from) + (conflict[side] ?? conflict.mine) + text.slice(range.to),
  };
}

export function chooseSideForAll(resolution: Resolution, side: MergeSide): Resolution {
  return resolution.sides.reduce((result, _, index) => chooseSide(result, index, side), resolution);
}

/** Counts the conflicts that have neither a choice nor a manual edit. */
export function countUnresolved(resolution: Resolution): number {
  return locateConflicts(resolution).filter(({ isEdited }, index) => !isEdited && !resolution.sides[index]).length;
}
