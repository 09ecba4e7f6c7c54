import { Bot, Copy, Ellipsis, MessageSquare, PenLine, Share2, Trash2 } from "lucide-react";
import { useEffect } from "react";
import { type AssistantView, hasCode, type Provider } from "@/api";
import { Button, Empty, IconButton, Menu, QueryBoundary, Screen, Tile } from "@/controls";
import { type Tab, Tabs } from "@/controls/Tabs";
import { AppliedTo } from "@/features/apply/AppliedList";
import { ApplyButton } from "@/features/apply/ApplyButtons";
import { ConflictsPane } from "@/features/conflicts/ConflictsPane";
import { exportAssistant } from "@/features/sharing/actions";
import { lazyComponent } from "@/lib/lazyComponent";
import { recentAssistant, useAssistant } from "@/shared/assistants/queries";
import { useStack } from "@/shared/assistants/useStack";
import { type AssistantTab, navigateTo, type RouteOf } from "@/shared/navigation";
import { duplicateAssistant, openNewAssistantDialog, removeAssistant } from "./actions";
import styles from "./assistants.module.css";
import { PersonaTab } from "./PersonaTab";
import { PromptTab } from "./PromptTab";
import { savePersona } from "./personaDrafts";
import { SettingsTab } from "./SettingsTab";
import { SkillsTab } from "./SkillsTab";

const ChatTab = lazyComponent(async () => (await import("@/features/chat/ChatTab")).ChatTab);
const ConnectionsTab = lazyComponent(
  async () => (await import("@/features/connections/ConnectionsTab")).ConnectionsTab,
);

const PROVIDER_LABELS: Record<Provider, string> = {
  "claude-code": "Claude Code",
  openai: "OpenAI",
  perplexity: "Perplexity",
  compatible: "a compatible server",
};

export function AssistantScreen({ route: { assistant, tab = "skills" } }: { route: RouteOf<"assistant"> }) {
  const query = useAssistant(assistant);
  const isDeleted = hasCode(query.error, "not_found");
  if (query.data && !isDeleted) return <AssistantTabs key={query.data.id} view={query.data} tab={tab} />;
  return (
    <Screen title="Assistant" hideHeader>
      {isDeleted ? (
        <Empty
          icon={Bot}
          title="This assistant was removed"
          actions={<Button onClick={openNewAssistantDialog}>New assistant</Button>}
        />
      ) : (
        <QueryBoundary query={query}>{() => null}</QueryBoundary>
      )}
    </Screen>
  );
}

function AssistantTabs({ view, tab }: { view: AssistantView; tab: AssistantTab }) {
  const { id } = view;
  const stack = useStack(view);
  useEffect(() => {
    recentAssistant.set(id);
    // Saves a draft left in local storage when the window last closed.
    void savePersona(id);
  }, [id]);
  const selectTab = (nextTab: AssistantTab) => navigateTo({ screen: "assistant", assistant: id, tab: nextTab });
  const tabs: Tab<AssistantTab>[] = [
    { value: "skills", label: "Skills", count: stack.rows.length },
    { value: "persona", label: "Persona" },
    { value: "prompt", label: "Prompt" },
    { value: "connections", label: "Connections" },
    { value: "chat", label: "Chat" },
    { value: "settings", label: "Settings" },
  ];
  return (
    <Screen
      fill
      title={view.name}
      subtitle={[`Runs on ${PROVIDER_LABELS[view.provider]}`, view.model].filter(Boolean).join(" · ")}
      icon={
        <Tile size="large">
          <Bot />
        </Tile>
      }
      actions={
        <>
          <ApplyButton view={view} />
          {tab !== "chat" && (
            <Button variant="primary" icon={MessageSquare} className={styles.chat} onClick={() => selectTab("chat")}>
              Chat
            </Button>
          )}
          <Menu
            trigger={<IconButton icon={Ellipsis} size="medium" variant="default" label={`More for ${view.name}`} />}
            items={[
              { label: "Rename", icon: PenLine, onSelect: () => selectTab("settings") },
              { label: "Duplicate", icon: Copy, onSelect: () => duplicateAssistant(id) },
              { label: "Export", icon: Share2, onSelect: () => exportAssistant(view.name) },
              "separator",
              { label: "Remove", icon: Trash2, danger: true, onSelect: () => removeAssistant(id) },
            ]}
          />
        </>
      }
      detail={tab !== "chat" && <ConflictsPane view={view} stack={stack} />}
    >
      <AppliedTo assistant={id} />
      <Tabs fill label="Assistant" tabs={tabs} value={tab} onChange={selectTab}>
        {tab === "skills" && <SkillsTab view={view} stack={stack} />}
        {tab === "persona" && <PersonaTab view={view} />}
        {tab === "prompt" && <PromptTab assistant={id} />}
        {tab === "connections" && <ConnectionsTab view={view} />}
        {tab === "chat" && <ChatTab view={view} />}
        {tab === "settings" && <SettingsTab view={view} />}
      </Tabs>
    </Screen>
  );
}
