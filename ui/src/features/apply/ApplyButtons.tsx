import { FolderInput } from "lucide-react";
import { type AssistantView, callEngine, type InstallReport } from "@/api";
import { Button, openDialog } from "@/controls";
import { lazyComponent } from "@/lib/lazyComponent";
import { installSkills } from "@/shared/install";
import type { ApplySubject } from "./ApplyDialog";

const ApplyDialog = lazyComponent(async () => (await import("./ApplyDialog")).ApplyDialog);

export function openApplyDialog(subject: ApplySubject, project?: string): void {
  openDialog((close) => <ApplyDialog subject={subject} initialProject={project} onClose={close} />);
}

export function ApplyButton({ view }: { view: AssistantView }) {
  return (
    <Button icon={FolderInput} onClick={() => openApplyDialog({ name: view.name, assistant: view.id })}>
      Apply to…
    </Button>
  );
}

/** Opens the apply dialog for `skill`, a local name or a catalog id. A catalog skill is installed first. */
export async function installToTool(skill: string): Promise<void> {
  const { local_name } = await callEngine("get_skill_detail", { skill });
  const findInstalledName = (report: InstallReport) => report.skills.find(({ failure }) => !failure)?.name;
  const name = local_name ?? findInstalledName(await installSkills({ from: skill }, { quiet: true }));
  if (name) openApplyDialog({ name });
}
