// Generated from the engine's operations by `./dev types`. Do not edit.
import type { ConflictKind, ConflictLevel, Evidence } from "./assistants";
import type { Diagnostic } from "./sources";

export type Conflict = { 
/**
 * A hash that is stable when skills are reordered or lines move, and changes when a quoted line changes.
 */
id: string, kind: ConflictKind, level: ConflictLevel, 
/**
 * The local names of the skills involved, in stack order. The persona's name is `persona`.
 */
skills: Array<string>, 
/**
 * A short label for the topic, such as "Package manager".
 */
subject: string, summary: string, 
/**
 * The quoted lines. For a contradiction, the two conflicting lines precede their repetitions.
 */
evidence: Array<Evidence>, 
/**
 * For a contradiction, the skill that takes precedence in the current stack order.
 */
last_word: string | null, 
/**
 * For `same_job`, the trigger phrases that both descriptions contain.
 */
triggers: Array<string>, 
/**
 * For `missing_call`, the skill to attach or unmute.
 */
missing: string | null, };

export type DirectoryReference = { folder: string, };

export type DiscoveredSkillDetail = { skill: DiscoveredSkillRow, body: string, 
/**
 * The name of the library skill that has the same name and instructions, if any.
 */
in_library: string | null, };

export type DiscoveredSkillReference = { project?: string, path: string, name: string, };

/**
 * A discovered skill with its icon and category, which are computed only for the requested page.
 */
export type DiscoveredSkillRow = { icon: string | null, category: string, name: string, description: string, 
/**
 * The path of `SKILL.md`, the flat file or `skills.sh`, at the first location.
 */
path: string, scope: ToolScope, kind: RootKind, 
/**
 * The ids of the tools whose directories contain the skill.
 */
tools: Array<string>, shadowed: boolean, 
/**
 * The path of the project skill that overrides this one.
 */
shadowed_by: string | null, 
/**
 * Every path at which the skill was found.
 */
places: Array<string>, problems: Array<Diagnostic>, 
/**
 * The number of invocations that Claude Code recorded.
 */
uses: number | null, };

export type DiscoveryPage = { 
/**
 * The requested page: project skills first, then sorted by name.
 */
skills: Array<DiscoveredSkillRow>, 
/**
 * The index of the first of `skills` among all matches.
 */
offset: number, 
/**
 * The number of skills that pass the filters.
 */
matches: number, total: number, troubles: Array<ScanWarning>, };

export type DiscoveryRequest = { project?: string, 
/**
 * The words that must each occur in the name, description or path.
 */
query?: string, tool?: string, offset?: number, limit: number, };

/**
 * The result of loading a skill, ordered from worst to best.
 */
export type LoadStatus = "rejected" | "shadowed" | "ambiguous" | "misread" | "name_only" | "manual" | "loaded";

export type RootKind = "folder" | "added" | "plugin" | "script";

/**
 * A path that the scan skipped, with the reason.
 */
export type ScanWarning = { path: string, message: string, };

export type ToolScope = "user" | "project";

export type ToolSkill = { name: string, path: string, fate: LoadStatus, reason: string | null, };

export type ToolSummary = { id: string, name: string, 
/**
 * Whether the tool was detected on this computer.
 */
present: boolean, 
/**
 * Whether Kitbag was tested against the tool, and therefore also writes its instruction file.
 */
tested: boolean, user_folder: string | null, project_folder: string | null, };

export type ToolView = { name: string, found: number, loaded: number, 
/**
 * The skills, sorted by load status, most severe first.
 */
skills: Array<ToolSkill>, 
/**
 * Whether the tool lists skill names without descriptions.
 */
lists_names_only: boolean, instruction_files: Array<string>, 
/**
 * The conflicts among the loaded skills and the instruction files.
 */
conflicts: Array<Conflict>, 
/**
 * The number of loaded skills that were compared. Project skills take priority, then the most used.
 */
compared: number, };

export type ToolViewRequest = { tool: string, project?: string, 
/**
 * The maximum length of `skills` and of `conflicts`.
 */
limit?: number, };

export type DiscoveryOperations = {
  discover_skills: { request: DiscoveryRequest; response: DiscoveryPage };
  get_discovered_skill: { request: DiscoveredSkillReference; response: DiscoveredSkillDetail };
  list_tools: { request: null; response: Array<ToolSummary> };
  get_tool_view: { request: ToolViewRequest; response: ToolView };
  list_scan_directories: { request: null; response: Array<string> };
  add_scan_directory: { request: DirectoryReference; response: null };
  remove_scan_directory: { request: DirectoryReference; response: null };
};
