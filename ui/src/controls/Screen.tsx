import type { ReactNode } from "react";
import { joinClasses } from "@/lib/classNames";
import styles from "./Screen.module.css";

export type HeaderProps = { title: string; subtitle?: ReactNode; icon?: ReactNode; actions?: ReactNode };

type ScreenProps = HeaderProps & {
  /** Hides the header visually; `title` remains available to screen readers. */
  hideHeader?: boolean;
  /** A `DetailPane`, rendered beside the main pane. */
  detail?: ReactNode;
  /** Set if a child is its own scroll container: a `VirtualList`, or `Tabs` with `fill`. */
  fill?: boolean;
  children: ReactNode;
};

export function Screen({ hideHeader, detail, fill, children, ...header }: ScreenProps) {
  return (
    <>
      <main tabIndex={-1} className={joinClasses(styles.main, fill ? styles.fill : styles.scrollable)}>
        {hideHeader ? <h1 className="visually-hidden">{header.title}</h1> : <Header heading="h1" {...header} />}
        {children}
      </main>
      {detail}
    </>
  );
}

export function Header({ heading: Heading, title, subtitle, icon, actions }: HeaderProps & { heading: "h1" | "h2" }) {
  return (
    <div className={styles.header}>
      {icon}
      <div className={styles.titles}>
        <Heading dir="auto" className={joinClasses(styles.title, Boolean(icon) && styles.large)} title={title}>
          {title}
        </Heading>
        {subtitle && <div className="small muted truncate">{subtitle}</div>}
      </div>
      {actions && <div className={styles.actions}>{actions}</div>}
    </div>
  );
}
