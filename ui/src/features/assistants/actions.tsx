import { callEngine } from "@/api";
import { openDialog, showToast, toastError } from "@/controls";
import { lazyComponent } from "@/lib/lazyComponent";
import { navigateTo } from "@/shared/navigation";

const NewAssistantDialog = lazyComponent(async () => (await import("./NewAssistantDialog")).NewAssistantDialog);

const AddSkillsDialog = lazyComponent(async () => (await import("./AddSkillsDialog")).AddSkillsDialog);

const openAssistant = ({ id }: { id: string }) => navigateTo({ screen: "assistant", assistant: id });

export function openNewAssistantDialog(): void {
  openDialog((close) => <NewAssistantDialog onClose={close} />);
}

export function openAddSkillsDialog(assistant: string): void {
  openDialog((close) => <AddSkillsDialog assistant={assistant} onClose={close} />);
}

export function duplicateAssistant(assistant: string): void {
  callEngine("duplicate_assistant", { assistant }).then((copy) => {
    openAssistant(copy);
    showToast(`Made ${copy.name}`);
  }, toastError);
}

export function removeAssistant(assistant: string): void {
  callEngine("remove_assistant", { assistant }).then(({ name }) => {
    navigateTo({ screen: "marketplace" });
    showToast(`Removed ${name}`, {
      detail: "Its skills stay in your library.",
      undo: () => callEngine("restore_assistant", { assistant }).then(openAssistant),
    });
  }, toastError);
}
