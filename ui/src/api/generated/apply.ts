// Generated from the engine's operations by `./dev types`. Do not edit.
import type { Approval, Capability, CreatedSkill, NewSkill } from "./library";

/**
 * An assistant or a single skill, in one tool and target.
 */
export type Applied = { 
/**
 * The assistant's id; `None` for a skill.
 */
assistant: string | null, name: string, tool: string, tool_name: string, project: string | null, status: AppliedStatus, 
/**
 * The reasons why `status` is not `active`, or the user's files that were skipped.
 */
held_back: Array<string>, 
/**
 * The `placement` argument with which `apply_to_tools` undoes an unapply.
 */
placement: ApplyPlacement, };

export type AppliedStatus = "active" | "paused" | "stale" | "replaced";

export type ApplyAction = "add" | "update" | "remove";

/**
 * A change to one file, or to the skills in one directory.
 */
export type ApplyChange = { action: ApplyAction, part: ApplyPart, 
/**
 * Relative to the project root, or absolute for the user's target.
 */
path: string, skills: Array<string>, };

/**
 * How to resolve a name collision with a skill of the user's. Neither option modifies that skill.
 */
export type ApplyChoice = "keep_mine" | "beside";

export type ApplyObstacle = { path: string, message: string, 
/**
 * The name of the blocked skill, if it could be written under an alias.
 */
skill: string | null, 
/**
 * Whether a requested write is blocked.
 */
blocks: boolean, };

export type ApplyPart = "skill" | "instructions" | "connections";

export type ApplyPlacement = { 
/**
 * The index in the target's items. A later item takes precedence in a shared instruction file.
 */
index: number, 
/**
 * The names of copies that were written beside the user's own skills, by library name.
 */
aliases: { [key in string]: string }, };

export type ApplyPlan = { changes: Array<ApplyChange>, 
/**
 * The paths that are left unchanged because the user owns or edited them.
 */
obstacles: Array<ApplyObstacle>, warnings: Array<string>, 
/**
 * The capabilities of the written skills and connections.
 */
review: Array<Capability>, 
/**
 * The names of other tools that read the same directories or files.
 */
also_affects: Array<string>, pastes: Array<ConfigSnippet>, 
/**
 * The secrets that are replaced by `${VAR}` in a project.
 */
redactions: Array<Replacement>, 
/**
 * The hashes of skills whose capabilities are not approved yet. Send them back in [`Approval::Reviewed`].
 */
unapproved: Array<string>, 
/**
 * The names of the tools that receive something. A tool whose only skill is blocked is omitted.
 */
applied_to: Array<string>, };

export type ApplyRequest = { 
/**
 * The name or id of an assistant, which replaces the one that is applied to `tools`.
 */
assistant?: string, 
/**
 * Library skills to apply without an assistant.
 */
skills?: Array<string>, tools: Array<string>, 
/**
 * `None` selects the user's directories.
 */
project?: string, choice?: ApplyChoice, 
/**
 * Approves the skills' pending capabilities. A dry run plans as if they were approved.
 */
approval?: Approval, 
/**
 * The `placement` of a [`super::Applied`], which undoes an unapply.
 */
placement?: ApplyPlacement, dry_run?: boolean, };

/**
 * Configuration that Kitbag cannot write for a tool, for the user to add manually.
 */
export type ConfigSnippet = { title: string, text: string, };

export type CreateProjectSkill = { project: string, skill: NewSkill, 
/**
 * The id of the tool whose directory receives the skill. Defaults to Claude Code.
 */
tool?: string, };

/**
 * One replaced value. It never contains the value.
 */
export type Replacement = { 
/**
 * `SKILL/FILE`, or the label of a text that is not a file.
 */
path: string, 
/**
 * The 1-based line number in the original text.
 */
line: number, variable: string, };

export type UnapplyRequest = { 
/**
 * If this and `skills` are both absent, everything that is applied to `tools` is removed.
 */
assistant?: string, skills?: Array<string>, 
/**
 * An empty list selects every tool.
 */
tools: Array<string>, project?: string, 
/**
 * Deletes the record even though the project's directory is missing.
 */
forget?: boolean, dry_run?: boolean, };

export type ApplyOperations = {
  apply_to_tools: { request: ApplyRequest; response: ApplyPlan };
  unapply_from_tools: { request: UnapplyRequest; response: ApplyPlan };
  list_applied: { request: null; response: Array<Applied> };
  create_project_skill: { request: CreateProjectSkill; response: CreatedSkill };
};
