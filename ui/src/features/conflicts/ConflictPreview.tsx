import { type Conflict, useOperation } from "@/api";
import { Button, Dialog, ErrorNotice, Notice, openDialog } from "@/controls";
import { formatList, pluralize } from "@/lib/format";
import { ConflictCard } from "./ConflictCard";
import { PERSONA } from "./kinds";

const MAX_SUBJECTS = 3;

/** Shows the conflicts that attaching `skill` to `assistant` would introduce. */
export function ConflictPreview({ assistant, skill }: { assistant: string; skill: string }) {
  const preview = useOperation("preview_conflicts", { assistant, skill });
  const conflicts = preview.data ?? [];
  if (conflicts.length === 0) return <ErrorNotice error={preview.error} onRetry={preview.refetch} />;
  // `skill` would be appended to the stack, so it is the last element of `skills`.
  const otherSkills = new Set(conflicts.flatMap(({ skills }) => skills.slice(0, -1)));
  const otherNames = [...otherSkills].map((name) => (name === PERSONA ? "the persona" : name));
  const title =
    otherNames.length > 0
      ? `Would clash with ${formatList(otherNames)}`
      : `Would bring ${pluralize(conflicts.length, "warning")}`;
  const openDetails = () =>
    openDialog((close) => (
      <Dialog title={title} description="You can still add it, then settle each with a click." onClose={close}>
        {conflicts.map((conflict) => (
          <ConflictCard key={conflict.id} conflict={conflict} />
        ))}
      </Dialog>
    ));
  const isOneContradiction = conflicts.length === 1 && conflicts[0]?.kind === "contradiction";
  return (
    <Notice tone="warning" title={title}>
      {summarizeConflicts(conflicts)}{" "}
      <Button variant="link" onClick={openDetails}>
        {isOneContradiction ? "See both lines" : "See why"}
      </Button>
    </Notice>
  );
}

function summarizeConflicts(conflicts: Conflict[]): string | undefined {
  const subjects = [...new Set(conflicts.filter(({ kind }) => kind === "contradiction").map(({ subject }) => subject))];
  if (subjects.length === 0) return conflicts[0]?.summary;
  const more = subjects.length > MAX_SUBJECTS ? [`${subjects.length - MAX_SUBJECTS} more`] : [];
  return `They disagree on: ${formatList([...subjects.slice(0, MAX_SUBJECTS), ...more])}.`;
}
