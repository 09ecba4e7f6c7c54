import {
  callEngine,
  createQueryOptions,
  invalidateTopic,
  queryClient,
  type SkillDraft,
  type SkillPath,
  useOperation,
} from "@/api";
import { toastError } from "@/controls";
import { createStore } from "@/lib/store";

const formatKey = ({ name, path }: SkillPath) => `${name}/${path}`;

/** Drafts edited in this session, which override the engine's copies. A null value marks a discarded draft. */
const localDrafts = createStore<Record<string, SkillDraft | null>>({});
const pendingKeys = new Set<string>();
let lastWrite: Promise<unknown> = Promise.resolve();

/** Returns the drafts of the skill `name`, or undefined while the stored drafts are loading. */
export function useDrafts(name: string): SkillDraft[] | undefined {
  const stored = useOperation("list_drafts", { name }).data;
  const overrides = localDrafts.useValue();
  const localEntries = Object.values(overrides).filter((draft): draft is SkillDraft => draft?.name === name);
  return stored && [...stored.filter((draft) => !(formatKey(draft) in overrides)), ...localEntries];
}

export const getLocalDraft = (file: SkillPath) => localDrafts.get()[formatKey(file)];

/** Sets the draft of `file` and queues a write to the engine. Writes are serialized and coalesced per file. */
export function setDraft(file: SkillPath, draft: SkillDraft | null): void {
  const key = formatKey(file);
  const isDirtyStateChanged = Boolean(localDrafts.get()[key]) !== Boolean(draft);
  localDrafts.set({ ...localDrafts.get(), [key]: draft });
  if (!pendingKeys.has(key)) {
    pendingKeys.add(key);
    lastWrite = lastWrite.then(() => persistDraft(file)).catch(toastError);
  }
  if (isDirtyStateChanged) void lastWrite.then(() => invalidateTopic("library"));
}

function persistDraft({ name, path }: SkillPath) {
  const key = formatKey({ name, path });
  pendingKeys.delete(key);
  const draft = localDrafts.get()[key];
  return draft ? callEngine("save_draft", draft) : callEngine("discard_draft", { name, path });
}

/** Saves `draft` to disk. Text entered during the save remains as a draft of the new version. */
export async function saveDraft(draft: SkillDraft, asUtf8 = false): Promise<void> {
  const file = { name: draft.name, path: draft.path };
  const saved = await callEngine("save_skill_file", { draft, as_utf8: asUtf8 });
  queryClient.setQueryData(createQueryOptions("open_skill_file", file).queryKey, saved);
  const latest = localDrafts.get()[formatKey(file)];
  setDraft(file, latest && latest.text !== draft.text ? { ...latest, version: saved.version } : null);
}
