import { ChevronDown } from "lucide-react";
import { useLayoutEffect, useRef, useState } from "react";
import type { CategoryCount } from "@/api";
import { Chip, Menu } from "@/controls";
import { formatCount } from "@/lib/format";
import { fitChips } from "./fitChips";

/** Below this window height, the chips use one row instead of two. */
const MIN_TWO_ROW_HEIGHT_PX = 700;

type CategoryChipsProps = { categories: CategoryCount[]; selected?: string; onChoose: (name?: string) => void };

export function CategoryChips({ categories, selected, onChoose }: CategoryChipsProps) {
  const fieldsetRef = useRef<HTMLFieldSetElement>(null);
  const [width, setWidth] = useState(0);
  const [rowCount, setRowCount] = useState(2);
  useLayoutEffect(() => {
    const measureLayout = () => {
      setWidth(fieldsetRef.current?.clientWidth ?? 0);
      setRowCount(innerHeight < MIN_TWO_ROW_HEIGHT_PX ? 1 : 2);
    };
    const observer = new ResizeObserver(measureLayout);
    measureLayout();
    for (const target of [fieldsetRef.current, document.body]) if (target) observer.observe(target);
    return () => observer.disconnect();
  }, []);
  const allCategory = { name: "All", count: categories.reduce((sum, { count }) => sum + count, 0) };
  const { visible, overflow } = fitChips(allCategory, categories, selected, width, rowCount);
  const renderChip = ({ name, count }: CategoryCount, value?: string) => (
    <Chip
      key={value ?? ""}
      pressed={selected === value}
      onClick={() => onChoose(selected === value ? undefined : value)}
    >
      <span className="truncate">{name}</span> <span className="muted">{formatCount(count)}</span>
    </Chip>
  );
  return (
    <fieldset ref={fieldsetRef} aria-label="Categories" className="row wrap tight">
      {renderChip(allCategory)}
      {visible.map((category) => renderChip(category, category.name))}
      {overflow.length > 0 && (
        <Menu
          align="start"
          trigger={
            <Chip>
              {overflow.length} more <ChevronDown />
            </Chip>
          }
          items={overflow.map(({ name, count }) => ({
            label: name,
            note: formatCount(count),
            onSelect: () => onChoose(name),
          }))}
        />
      )}
    </fieldset>
  );
}
