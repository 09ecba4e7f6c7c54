import type { ReactNode } from "react";
import { SkillIcon } from "@/controls";
import { joinClasses } from "@/lib/classNames";
import styles from "./SkillListRow.module.css";

export const LIST_ROW_HEIGHT = 60;

type SkillListRowProps = {
  skill: { name: string; description: string; icon: string | null; category: string };
  /** The source label, rendered after the name. */
  origin: string;
  /** Secondary text after the description, hidden in narrow rows. */
  note?: string;
  checkbox?: ReactNode;
  isOpen: boolean;
  onOpen: () => void;
  children: ReactNode;
};

/** A fixed-height row for a `VirtualList` of skills. A click anywhere on it calls `onOpen`. */
export function SkillListRow({ skill, origin, note, checkbox, isOpen, onOpen, children }: SkillListRowProps) {
  return (
    <article aria-label={skill.name} className={joinClasses(styles.row, isOpen && styles.selected)}>
      {checkbox && <span className={styles.checkbox}>{checkbox}</span>}
      <SkillIcon icon={skill.icon} category={skill.category} />
      <button type="button" data-primary aria-expanded={isOpen} className={styles.open} onClick={onOpen}>
        <span className="row">
          <strong dir="auto" className="truncate">
            {skill.name}
          </strong>
          <span className="grow small muted truncate">{origin}</span>
          <span className={styles.badges}>{children}</span>
        </span>
        <span className="row">
          <span dir="auto" className="grow truncate">
            {skill.description || "No description"}
          </span>
          {note && <span className={styles.note}>{note}</span>}
        </span>
      </button>
    </article>
  );
}

export function SkillListPlaceholder() {
  return <div className={styles.row} />;
}
