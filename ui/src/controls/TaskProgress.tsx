import { cancelTask, type Progress } from "@/api";
import { formatCount } from "@/lib/format";
import { Button } from "./Button";
import styles from "./Progress.module.css";
import { toastError } from "./Toast";

/** Renders the label and progress bar of `task`. The bar is indeterminate if `task.total` is 0. */
export function TaskProgress({ task, cancellable }: { task: Progress; cancellable?: boolean }) {
  const { done, total } = task;
  const label = task.label || "Starting";
  return (
    <div className="row">
      <div className="grow column tight">
        <span className="small muted truncate">
          {total > 0 ? `${label}: ${formatCount(done)} of ${formatCount(total)}` : `${label}…`}
        </span>
        <div
          role="progressbar"
          aria-label={label}
          aria-valuenow={total ? Math.min(done, total) : undefined}
          aria-valuemax={total || undefined}
          className={styles.track}
        >
          {total ? (
            <div className={styles.fill} style={{ width: `${Math.min(100, (100 * done) / total)}%` }} />
          ) : (
            <div className={styles.indeterminate} />
          )}
        </div>
      </div>
      {cancellable && (
        <Button size="small" onClick={() => cancelTask(task).catch(toastError)}>
          Cancel
        </Button>
      )}
    </div>
  );
}
