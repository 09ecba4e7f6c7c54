import { type CorruptionReport, callEngine, useAction } from "@/api";
import { Button, ErrorNotice, Notice, showInFileManager, showToast, toastError } from "@/controls";
import { joinClasses } from "@/lib/classNames";
import { formatTimeAgo } from "@/lib/format";
import styles from "./CorruptionBanner.module.css";

export function CorruptionBanner({ report: { folder: directory, backup_at } }: { report: CorruptionReport }) {
  const restore = useAction("restore_backup", { onSuccess: () => showToast("Restored the backup") });

  return (
    <section aria-label="Damaged database" className={joinClasses("column tight", styles.notice)}>
      <Notice tone="warning" title="Kitbag's database was damaged, and has been set aside">
        Your skills are all there.{" "}
        {backup_at === null
          ? "There is no backup of your assistants and sources."
          : `A backup from ${formatTimeAgo(backup_at)} has your assistants and sources. What you made since stays.`}
      </Notice>
      <ErrorNotice error={restore.error} />
      <div className="row wrap">
        {backup_at !== null && (
          <Button size="small" variant="primary" busy={restore.isPending} onClick={() => restore.mutate(null)}>
            Restore the backup
          </Button>
        )}
        <Button size="small" onClick={() => showInFileManager(directory)}>
          Show the files
        </Button>
        <Button size="small" variant="quiet" onClick={() => callEngine("dismiss_corruption_report").catch(toastError)}>
          Dismiss
        </Button>
      </div>
    </section>
  );
}
