import { History, SquarePen, Trash2 } from "lucide-react";
import { type Chat, callEngine, type Turn } from "@/api";
import { Button, IconButton, Menu, showToast, toastError } from "@/controls";
import { formatTimeAgo } from "@/lib/format";
import { focusMessageBox } from "./messageBox";
import { ProjectPicker } from "./ProjectPicker";
import { selectChat } from "./state";
import { formatUsage } from "./usage";

type ChatBarProps = { assistant: string; chats: Chat[]; chat?: string; project: string | null; turns: Turn[] };

export function ChatBar({ assistant, chats, chat, project, turns }: ChatBarProps) {
  const usages = turns.flatMap(({ usage }) => usage ?? []);
  const startNewChat = () => {
    selectChat(assistant, { project });
    focusMessageBox();
  };
  const removeChat = async (id: string) => {
    await callEngine("remove_chat", { chat: id });
    selectChat(assistant, { project });
    const undoRemoval = () => callEngine("restore_chat", { chat: id }).then(() => selectChat(assistant, { chat: id }));
    showToast("Removed the chat", { undo: undoRemoval });
  };
  const history = chats.map(({ id, title, updated_at }) => ({
    label: title ?? "",
    note: formatTimeAgo(updated_at),
    checked: id === chat,
    onSelect: () => selectChat(assistant, { chat: id }),
  }));
  return (
    <div className="row">
      <ProjectPicker project={project} onChange={(nextProject) => selectChat(assistant, { project: nextProject })} />
      <span className="grow truncate small muted">{usages.length > 1 && `This chat: ${formatUsage(usages)}`}</span>
      {chats.length > 0 && (
        <Menu
          items={history}
          trigger={
            <Button size="small" icon={History}>
              History
            </Button>
          }
        />
      )}
      {chat && (
        <>
          <Button size="small" icon={SquarePen} onClick={startNewChat}>
            New chat
          </Button>
          <IconButton icon={Trash2} label="Remove this chat" onClick={() => removeChat(chat).catch(toastError)} />
        </>
      )}
    </div>
  );
}
