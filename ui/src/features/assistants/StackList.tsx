import {
  type Announcements,
  closestCenter,
  DndContext,
  KeyboardSensor,
  type Modifier,
  PointerSensor,
  type UniqueIdentifier,
  useSensor,
  useSensors,
} from "@dnd-kit/core";
import {
  SortableContext,
  sortableKeyboardCoordinates,
  useSortable,
  verticalListSortingStrategy,
} from "@dnd-kit/sortable";
import { CSS } from "@dnd-kit/utilities";
import { GripVertical } from "lucide-react";
import type { PointerEvent, ReactNode } from "react";
import { joinClasses } from "@/lib/classNames";
import styles from "./Stack.module.css";

const POINTER_OPTIONS = { activationConstraint: { distance: 4 } };
const KEYBOARD_OPTIONS = { coordinateGetter: sortableKeyboardCoordinates, scrollBehavior: "auto" } as const;
const INSTRUCTIONS =
  "Press Space to pick the skill up, the arrow keys to move it, Space to drop it, or Escape to cancel.";

const restrictToList: Modifier = ({ transform, draggingNodeRect: row, containerNodeRect: list }) => ({
  ...transform,
  x: 0,
  y: row && list ? Math.min(Math.max(transform.y, list.top - row.top), list.bottom - row.bottom) : transform.y,
});

type StackListProps = {
  names: string[];
  onMove: (name: string, index: number) => void;
  /** One row for each element of `names`. */
  children: ReactNode[];
};

/** A list that is sortable by pointer or keyboard. No other module imports dnd-kit. */
export function StackList({ names, onMove, children }: StackListProps) {
  const sensors = useSensors(useSensor(PointerSensor, POINTER_OPTIONS), useSensor(KeyboardSensor, KEYBOARD_OPTIONS));
  const formatPosition = (id: UniqueIdentifier) => `position ${names.indexOf(String(id)) + 1} of ${names.length}`;
  const announcements: Announcements = {
    onDragStart: ({ active }) => `Picked up ${active.id}, at ${formatPosition(active.id)}.`,
    onDragOver: ({ active, over }) => (over ? `${active.id} is at ${formatPosition(over.id)}.` : undefined),
    onDragEnd: ({ active, over }) => `Dropped ${active.id} at ${formatPosition((over ?? active).id)}.`,
    onDragCancel: ({ active }) => `${active.id} stays at ${formatPosition(active.id)}.`,
  };
  return (
    <DndContext
      sensors={sensors}
      collisionDetection={closestCenter}
      modifiers={[restrictToList]}
      accessibility={{ announcements, screenReaderInstructions: { draggable: INSTRUCTIONS } }}
      onDragEnd={({ active, over }) => {
        if (over && over.id !== active.id) onMove(String(active.id), names.indexOf(String(over.id)));
      }}
    >
      <SortableContext items={names} strategy={verticalListSortingStrategy}>
        <ol aria-label="Stack" className="column tight">
          {names.map((name, index) => (
            <SortableRow key={name} name={name}>
              {children[index]}
            </SortableRow>
          ))}
        </ol>
      </SortableContext>
    </DndContext>
  );
}

function SortableRow({ name, children }: { name: string; children: ReactNode }) {
  const sortable = useSortable({ id: name, animateLayoutChanges: () => false });
  const { attributes, listeners, transform, transition, isDragging, isSorting, newIndex } = sortable;
  // Ignore events from the row's controls, and from their menus, which bubble through React portals.
  const onPointerDown = (event: PointerEvent) => {
    const target = event.target as Element;
    if (event.currentTarget.contains(target) && !target.closest("[data-controls]")) listeners?.onPointerDown?.(event);
  };
  return (
    <li
      ref={sortable.setNodeRef}
      className={joinClasses(styles.row, isDragging && styles.dragging)}
      style={{ transform: CSS.Translate.toString(transform), transition: isSorting ? transition : undefined }}
      onPointerDown={onPointerDown}
    >
      <button
        type="button"
        ref={sortable.setActivatorNodeRef}
        aria-label={`Reorder ${name}`}
        className={styles.handle}
        {...attributes}
        onKeyDown={(event) => listeners?.onKeyDown?.(event)}
      >
        <GripVertical />
      </button>
      <span className={styles.number}>{newIndex + 1}</span>
      {children}
    </li>
  );
}
