import { type ArchiveReason, callEngine, useOperation } from "@/api";
import { Button, ErrorNotice, QueryBoundary, showToast, toastError } from "@/controls";
import { formatTimeAgo } from "@/lib/format";
import { SkillDiff, showDiff } from "@/shared/diff/Diffs";

const REASON_LABELS: Record<ArchiveReason, string> = {
  updated: "Before an update",
  edited: "Before an edit",
  restored: "Before a restore",
  removed: "Before it was removed",
};

export function Versions({ name }: { name: string }) {
  const versions = useOperation("list_versions", { name });
  const restoreVersion = (id: string) =>
    callEngine("restore_skill", { name, id }).then(
      ({ replaced_version: replacedVersion }) =>
        showToast(`Restored an earlier version of ${name}`, {
          undo: replacedVersion ? () => callEngine("undo_change", { name, id: replacedVersion }) : undefined,
        }),
      toastError,
    );
  const compareVersion = (id: string) =>
    showDiff(`What changed in ${name} since then`, <SkillDiff name={name} comparison={{ version: id }} />, {
      label: "Restore that version",
      run: () => restoreVersion(id),
    });
  return (
    <QueryBoundary
      query={versions}
      empty={<p className="muted">Each update and edit keeps the version before it here.</p>}
    >
      {(items) => (
        <ul aria-label="Earlier versions" className="column">
          {items.map(({ id, reason, kept_at, failure }) => (
            <li key={id} className="row">
              <div className="grow">
                {failure ? <ErrorNotice error={failure} /> : REASON_LABELS[reason]}
                <div className="small muted">{formatTimeAgo(kept_at)}</div>
              </div>
              <Button size="small" variant="quiet" onClick={() => compareVersion(id)}>
                Compare
              </Button>
              <Button size="small" onClick={() => restoreVersion(id)}>
                Restore
              </Button>
            </li>
          ))}
        </ul>
      )}
    </QueryBoundary>
  );
}
