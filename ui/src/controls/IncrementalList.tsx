import { type ReactNode, useState } from "react";
import { formatCount } from "@/lib/format";
import { Button } from "./Button";

type IncrementalListProps<Item> = {
  items: readonly Item[];
  pageSize: number;
  children: (visibleItems: Item[]) => ReactNode;
};

/** Renders `items` in increments of `pageSize`. Use it for variable-height items, which `VirtualList` cannot render. */
export function IncrementalList<Item>({ items, pageSize, children }: IncrementalListProps<Item>) {
  const [limit, setLimit] = useState(pageSize);
  return (
    <>
      {children(items.slice(0, limit))}
      {items.length > limit && (
        <Button size="small" onClick={() => setLimit(limit + pageSize)}>
          Show more ({formatCount(items.length - limit)} left)
        </Button>
      )}
    </>
  );
}
