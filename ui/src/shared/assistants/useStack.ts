import { startTransition, useMemo, useOptimistic } from "react";
import { type AssistantView, callEngine, type Mode, type StackRow } from "@/api";
import { showToast, toastError } from "@/controls";
import { setAssistantQueryData } from "./queries";

type OptimisticUpdate = (rows: StackRow[]) => StackRow[];

/** The tail of the edit queue. The engine runs calls concurrently, so edits are serialized here. */
let lastEdit: Promise<unknown> | undefined;

/** Runs `runEdit` after the queued edits, or synchronously if there are none, so that it overlaps rendering. */
async function enqueueEdit(runEdit: () => Promise<unknown>): Promise<void> {
  const currentEdit = lastEdit ? lastEdit.then(runEdit) : runEdit();
  lastEdit = currentEdit;
  await currentEdit;
  if (lastEdit === currentEdit) lastEdit = undefined;
}

/** Returns the stack's rows with optimistic updates. A failed edit is rolled back and shown in a toast. */
export function useStack(view: AssistantView) {
  const [rows, applyOptimistic] = useOptimistic(view.stack, (current, updateRows: OptimisticUpdate) =>
    updateRows(current),
  );
  const edits = useMemo(() => createStackEdits(view.id, applyOptimistic), [view.id, applyOptimistic]);
  return { rows, edits };
}

function createStackEdits(assistant: string, applyOptimistic: (updateRows: OptimisticUpdate) => void) {
  const applyEdit = (updateRows: OptimisticUpdate, saveEdit: () => Promise<AssistantView>, onSaved?: () => void) =>
    startTransition(async () => {
      applyOptimistic(updateRows);
      await enqueueEdit(() => saveEdit().then(setAssistantQueryData).then(onSaved).catch(toastError));
    });

  const updateRow = (name: string, fields: { enabled: boolean } | { mode: Mode }, onSaved?: () => void) =>
    applyEdit(
      (current) => current.map((row) => (row.name === name ? { ...row, ...fields } : row)),
      () => callEngine("attach_skills", { assistant, skills: [name], ...fields }),
      onSaved,
    );

  return {
    setMode: (name: string, mode: Mode) => updateRow(name, { mode }),
    setEnabled: (name: string, enabled: boolean) => updateRow(name, { enabled }),

    /** Disables the skill `name` and shows a toast with Undo. */
    muteSkill: (name: string) =>
      updateRow(name, { enabled: false }, () =>
        showToast(`Muted ${name}`, {
          undo: () => callEngine("attach_skills", { assistant, skills: [name], enabled: true }),
        }),
      ),

    /** Moves the skill `name` to the 0-based `index`. */
    moveSkill: (name: string, index: number) =>
      applyEdit(
        (current) => {
          const others = current.filter((row) => row.name !== name);
          return others.toSpliced(index, 0, ...current.filter((row) => row.name === name));
        },
        () => callEngine("move_skill", { assistant, skill: name, position: index + 1 }),
      ),

    detachSkill: ({ name, mode, enabled }: StackRow, index: number) => {
      const undoDetach = async () => {
        await callEngine("attach_skills", { assistant, skills: [name], mode, enabled });
        await callEngine("move_skill", { assistant, skill: name, position: index + 1 });
      };
      applyEdit(
        (current) => current.filter((row) => row.name !== name),
        () => callEngine("detach_skills", { assistant, skills: [name] }),
        () => showToast(`Detached ${name}`, { detail: "It stays in your library.", undo: undoDetach }),
      );
    },
  };
}

export type EditableStack = ReturnType<typeof useStack>;
export type StackEdits = EditableStack["edits"];
