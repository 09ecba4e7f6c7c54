import type { CategoryCount } from "@/api";

const MORE_CHIP_WIDTH = 94;

/** Estimates a chip's width in pixels, including the gap. Measuring would force a second layout per keystroke. */
const estimateChipWidth = ({ name, count }: CategoryCount) => 35 + 6.5 * name.length + 8 * String(count).length;

function countRows(widths: number[], rowWidth: number): number {
  let [rowCount, usedWidth] = [1, 0];
  for (const width of widths) {
    if (usedWidth > 0 && usedWidth + width > rowWidth) [rowCount, usedWidth] = [rowCount + 1, 0];
    usedWidth += width;
  }
  return rowCount;
}

/** Partitions `categories` into `visible` chips and `overflow`. The `selected` category is always visible. */
export function fitChips(
  allCategory: CategoryCount,
  categories: CategoryCount[],
  selected: string | undefined,
  width: number,
  rowCount: number,
) {
  const isListed = !selected || categories.some(({ name }) => name === selected);
  const visible = isListed ? [...categories] : [...categories, { name: selected, count: 0 }];
  const overflow: CategoryCount[] = [];
  const listWidths = () => [
    ...[allCategory, ...visible].map(estimateChipWidth),
    ...(overflow.length > 0 ? [MORE_CHIP_WIDTH] : []),
  ];
  while (countRows(listWidths(), width) > rowCount) {
    const lastIndex = visible.findLastIndex(({ name }) => name !== selected);
    if (lastIndex < 0) break;
    overflow.unshift(...visible.splice(lastIndex, 1));
  }
  return { visible, overflow };
}
