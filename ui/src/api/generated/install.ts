// Generated from the engine's operations by `./dev types`. Do not edit.
import type { Assistant, AssistantSettings, Mode } from "./assistants";
import type { Conflict } from "./discovery";
import type { Failure } from "./events";
import type { Approval, Capability } from "./library";
import type { Diagnostic, ListedSkill } from "./sources";

export type AdoptRequest = { 
/**
 * Paths of skill directories, `SKILL.md` files or single-file skills.
 */
paths: Array<string>, 
/**
 * The local name to install under. Valid only for a single skill.
 */
name?: string, approval?: Approval, dry_run?: boolean, };

export type CreateAssistant = { 
/**
 * Defaults to the template's name or "Assistant", with a numeric suffix if that name is in use.
 */
name?: string, persona?: string, 
/**
 * The template that provides the persona and the starter skills to install and attach.
 */
template?: string, settings?: AssistantSettings, };

export type InstallOutcome = { 
/**
 * The local name.
 */
name: string, 
/**
 * The path of the `SKILL.md` in its source.
 */
path: string, status: InstallStatus, review: Array<Capability>, problems: Array<Diagnostic>, 
/**
 * The directory hash. Pass it in [`Approval::Reviewed`] to approve exactly these files.
 */
hash: string, calls: Array<string>, 
/**
 * An unused name, if `status` is `NameTaken`.
 */
suggested_name: string | null, 
/**
 * The error that prevented the install.
 */
failure: Failure | null, };

export type InstallReport = { 
/**
 * The source spec to pass as `from` to install any of `choices` or `offers`.
 */
link: string, skills: Array<InstallOutcome>, 
/**
 * The skills in `from`, if it has several and none was selected. Nothing is installed in that case.
 */
choices: Array<ListedSkill>, 
/**
 * The uninstalled skills of the same source that `skills` call.
 */
offers: Array<string>, };

export type InstallRequest = { 
/**
 * A catalog id, a skill name that is unique among the sources, or a source spec.
 */
from: string, 
/**
 * The names or paths of the skills to select, if `from` contains several.
 */
skills?: Array<string>, all?: boolean, 
/**
 * The local name to install under. Valid only for a single skill.
 */
name?: string, 
/**
 * The assistant to which the installed skills are attached.
 */
assistant?: string, mode?: Mode, approval?: Approval, dry_run?: boolean, };

export type InstallStatus = "installed" | "unchanged" | "planned" | "needs_approval" | "name_taken" | "refused";

export type PreviewConflicts = { assistant: string, 
/**
 * A local name or a catalog id.
 */
skill: string, };

export type Template = { id: string, name: string, description: string, persona: string, always: Array<string>, on_demand: Array<string>, };

export type InstallOperations = {
  adopt_skills: { request: AdoptRequest; response: Array<InstallOutcome> };
  install_skills: { request: InstallRequest; response: InstallReport };
  list_templates: { request: null; response: Array<Template> };
  create_assistant: { request: CreateAssistant; response: Assistant };
  preview_conflicts: { request: PreviewConflicts; response: Array<Conflict> };
};
