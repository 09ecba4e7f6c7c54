import { type AssistantView, callEngine, type InstallReport, type InstallRequest, type Mode } from "@/api";
import { showToast, toastError } from "@/controls";
import { formatSkillNames, pluralize } from "@/lib/format";
import { getRoute, navigateTo } from "@/shared/navigation";
import { removeSkills } from "@/shared/skills/removal";
import { installWithPrompts } from "./flow";

/** Runs the interactive install flow for `request`. `quiet` suppresses the success toast. */
export async function installSkills(request: InstallRequest, { quiet = false } = {}): Promise<InstallReport> {
  const before = request.assistant
    ? await callEngine("get_assistant_view", { assistant: request.assistant })
    : undefined;
  const report = await installWithPrompts(request);
  notifyRejected(report);
  if (!quiet) await notifyInstalled(report, before);
  return report;
}

/** Attaches the installed `skills` to `assistant` and shows a toast. */
export async function attachSkills(assistant: string, skills: string[], mode?: Mode): Promise<void> {
  const before = await callEngine("get_assistant_view", { assistant });
  notifyAttached(before, await callEngine("attach_skills", { assistant, skills, mode }));
}

/**
 * Attaches the dependency `name` in on-demand mode. It is resolved from `link`, the library or the catalog, in that
 * order.
 */
export async function attachDependency(assistant: string, name: string, link?: string): Promise<void> {
  const mode = "on-demand";
  if (link) return void (await installSkills({ from: link, skills: [name], assistant, mode }));
  const { cards } = await callEngine("search_catalog", { query: name, offset: 0, limit: 20 });
  if (cards.some((card) => card.local_name === name)) return attachSkills(assistant, [name], mode);
  const [only, ...others] = cards.filter((card) => card.name === name);
  if (only && others.length === 0) return void (await installSkills({ from: only.id, assistant, mode }));
  navigateTo({ screen: "marketplace", assistant, query: name });
}

function notifyRejected(report: InstallReport): void {
  const [first, ...others] = report.skills.filter(({ status }) => status === "refused");
  if (!first?.failure) return;
  const suffix = others.length > 0 ? ` (and ${pluralize(others.length, "other")})` : "";
  toastError({ ...first.failure, message: `Could not install ${first.name}${suffix}: ${first.failure.message}` });
}

/** Shows a toast for `report`, with Undo and an action that installs the skills' dependencies. */
async function notifyInstalled(report: InstallReport, before?: AssistantView): Promise<void> {
  const succeeded = report.skills.filter(({ failure }) => !failure).map(({ name }) => name);
  const installed = report.skills.filter(({ status }) => status === "installed").map(({ name }) => name);
  if (succeeded.length === 0) return;
  if (before) return notifyAttached(before, await callEngine("get_assistant_view", { assistant: before.id }), report);
  if (installed.length === 0) return showToast(`Already in your library: ${formatSkillNames(succeeded)}`);
  const { link, offers } = report;
  const suggestion = offers.length > 0 && {
    detail: `It hands off to ${formatSkillNames(offers)}.`,
    action: { label: "Install that too", run: () => installSkills({ from: link, skills: offers }) },
  };
  showToast(`Installed ${formatSkillNames(installed)}`, { ...suggestion, undo: () => removeSkills(installed) });
}

/**
 * Shows a toast for the skills in `after` but not in `before`, with Undo and an action that adds their
 * dependencies.
 */
function notifyAttached(before: AssistantView, after: AssistantView, report?: InstallReport): void {
  const assistant = after.id;
  const previousSkills = new Set(before.stack.map(({ name }) => name));
  const skills = after.stack.map(({ name }) => name).filter((name) => !previousSkills.has(name));
  if (skills.length === 0) {
    showToast(`${after.name} has that already`);
    return;
  }
  const missing = after.conflicts.flatMap((conflict) =>
    conflict.missing && !previousSkills.has(conflict.missing) && conflict.skills.some((name) => skills.includes(name))
      ? [conflict.missing]
      : [],
  );
  const dependencies = [...new Set(missing)];
  const addDependencies = async () => {
    for (const name of dependencies)
      await attachDependency(assistant, name, report?.offers.includes(name) ? report.link : undefined);
  };
  const openAction = getRoute().screen !== "assistant" && {
    action: { label: "Open", run: () => navigateTo({ screen: "assistant", assistant }) },
  };
  const suggestion = dependencies.length > 0 && {
    detail: `It hands off to ${formatSkillNames(dependencies)}.`,
    action: { label: "Add that too", run: addDependencies },
  };
  showToast(`Added ${formatSkillNames(skills)} to ${after.name}`, {
    ...openAction,
    ...suggestion,
    undo: () => callEngine("detach_skills", { assistant, skills }),
  });
}
