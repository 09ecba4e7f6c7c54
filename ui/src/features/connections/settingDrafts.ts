import { type AssistantSettings, callEngine, describeError } from "@/api";
import { createDraftStore } from "@/lib/draftStore";
import { createStore } from "@/lib/store";
import { setAssistantQueryData } from "@/shared/assistants/queries";
import { addMissingScheme } from "./baseUrl";

export const SETTING_LABELS = { name: "Name", base_url: "Base URL", model: "Model", allowed_tools: "Allowed tools" };
export type TextSetting = keyof typeof SETTING_LABELS;
type SettingChanges = Partial<AssistantSettings> & { name?: string };

/** The settings that determine a run's endpoint, model and permitted tools. */
const RUN_SETTINGS = ["base_url", "model", "allowed_tools"] as const;
const PARSERS: Record<TextSetting, (text: string) => SettingChanges> = {
  name: (name) => ({ name }),
  base_url: (text) => ({ base_url: addMissingScheme(text) || null }),
  model: (text) => ({ model: text || null }),
  allowed_tools: (text) => ({ allowed_tools: text.split("\n").flatMap((rule) => rule.trim() || []) }),
};

/** A draft exists from the first keystroke until the engine has stored it. */
const drafts = createDraftStore("setting-draft:");
const errors = createStore<Record<string, string | undefined>>({});
let lastUpdate: Promise<unknown> = Promise.resolve();

const formatKey = (assistant: string, setting: TextSetting) => `${assistant}:${setting}`;

export function useSettingDraft(assistant: string, setting: TextSetting) {
  const key = formatKey(assistant, setting);
  return { text: drafts.useValue(key), error: errors.useValue()[key] };
}

/** Discards the draft if `text` is undefined. */
export function setSettingDraft(assistant: string, setting: TextSetting, text: string | undefined): void {
  const key = formatKey(assistant, setting);
  drafts.set(key, text);
  errors.set({ ...errors.get(), [key]: undefined });
}

/** Applies `changes` to the latest stored settings. Updates are serialized to prevent lost writes. */
export function updateSettings(assistant: string, { name, ...changes }: SettingChanges): Promise<void> {
  const update = lastUpdate.then(async () => {
    const settings = { ...(await callEngine("get_assistant_view", { assistant })), ...changes };
    await callEngine("edit_assistant", { assistant, name, settings });
    setAssistantQueryData(await callEngine("get_assistant_view", { assistant }));
  });
  lastUpdate = update.catch(() => undefined);
  return update;
}

/** Saves the draft of `setting`. If the engine rejects it, retains the draft and resolves to the error message. */
export async function saveSettingDraft(assistant: string, setting: TextSetting): Promise<string | undefined> {
  const key = formatKey(assistant, setting);
  const text = drafts.get(key);
  if (text === undefined) return undefined;
  try {
    await updateSettings(assistant, PARSERS[setting](text.trim()));
    if (drafts.get(key) === text) setSettingDraft(assistant, setting, undefined);
    return undefined;
  } catch (error) {
    const { message, hint = "" } = describeError(error);
    const description = `${message} ${hint}`.trim();
    if (drafts.get(key) === text) errors.set({ ...errors.get(), [key]: description });
    return description;
  }
}

/** Saves the drafts that affect a run. Rejects if one is invalid, since the run would use the previous value. */
export async function requireSavedSettings(assistant: string): Promise<void> {
  await lastUpdate;
  for (const setting of RUN_SETTINGS) {
    const error = await saveSettingDraft(assistant, setting);
    if (error) throw new Error(`Nothing was sent. Correct ${SETTING_LABELS[setting]} in the Settings tab: ${error}`);
  }
}
