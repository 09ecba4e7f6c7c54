import type { ReactNode } from "react";
import styles from "./Section.module.css";

type SectionProps = { title: string; description?: ReactNode; actions?: ReactNode; children?: ReactNode };

export function Section({ title, description, actions, children }: SectionProps) {
  return (
    <section className={styles.section}>
      <div className="row wrap">
        <div className={styles.titles}>
          <h2>{title}</h2>
          {description && <p className="muted">{description}</p>}
        </div>
        {actions}
      </div>
      {children}
    </section>
  );
}
