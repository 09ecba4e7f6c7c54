import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { callEngine, type DraftMerge, type EditorFile, type SkillDraft } from "@/api";
import { openDialog, showToast } from "@/controls";
import { getLocalDraft, setDraft } from "./drafts";
import { MergeDialog } from "./MergeDialog";
import { createResolution, listConflicts } from "./resolution";

/**
 * Rebases `staleDraft`, whose version is no longer that of `file`, by a three-way merge.
 * A clean merge is applied at once. Otherwise `hasConflicts` is set, and `openMergeDialog` resolves them.
 */
export function useDraftMerge(staleDraft: SkillDraft | undefined, file: EditorFile) {
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ["merge_draft", staleDraft, file.version],
    queryFn: () => (staleDraft ? callEngine("merge_draft", { draft: staleDraft }) : null),
    gcTime: 0,
    // The previous result keeps `hasConflicts` stable during typing, but is never applied.
    placeholderData: keepPreviousData,
  });
  const merged = isPlaceholderData ? undefined : data;
  const hasConflicts = Boolean(staleDraft && data && listConflicts(data.text_merge).length > 0);
  useEffect(() => {
    if (!staleDraft || !merged || hasConflicts || merged.version === staleDraft.version) return;
    applyCleanMerge(staleDraft, merged);
    const { path } = staleDraft;
    if (merged.version === null) showToast(`${path} was deleted`, { detail: "Saving your text adds it again." });
    else showToast(`${path} changed`, { detail: "The change is merged into your unsaved text." });
  }, [staleDraft, merged, hasConflicts]);
  const description = "Mine is your unsaved text, and theirs is the file as it is now.";
  return {
    hasConflicts,
    error,
    openMergeDialog: () => staleDraft && merged && openMergeDialog(staleDraft, merged, description),
  };
}

/** Restores the discarded `draft`, and merges it with any newer draft of the same file. */
export async function restoreDraft(draft: SkillDraft): Promise<void> {
  const newerDraft = getLocalDraft(draft);
  if (!newerDraft) return setDraft(draft, draft);
  const merged = await callEngine("merge_draft", { draft, newer_draft: newerDraft });
  if (listConflicts(merged.text_merge).length === 0) applyCleanMerge(draft, merged);
  else openMergeDialog(draft, merged, "Mine is the text that you discarded, and theirs is what you typed since.");
}

function applyCleanMerge(draft: SkillDraft, { version, text_merge }: DraftMerge): void {
  setDraft(draft, { ...draft, text: createResolution(text_merge).text, version });
}

function openMergeDialog(draft: SkillDraft, { version, text_merge }: DraftMerge, description: string): void {
  openDialog((close) => (
    <MergeDialog
      title={`${draft.path} changed where you were typing`}
      description={`${description} Nothing is written until you save.`}
      submitLabel="Use this text"
      textMerges={[text_merge]}
      onSubmit={async ({ texts }) => {
        setDraft(draft, { ...draft, text: texts[draft.path] ?? draft.text, version });
        close();
      }}
      onClose={close}
    />
  ));
}
