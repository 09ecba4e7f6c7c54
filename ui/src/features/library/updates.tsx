import { callEngine, type UpdateOutcome, type UpdateSkills } from "@/api";
import { promptDialog, showToast } from "@/controls";
import { formatSkillNames, pluralize } from "@/lib/format";
import { navigateTo } from "@/shared/navigation";
import { reportErrors, undoChanges } from "@/shared/skills/removal";
import { MergeDialog, type MergeResult } from "./editor/MergeDialog";
import { filterStore, NO_FILTER } from "./queries";
import { ApproveUpdateDialog } from "./UpdateDialogs";

export async function checkForUpdates(): Promise<void> {
  const outcomes = await callEngine("update_skills", { names: [], dry_run: true });
  reportErrors(outcomes);
  const outdated = outcomes.filter(({ status }) => ["outdated", "clashes", "needs_approval"].includes(status));
  const showUpdates = () => {
    filterStore.set({ ...NO_FILTER, group: "updates" });
    navigateTo({ screen: "library" });
  };
  if (outdated.length > 0)
    showToast(`${pluralize(outdated.length, "update")} found`, { action: { label: "Show", run: showUpdates } });
  else if (outcomes.every(({ failure }) => !failure)) showToast("No updates found");
}

/** Updates the skills in `names`, or all skills if it is empty. Prompts for merge conflicts and capability changes. */
export async function updateSkills(names: string[]): Promise<void> {
  const outcomes = [];
  for (const outcome of await callEngine("update_skills", { names, include_text_merges: true })) {
    const request = { names: [outcome.name] };
    outcomes.push(await (outcome.status === "clashes" ? resolveConflicts : requestApproval)(outcome, request));
  }
  const failed = outcomes.filter(({ status }) => status === "failed");
  reportErrors(failed);
  const updated = outcomes.filter(({ status }) => status === "updated");
  if (updated.length > 0) {
    showToast(`Updated ${formatSkillNames(updated.map(({ name }) => name))}`, {
      detail: updated.some(({ merged }) => merged) ? "Your edits were merged in." : undefined,
      undo: () => undoChanges(updated.map(({ name, earlier }) => ({ name, id: earlier ?? undefined }))),
    });
  } else if (failed.length === 0) {
    showToast("Nothing was updated");
  }
}

/** Shows the merge dialog until the update succeeds or the user cancels, so that a rejected result stays editable. */
function resolveConflicts(outcome: UpdateOutcome, request: UpdateSkills): Promise<UpdateOutcome> {
  const { name, clashes, fingerprint, text_merges } = outcome;
  return promptDialog<UpdateOutcome>((onAnswer) => {
    const submitResult = async ({ texts, fileSides }: MergeResult) => {
      // `resolved_texts` overrides the choices for text conflicts.
      const sides = clashes.map(({ path, line }) => (line === null && fileSides[path]) || "mine");
      const resolved = { ...request, choices: { [fingerprint]: sides }, resolved_texts: { [fingerprint]: texts } };
      const result = await requestApproval(await runUpdate(resolved, outcome), resolved);
      if (result.status === "failed") throw result.failure;
      if (result.status === "clashes") {
        const hint = "Copy any text that you need, choose Not now, and update again.";
        throw { ...result.failure, message: `${name} or its source changed after this preview was made`, hint };
      }
      if (result.status !== "needs_approval") onAnswer(result);
    };
    return (
      <MergeDialog
        title={`The update to ${name} clashes with your edits`}
        description="Nothing changes until you update. The rest merges by itself, and your present version is kept."
        submitLabel="Update"
        textMerges={text_merges}
        fileConflicts={clashes.filter(({ line }) => line === null)}
        onSubmit={submitResult}
        onClose={() => onAnswer(outcome)}
      />
    );
  });
}

/** If `outcome` needs approval, prompts for it and repeats `request`. Returns the final outcome. */
async function requestApproval(outcome: UpdateOutcome, request: UpdateSkills): Promise<UpdateOutcome> {
  if (outcome.status !== "needs_approval") return outcome;
  const isApproved = await promptDialog<boolean>((onAnswer) => (
    <ApproveUpdateDialog outcome={outcome} onAnswer={onAnswer} />
  ));
  if (!isApproved) return outcome;
  return requestApproval(await runUpdate({ ...request, approval: { reviewed: [outcome.hash] } }, outcome), request);
}

async function runUpdate(request: UpdateSkills, fallback: UpdateOutcome): Promise<UpdateOutcome> {
  return (await callEngine("update_skills", request))[0] ?? fallback;
}
