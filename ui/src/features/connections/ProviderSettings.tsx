import { useMutation } from "@tanstack/react-query";
import { FolderPlus, X } from "lucide-react";
import { type AssistantSettings, type AssistantView, callEngine, type Provider, pickDirectory } from "@/api";
import {
  Button,
  ErrorNotice,
  Field,
  IconButton,
  Notice,
  Section,
  Select,
  Switch,
  showToast,
  toastError,
} from "@/controls";
import { formatSentence } from "@/lib/format";
import styles from "./connections.module.css";
import { useProviderStatus } from "./queries";
import { SecretField } from "./SecretField";
import { SettingField } from "./SettingField";
import { setSettingDraft, updateSettings, useSettingDraft } from "./settingDrafts";

const PROVIDERS: { value: Provider; label: string }[] = [
  { value: "claude-code", label: "Claude Code" },
  { value: "openai", label: "OpenAI" },
  { value: "perplexity", label: "Perplexity" },
  { value: "compatible", label: "A compatible server, such as Ollama or llama.cpp" },
];

type SettingsHandler = (changes: Partial<AssistantSettings>) => void;

export function ProviderSettings({ view }: { view: AssistantView }) {
  const assistant = view.id;
  const status = useProviderStatus(assistant).data;
  const save = useMutation({ mutationFn: (changes: Partial<AssistantSettings>) => updateSettings(assistant, changes) });
  const hasBaseUrlDraft = useSettingDraft(assistant, "base_url").text !== undefined;
  const isClaude = view.provider === "claude-code";
  const switchProvider = (nextProvider: Provider) => {
    const { provider, model, base_url } = view;
    for (const setting of ["base_url", "model"] as const) setSettingDraft(assistant, setting, undefined);
    save.mutate({ provider: nextProvider, model: null, base_url: null });
    if (model || base_url)
      showToast("Cleared the old provider's model and address", {
        undo: () => save.mutateAsync({ provider, model, base_url }),
      });
  };
  return (
    <Section title="Provider" description="What answers in the chat, in kitbag run and in a deep review.">
      <div className={styles.form}>
        <Field label="Runs on">
          <Select value={view.provider} options={PROVIDERS} onChange={switchProvider} />
        </Field>
        {(!isClaude || view.base_url || hasBaseUrlDraft) && (
          <SettingField
            assistant={assistant}
            setting="base_url"
            stored={view.base_url ?? ""}
            placeholder={status?.default_address ?? "http://localhost:11434/v1"}
          />
        )}
        <SettingField
          assistant={assistant}
          setting="model"
          stored={view.model ?? ""}
          placeholder={status?.default_model ?? undefined}
          hint={
            isClaude ? "An alias such as haiku, sonnet or opus, or a full name. Blank is your usual one." : undefined
          }
        />
        <ErrorNotice error={save.error} />
        {status?.key && (
          <SecretField
            label={view.provider === "compatible" ? "Key, if the server needs one" : "Key"}
            status={status.key}
            onSave={(key) => callEngine("save_provider_key", { assistant, key })}
          />
        )}
        {status?.problem && status.problem.code !== "unauthorized" && (
          <Notice tone="warning" title={formatSentence(status.problem.message)}>
            {status.problem.hint}
          </Notice>
        )}
        {isClaude ? (
          <ClaudeSettings view={view} onChange={save.mutate} />
        ) : (
          <Notice>
            Connections, allowed tools and folders apply only to Claude Code. This provider does not use them.
          </Notice>
        )}
      </div>
    </Section>
  );
}

function ClaudeSettings({ view, onChange }: { view: AssistantView; onChange: SettingsHandler }) {
  const addDirectory = async () => {
    const directory = await pickDirectory("Let the assistant use a folder");
    if (directory && !view.folders.includes(directory)) onChange({ folders: [...view.folders, directory] });
  };
  return (
    <>
      <Switch
        label="Keep Claude Code's own instructions"
        hint="The persona then follows them. Otherwise it takes their place."
        checked={view.keep_tool_instructions}
        onChange={(keep_tool_instructions) => onChange({ keep_tool_instructions })}
      />
      <SettingField
        isMultiline
        assistant={view.id}
        setting="allowed_tools"
        stored={view.allowed_tools.join("\n")}
        hint="These run without asking. One rule to a line, such as Edit or Bash(git log *)."
      />
      <div className="column tight">
        {view.folders.map((directory) => (
          <div key={directory} className="row">
            <code className="grow">{directory}</code>
            <IconButton
              icon={X}
              label={`Remove ${directory}`}
              onClick={() => onChange({ folders: view.folders.filter((other) => other !== directory) })}
            />
          </div>
        ))}
        <div className="row">
          <Button icon={FolderPlus} onClick={() => addDirectory().catch(toastError)}>
            Add a folder
          </Button>
          <span className="small muted">It may use these besides the project.</span>
        </div>
      </div>
    </>
  );
}
