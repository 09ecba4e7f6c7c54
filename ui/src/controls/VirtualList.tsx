import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, type ReactNode, useEffect, useLayoutEffect, useRef, useState } from "react";
import { joinClasses } from "@/lib/classNames";
import styles from "./VirtualList.module.css";

type VirtualListProps = {
  label: string;
  count: number;
  /** The fixed height of every item in pixels, which avoids measuring them. */
  itemHeight: number;
  gap?: number;
  /** If set, items are laid out in a grid of columns at least this many pixels wide. */
  minColumnWidth?: number;
  /** Returns a stable React key, which preserves an item's state and focus when the order changes. */
  itemKey?: (index: number) => string | undefined;
  /** The index of an item to scroll into view. */
  scrollToItem?: number;
  /** A change of this value resets the scroll position. */
  resetKey?: string;
  /** Called with the rendered index range, for fetching pages. */
  onRange?: (firstIndex: number, lastIndex: number) => void;
  className?: string;
  children: (index: number) => ReactNode;
};

/** A virtualized list that fills a flex column. Arrow keys move focus between the `data-primary` elements. */
export function VirtualList(props: VirtualListProps) {
  const { label, count, itemHeight, gap = 6, minColumnWidth, itemKey, scrollToItem, resetKey, onRange } = props;
  const scrollerRef = useRef<HTMLDivElement>(null);
  const listRef = useRef<HTMLUListElement>(null);
  const [columnCount, setColumnCount] = useState(1);
  const rowHeight = itemHeight + gap;
  const virtualizer = useVirtualizer({
    count: Math.ceil(count / columnCount),
    getScrollElement: () => scrollerRef.current,
    estimateSize: () => rowHeight,
    overscan: 1,
    useFlushSync: false,
  });
  const virtualRows = virtualizer.getVirtualItems();
  const firstIndex = (virtualRows[0]?.index ?? 0) * columnCount;
  const renderedCount = Math.max(0, Math.min(count - firstIndex, virtualRows.length * columnCount));

  useLayoutEffect(() => {
    const element = listRef.current;
    if (!element || !minColumnWidth) return;
    const updateColumnCount = () =>
      setColumnCount(Math.max(1, Math.floor((element.clientWidth + gap) / (minColumnWidth + gap))));
    const observer = new ResizeObserver(updateColumnCount);
    updateColumnCount();
    observer.observe(element);
    return () => observer.disconnect();
  }, [minColumnWidth, gap]);
  useLayoutEffect(() => {
    if (resetKey !== undefined) scrollerRef.current?.scrollTo({ top: 0 });
  }, [resetKey]);
  useEffect(() => {
    if (scrollToItem !== undefined && scrollToItem >= 0)
      virtualizer.scrollToIndex(Math.floor(scrollToItem / columnCount));
  }, [scrollToItem, columnCount, virtualizer]);
  useEffect(() => {
    if (renderedCount > 0) onRange?.(firstIndex, firstIndex + renderedCount - 1);
  }, [firstIndex, renderedCount, onRange]);

  const moveFocus = (event: KeyboardEvent, index: number) => {
    const step = { ArrowUp: -columnCount, ArrowDown: columnCount, ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || !(event.target as Element).matches("[data-primary]")) return;
    event.preventDefault();
    listRef.current?.querySelector<HTMLElement>(`[aria-posinset="${index + step + 1}"] [data-primary]`)?.focus();
  };

  return (
    <div ref={scrollerRef} className={joinClasses(styles.scroller, props.className)}>
      <ul
        ref={listRef}
        aria-label={label}
        className={styles.list}
        style={{
          height: virtualizer.getTotalSize(),
          paddingTop: virtualRows[0]?.start,
          gap,
          gridAutoRows: itemHeight,
          gridTemplateColumns: `repeat(${columnCount}, minmax(0, 1fr))`,
        }}
      >
        {Array.from({ length: renderedCount }, (_, offset) => firstIndex + offset).map((index) => (
          <li
            key={itemKey?.(index) ?? index}
            aria-posinset={index + 1}
            aria-setsize={count}
            onKeyDown={(event) => moveFocus(event, index)}
          >
            {props.children(index)}
          </li>
        ))}
      </ul>
    </div>
  );
}
