import { useMutation } from "@tanstack/react-query";
import { Check, ChevronDown, FolderInput, Library, Plus } from "lucide-react";
import { useState } from "react";
import { callEngine } from "@/api";
import { Button, ErrorNotice, IconButton, Menu, toastError } from "@/controls";
import { installToTool } from "@/features/apply/ApplyButtons";
import { ConflictPreview } from "@/features/conflicts/ConflictPreview";
import { joinClasses } from "@/lib/classNames";
import { recentAssistant, useAssistant, useAssistants } from "@/shared/assistants/queries";
import { addSkillToAssistant, attachSkills, installSkills, useInstall } from "@/shared/install";
import { navigateTo } from "@/shared/navigation";
import styles from "./Marketplace.module.css";

type SkillActionsProps = { id: string; localName: string | null; preferred?: string };

/** Renders the install and attach actions for a skill, with a conflict preview for the target assistant. */
export function SkillActions({ id, localName, preferred }: SkillActionsProps) {
  const assistants = useAssistants().data;
  const [selectedId, setSelectedId] = useState<string>();
  const targetId = selectedId ?? preferred ?? recentAssistant.get();
  const target = assistants?.find((assistant) => assistant.id === targetId) ?? assistants?.[0];
  const isAttached = useAssistant(target?.id).data?.stack.some(({ name }) => name === localName);
  const selectAssistant = (assistant: string) => {
    recentAssistant.set(assistant);
    setSelectedId(assistant);
  };
  const installOnly = useInstall({ showsError: true });
  const addition = useMutation({
    mutationFn: async (assistant?: string) => {
      if (assistant) return addSkillToAssistant({ id, local_name: localName }, assistant);
      // Install before creating the assistant, so that a cancelled install leaves no empty assistant.
      const installSkill = async () =>
        (await installSkills({ from: id }, { quiet: true })).skills.find(({ failure }) => !failure);
      const name = localName ?? (await installSkill())?.name;
      if (!name) return;
      const created = await callEngine("create_assistant", {});
      selectAssistant(created.id);
      await attachSkills(created.id, [name]);
    },
  });
  if (!assistants) return null;
  const variant = isAttached ? "default" : "primary";
  return (
    <>
      <div className={joinClasses("row", !localName && "wrap")}>
        <div className={styles.split}>
          {target && isAttached ? (
            <Button icon={Check} onClick={() => navigateTo({ screen: "assistant", assistant: target.id })}>
              In {target.name}
            </Button>
          ) : (
            <Button variant="primary" busy={addition.isPending} onClick={() => addition.mutate(target?.id)}>
              Add to {target?.name ?? "a new assistant"}
            </Button>
          )}
          <Menu
            trigger={<IconButton variant={variant} size="medium" icon={ChevronDown} label="Other places to add it" />}
            items={[
              ...assistants.map(({ id, name }) => ({
                label: name,
                checked: id === target?.id,
                onSelect: () => selectAssistant(id),
              })),
              target && "separator",
              target && { label: "Add to a new assistant", icon: Plus, onSelect: () => addition.mutate(undefined) },
              { label: "Install to a tool…", icon: FolderInput, onSelect: () => installToTool(id).catch(toastError) },
            ]}
          />
        </div>
        {localName ? (
          <IconButton
            icon={Library}
            size="medium"
            variant="default"
            label="Open in the Library"
            onClick={() => navigateTo({ screen: "library", skill: localName })}
          />
        ) : (
          <Button
            className={styles.installOnly}
            busy={installOnly.isPending}
            onClick={() => installOnly.mutate({ from: id })}
          >
            Install only
          </Button>
        )}
      </div>
      <ErrorNotice error={addition.error ?? installOnly.error} />
      {target && isAttached === false && <ConflictPreview assistant={target.id} skill={id} />}
    </>
  );
}
