import { useMutation } from "@tanstack/react-query";
import { MessageSquare } from "lucide-react";
import { type AssistantView, type Chat, callEngine, type LoadedSkill, useOperation } from "@/api";
import { Button, Empty, ErrorNotice, Notice, QueryBoundary, toastError } from "@/controls";
import { useProviderStatus } from "@/features/connections/queries";
import { formatSentence, pluralize } from "@/lib/format";
import { navigateTo } from "@/shared/navigation";
import { ChatBar } from "./ChatBar";
import { Composer } from "./Composer";
import styles from "./chat.module.css";
import { type ChatSelection, sendMessage, useChatSelection, useTurns } from "./state";
import { Transcript } from "./Transcript";

export function ChatTab({ view }: { view: AssistantView }) {
  const chats = useOperation("list_chats", { assistant: view.id });
  const selection = useChatSelection(view.id);
  const selectLatestChat = ([first]: Chat[]): ChatSelection => (first ? { chat: first.id } : { project: null });
  return (
    <QueryBoundary query={chats}>
      {(items) => <ActiveChat view={view} chats={items} choice={selection ?? selectLatestChat(items)} />}
    </QueryBoundary>
  );
}

function ActiveChat({ view, chats, choice }: { view: AssistantView; chats: Chat[]; choice: ChatSelection }) {
  const assistant = view.id;
  const chat = "chat" in choice ? choice.chat : undefined;
  const chatQuery = useOperation("view_chat", { chat: chat ?? "" }, { enabled: chat !== undefined });
  const project = "project" in choice ? choice.project : (chatQuery.data?.project ?? null);
  const skills = useOperation("list_loaded_skills", { assistant, project });
  const turns = useTurns(chat, chatQuery.data?.turns ?? []);
  const sendMutation = useMutation({ mutationFn: (text: string) => sendMessage(assistant, choice, text) });
  const isRunning = turns.at(-1)?.state === "running";
  return (
    <div className={styles.chat}>
      <ChatBar assistant={assistant} chats={chats} chat={chat} project={project} turns={turns} />
      {chat && chatQuery.data && turns.length > 0 ? (
        <Transcript key={chat} chat={chat} turns={turns} onRetry={sendMutation.mutate} />
      ) : (
        <div className={styles.welcome}>{!chat && <ChatWelcome view={view} skills={skills.data ?? []} />}</div>
      )}
      <ErrorNotice error={sendMutation.error ?? chatQuery.error ?? skills.error} />
      {!turns.at(-1)?.failure && <ProviderProblem assistant={assistant} />}
      <Composer
        assistant={assistant}
        skills={skills.data ?? []}
        isRunning={isRunning}
        onSend={sendMutation.mutate}
        onStop={() => chat && callEngine("stop_chat", { chat }).catch(toastError)}
      />
    </div>
  );
}

function ChatWelcome({ view, skills }: { view: AssistantView; skills: LoadedSkill[] }) {
  const alwaysCount = skills.filter(({ mode }) => mode === "always").length;
  return (
    <Empty icon={MessageSquare} title={`Chat with ${view.name}`}>
      {pluralize(alwaysCount, "skill")} in every prompt and {skills.length - alwaysCount} on demand. Type / to invoke
      one. A change to the stack counts from the next message.
    </Empty>
  );
}

/** Shows a provider configuration error before the first message is sent. */
function ProviderProblem({ assistant }: { assistant: string }) {
  const problem = useProviderStatus(assistant).data?.problem;
  if (!problem) return null;
  const settingsButton = (
    <Button size="small" onClick={() => navigateTo({ screen: "assistant", assistant, tab: "settings" })}>
      Choose a provider
    </Button>
  );
  return (
    <Notice tone="warning" title={formatSentence(problem.message)} action={settingsButton}>
      {problem.hint}
    </Notice>
  );
}
