import { CircleCheck, ScanSearch } from "lucide-react";
import type { AssistantView, Evidence, ReviewedConflict } from "@/api";
import { Button, DetailPane, Disclosure, Empty, ErrorNotice, IncrementalList } from "@/controls";
import { TaskProgress } from "@/controls/TaskProgress";
import { formatList, pluralize } from "@/lib/format";
import type { EditableStack } from "@/shared/assistants/useStack";
import { navigateTo } from "@/shared/navigation";
import { showSkill } from "@/shared/skills/SkillDialog";
import { ConflictCard } from "./ConflictCard";
import { Fixes, SettledConflict } from "./Fixes";
import { isOpenWarning, KIND_LABELS, PERSONA } from "./kinds";
import { useDeepReview } from "./useDeepReview";

const CARD_PAGE_SIZE = 12;

export function ConflictsPane({ view, stack }: { view: AssistantView; stack: EditableStack }) {
  const { id, conflicts } = view;
  const review = useDeepReview(id);
  const warnings = conflicts.filter(isOpenWarning);
  const notes = conflicts.filter(({ level, decision }) => level === "note" && !decision);
  const noteKinds = [...new Set(notes.map(({ kind }) => KIND_LABELS[kind].toLowerCase()))];
  const settled = conflicts.filter(({ decision }) => decision);
  const order = stack.rows.map(({ name }) => name);
  const openQuote = ({ skill, line }: Evidence) =>
    skill === PERSONA ? navigateTo({ screen: "assistant", assistant: id, tab: "persona" }) : showSkill(skill, line);
  const renderCard = (conflict: ReviewedConflict) => (
    <ConflictCard
      key={conflict.id}
      conflict={conflict}
      order={order}
      byModel={conflict.by_model}
      settled={Boolean(conflict.decision)}
      onOpenQuote={openQuote}
    >
      {conflict.decision ? (
        <SettledConflict assistant={id} conflict={conflict} />
      ) : (
        <Fixes assistant={id} conflict={conflict} stack={stack} />
      )}
    </ConflictCard>
  );
  const renderCards = (items: ReviewedConflict[]) => (
    <IncrementalList items={items} pageSize={CARD_PAGE_SIZE}>
      {(visibleItems) => visibleItems.map(renderCard)}
    </IncrementalList>
  );
  return (
    <DetailPane
      title={warnings.length > 0 ? pluralize(warnings.length, "warning") : "Warnings"}
      actions={
        <Button
          size="small"
          icon={ScanSearch}
          title="Have the model look for what the rules miss"
          busy={Boolean(review.task)}
          onClick={review.startReview}
        >
          Deep review
        </Button>
      }
    >
      {review.task && <TaskProgress cancellable task={review.task} />}
      <ErrorNotice error={review.error} onRetry={review.startReview} />
      <ErrorNotice error={view.subjects_problem} />
      {renderCards(warnings)}
      {warnings.length > 0 && <p className="small muted">Your choices change this assistant only.</p>}
      {warnings.length === 0 && (
        <Empty icon={CircleCheck} title={settled.length > 0 ? "None open" : "None found"}>
          At each change, Kitbag looks for instructions that disagree and skills that do the same job. It can miss some.
        </Empty>
      )}
      {notes.length > 0 && (
        <Disclosure summary={`${pluralize(notes.length, "note")}: ${formatList(noteKinds)}`}>
          {renderCards(notes)}
        </Disclosure>
      )}
      {settled.length > 0 && <Disclosure summary={`${settled.length} settled`}>{renderCards(settled)}</Disclosure>}
    </DetailPane>
  );
}
