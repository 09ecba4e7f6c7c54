import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { hasCode } from "@/api";
import { Spinner } from "./Spinner";
import styles from "./States.module.css";
import { ErrorNotice } from "./Status";

/** A loading indicator with a CSS delay, so that it does not flash for a fast response. */
export function Loading({ label = "Loading…" }: { label?: string }) {
  return (
    <div role="status" className={styles.loading}>
      <Spinner />
      {label}
    </div>
  );
}

type EmptyProps = { icon: LucideIcon; title: string; actions?: ReactNode; children?: ReactNode };

export function Empty({ icon: Icon, title, actions, children }: EmptyProps) {
  return (
    <div className={styles.empty}>
      <Icon />
      <strong>{title}</strong>
      {children && <p className="muted">{children}</p>}
      {actions && <div className={styles.actions}>{actions}</div>}
    </div>
  );
}

type QueryBoundaryProps<Data> = {
  query: { data: Data | undefined; error: unknown; refetch: () => unknown };
  /** Rendered if `query.data` is an empty array. */
  empty?: ReactNode;
  children: (data: Data) => ReactNode;
};

/** Renders the loading, error, empty or success state of `query`. */
export function QueryBoundary<Data>({ query, empty, children }: QueryBoundaryProps<Data>) {
  const errorNotice = <ErrorNotice error={query.error} onRetry={query.refetch} />;
  // Hide the cached data of a deleted item, since every action on it would fail.
  if (hasCode(query.error, "not_found")) return errorNotice;
  if (query.data === undefined) return query.error ? errorNotice : <Loading />;
  const isEmpty = empty && Array.isArray(query.data) && query.data.length === 0;
  return (
    <>
      {errorNotice}
      {isEmpty ? empty : children(query.data)}
    </>
  );
}
