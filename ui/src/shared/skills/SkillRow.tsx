import type { ComponentProps, ReactNode } from "react";
import { SkillIcon } from "@/controls";
import styles from "./skills.module.css";

type SkillRowProps = ComponentProps<"button"> & {
  skill: { name: string; description: string; icon: string | null; category: string };
  note?: ReactNode;
};

export function SkillRow({ skill, note, ...rest }: SkillRowProps) {
  return (
    <button type="button" className={styles.row} {...rest}>
      <SkillIcon icon={skill.icon} category={skill.category} />
      <span className={styles.text}>
        <strong dir="auto" className="truncate">
          {skill.name}
        </strong>
        <span dir="auto" className="small muted truncate">
          {skill.description}
        </span>
      </span>
      {note && <span className={styles.note}>{note}</span>}
    </button>
  );
}
