import { callEngine, type InstallOutcome, type InstallReport, type InstallRequest } from "@/api";
import { promptDialog } from "@/controls";
import { ApprovalDialog, NameDialog } from "./InstallDialogs";
import { PickerDialog } from "./PickerDialog";

/** Runs `request`, prompting for selection, approval and renaming until no skill needs input or the user cancels. */
export async function installWithPrompts(request: InstallRequest): Promise<InstallReport> {
  let report = await callEngine("install_skills", request);
  if (report.choices.length > 0) {
    const { link, choices } = report;
    const skills = await promptDialog<string[]>((onAnswer) => (
      <PickerDialog link={link} choices={choices} onAnswer={onAnswer} />
    ));
    return skills.length > 0 ? installWithPrompts({ ...request, skills }) : report;
  }
  const approved: string[] = [];
  const names = new Map<string, string>();
  const isBatch = report.skills.length > 1;
  const filterByStatus = (status: InstallOutcome["status"]) => report.skills.filter((skill) => skill.status === status);

  const retryInstall = async (skills: InstallOutcome[], name?: string) => {
    const selection = isBatch ? { skills: skills.map(({ path }) => path), all: false } : {};
    const approval = approved.length > 0 ? { reviewed: approved } : request.approval;
    const retryReport = await callEngine("install_skills", {
      ...request,
      ...selection,
      name: name ?? request.name,
      approval,
    });
    const retried = new Set(skills.map(({ path }) => path));
    report = {
      ...report,
      skills: [...report.skills.filter(({ path }) => !retried.has(path)), ...retryReport.skills],
      offers: [...new Set([...report.offers, ...retryReport.offers])],
    };
  };

  for (;;) {
    const unapproved = filterByStatus("needs_approval").filter(({ hash }) => !approved.includes(hash));
    const [collision] = filterByStatus("name_taken");
    if (unapproved.length > 0) {
      if (!(await promptDialog<boolean>((onAnswer) => <ApprovalDialog skills={unapproved} onAnswer={onAnswer} />)))
        return report;
      approved.push(...unapproved.map(({ hash }) => hash));
      const renamed = unapproved.filter(({ path }) => names.has(path));
      const others = unapproved.filter(({ path }) => !names.has(path));
      for (const skill of renamed) await retryInstall([skill], names.get(skill.path));
      if (others.length > 0) await retryInstall(others);
    } else if (collision) {
      const name = await promptDialog<string | null>((onAnswer) => (
        <NameDialog skill={collision} onAnswer={onAnswer} />
      ));
      if (name === null) return report;
      names.set(collision.path, name);
      await retryInstall([collision], name);
    } else {
      return report;
    }
  }
}
