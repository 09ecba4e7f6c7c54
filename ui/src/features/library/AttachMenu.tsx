import { Plus } from "lucide-react";
import type { ComponentProps } from "react";
import { callEngine } from "@/api";
import { Menu, toastError } from "@/controls";
import { useAssistants } from "@/shared/assistants/queries";
import { attachSkills } from "@/shared/install";

export function AttachMenu({ names, trigger }: { names: string[]; trigger: ComponentProps<typeof Menu>["trigger"] }) {
  const assistants = useAssistants().data ?? [];
  const attachToNewAssistant = async () => attachSkills((await callEngine("create_assistant", {})).id, names);
  return (
    <Menu
      trigger={trigger}
      items={[
        ...assistants.map(({ id, name }) => ({
          label: name,
          onSelect: () => attachSkills(id, names).catch(toastError),
        })),
        assistants.length > 0 && "separator",
        { label: "A new assistant", icon: Plus, onSelect: () => attachToNewAssistant().catch(toastError) },
      ]}
    />
  );
}
