import { callEngine } from "@/api";
import { openDialog, toastError } from "@/controls";
import { lazyComponent } from "@/lib/lazyComponent";
import { navigateTo } from "@/shared/navigation";

const NewSkillDialog = lazyComponent(async () => (await import("./NewSkillDialog")).NewSkillDialog);
const TrashDialog = lazyComponent(async () => (await import("./TrashDialog")).TrashDialog);

export const openNewSkillDialog = () => openDialog((close) => <NewSkillDialog onClose={close} />);
export const openTrash = () => openDialog((close) => <TrashDialog onClose={close} />);
export const editSkill = (skill: string) => navigateTo({ screen: "library", skill, line: 1 });

export function openInEditor(path: string): void {
  callEngine("open_in_editor", { path }).catch(toastError);
}
