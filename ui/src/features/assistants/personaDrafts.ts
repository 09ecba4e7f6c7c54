import { callEngine } from "@/api";
import { createStore } from "@/lib/store";
import { setAssistantQueryData } from "@/shared/assistants/queries";

type PersonaDraft = {
  text: string;
  /** The stored persona when editing began. */
  base: string;
  /** The stored persona, set only if a concurrent edit made it differ from `base`. */
  theirs?: string;
  error?: unknown;
};

const STORAGE_KEY = "persona-drafts";
const SAVE_DEBOUNCE_MS = 400;

// Persisted in local storage, so that closing the window before the save loses no text.
const drafts = createStore<Record<string, PersonaDraft | undefined>>(
  JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "{}"),
);
const timers = new Map<string, number>();
let lastSave = Promise.resolve();

function writeDraft(assistant: string, draft: PersonaDraft | undefined) {
  drafts.set({ ...drafts.get(), [assistant]: draft });
  localStorage.setItem(STORAGE_KEY, JSON.stringify(drafts.get()));
}

function patchDraft(assistant: string, changes: Partial<PersonaDraft>) {
  const draft = drafts.get()[assistant];
  if (draft) writeDraft(assistant, { ...draft, ...changes });
}

export function usePersonaDraft(assistant: string): PersonaDraft | undefined {
  return drafts.useValue()[assistant];
}

export function updatePersonaDraft(assistant: string, text: string, base: string): void {
  clearTimeout(timers.get(assistant));
  timers.set(assistant, window.setTimeout(savePersona, SAVE_DEBOUNCE_MS, assistant));
  writeDraft(assistant, { base, ...drafts.get()[assistant], text });
}

export function savePersona(assistant: string): Promise<void> {
  clearTimeout(timers.get(assistant));
  lastSave = lastSave.then(() => commitDraft(assistant)).catch((error: unknown) => patchDraft(assistant, { error }));
  return lastSave;
}

/** Resolves an edit conflict by overwriting `theirs` with the draft. */
export function forceSaveDraft(assistant: string, theirs: string): Promise<void> {
  patchDraft(assistant, { base: theirs });
  return savePersona(assistant);
}

export function discardDraft(assistant: string): void {
  writeDraft(assistant, undefined);
}

async function commitDraft(assistant: string): Promise<void> {
  const draft = drafts.get()[assistant];
  if (!draft) return;
  const { persona } = await callEngine("get_assistant_view", { assistant });
  if (persona !== draft.base && persona !== draft.text) return patchDraft(assistant, { theirs: persona });
  await callEngine("edit_assistant", { assistant, persona: draft.text });
  patchDraft(assistant, { base: draft.text, theirs: undefined, error: undefined });
  setAssistantQueryData(await callEngine("get_assistant_view", { assistant }));
  if (drafts.get()[assistant]?.text === draft.text) discardDraft(assistant);
}
