import { callEngine, subscribeToEvent, type Turn } from "@/api";
import { showToast } from "@/controls";
import { requireSavedSettings } from "@/features/connections/settingDrafts";
import { createDraftStore } from "@/lib/draftStore";
import { createStore } from "@/lib/store";
import { getRoute, navigateTo } from "@/shared/navigation";

/** The chat shown in an assistant's tab: an existing `chat` id, or a new chat in `project`. */
export type ChatSelection = { chat: string } | { project: string | null };

const selections = createStore<Record<string, ChatSelection | undefined>>({});
const drafts = createDraftStore("chat-draft:");
/** The streaming turn of each chat, stored at module level so that it survives navigation. */
const liveTurns = createStore<Record<string, Turn | undefined>>({});

const assistantByChat = new Map<string, string>();

export const isAwaitingPermission = (turn: Turn | undefined) =>
  Boolean(turn?.entries.some((entry) => entry.kind === "tool" && entry.permission === "asked"));

subscribeToEvent("chat", ({ chat, turn }) => {
  if (isAwaitingPermission(turn) && !isAwaitingPermission(liveTurns.get()[chat])) notifyPermissionRequest(chat);
  liveTurns.set({ ...liveTurns.get(), [chat]: turn });
});

/** Shows a toast for a permission request if `chat` is not visible, since the turn blocks until it is answered. */
function notifyPermissionRequest(chat: string): void {
  const assistant = assistantByChat.get(chat);
  if (!assistant) return;
  const route = getRoute();
  const selection = selections.get()[assistant];
  const isTabShown = route.screen === "assistant" && route.assistant === assistant && route.tab === "chat";
  if (isTabShown && selection && "chat" in selection && selection.chat === chat) return;
  const openChat = () => {
    selectChat(assistant, { chat });
    navigateTo({ screen: "assistant", assistant, tab: "chat" });
  };
  showToast("A chat is waiting for your permission", { action: { label: "Show", run: openChat } });
}

export const useChatSelection = (assistant: string) => selections.useValue()[assistant];
export const useDraft = (assistant: string) => drafts.useValue(assistant) ?? "";

export function selectChat(assistant: string, selection: ChatSelection | undefined): void {
  selections.set({ ...selections.get(), [assistant]: selection });
}

export function setDraft(assistant: string, text: string): void {
  drafts.set(assistant, text || undefined);
}

/** Returns `storedTurns` merged with the streaming turn of `chat`. */
export function useTurns(chat: string | undefined, storedTurns: Turn[]): Turn[] {
  const liveTurn = liveTurns.useValue()[chat ?? ""];
  const isStored = liveTurn && storedTurns[liveTurn.number] && storedTurns[liveTurn.number]?.state !== "running";
  return liveTurn && !isStored ? [...storedTurns.slice(0, liveTurn.number), liveTurn] : storedTurns;
}

/** Sends `text` and resolves when the turn ends. On failure, restores `text` as the draft unless a new one exists. */
export async function sendMessage(assistant: string, selection: ChatSelection, text: string): Promise<void> {
  const restoreMessage = () => drafts.get(assistant) || setDraft(assistant, text);
  if (drafts.get(assistant)?.trim() === text.trim()) setDraft(assistant, "");
  try {
    await requireSavedSettings(assistant);
    const chat =
      "chat" in selection
        ? selection.chat
        : (await callEngine("create_chat", { assistant, project: selection.project ?? undefined })).id;
    selectChat(assistant, { chat });
    assistantByChat.set(chat, assistant);
    if ((await callEngine("send_message", { chat, text })).failure) restoreMessage();
  } catch (error) {
    restoreMessage();
    throw error;
  }
}
