import { Fragment, type ReactNode } from "react";
import styles from "./DescriptionList.module.css";

/** Renders `entries` as label and value columns, omitting empty values. */
export function DescriptionList({ entries }: { entries: Record<string, ReactNode> }) {
  return (
    <dl className={styles.list}>
      {Object.entries(entries)
        .filter(([, value]) => value || value === 0)
        .map(([label, value]) => (
          <Fragment key={label}>
            <dt className="muted">{label}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}
