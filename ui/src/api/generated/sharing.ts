// Generated from the engine's operations by `./dev types`. Do not edit.
import type { Replacement } from "./apply";
import type { Mode, Provider } from "./assistants";
import type { Failure } from "./events";
import type { Capability, FileDiff } from "./library";

export type ExportFormat = "kitbag" | "claude-plugin" | "zip";

export type ExportReport = { path: string, 
/**
 * The agent name in Claude Code, if `format` is `claude-plugin`.
 */
agent: string | null, 
/**
 * Descriptions of the replaced values and omitted files.
 */
notes: Array<string>, replacements: Array<Replacement>, };

export type ExportRequest = { 
/**
 * The name of an assistant, or of a skill if `format` is `zip`.
 */
name: string, 
/**
 * The output file or directory. A new path is a file if it has an extension. For a plugin, its root directory.
 */
out: string, format: ExportFormat, };

export type FindSharedFiles = { project: string, };

export type Grant = { label: string, 
/**
 * The verbatim command, tool list or URL.
 */
text: string, };

export type ImportPlan = { 
/**
 * The hash of the file. Pass it as `approved` to execute the import.
 */
hash: string, status: ImportStatus, 
/**
 * The id of the assistant after the import.
 */
id: string, 
/**
 * The assistant's local name.
 */
name: string, 
/**
 * The requested name, which differs from `name` if another assistant uses it.
 */
wanted_name: string, persona: string, 
/**
 * The persona of the replaced assistant, if it differs from `persona`.
 */
earlier_persona: string | null, provider: Provider, model: string | null, 
/**
 * The permissions that the assistant's settings grant.
 */
grants: Array<Grant>, skills: Array<PlannedSkill>, 
/**
 * The skills that are detached from the replaced assistant. They remain in the library.
 */
detached: Array<string>, 
/**
 * The number of imported decisions.
 */
decisions: number, };

export type ImportRequest = { 
/**
 * The shared file, or a directory that contains exactly one.
 */
path: string, 
/**
 * Overrides the assistant's name in the file.
 */
name?: string, 
/**
 * Whether to replace the assistant of the same name instead of adding a numeric suffix. By default, only an
 * assistant that is unmodified since its import is replaced.
 */
replace?: boolean, 
/**
 * The `ImportPlan::hash` that the user approved.
 */
approved?: string, };

export type ImportStatus = "new" | "replace" | "unchanged";

export type ImportStep = "install" | "update" | "keep";

export type PlannedSkill = { 
/**
 * The skill's name in the file, which differs from `name` after a name collision.
 */
name_in_file: string, step: ImportStep, 
/**
 * The file diffs, if `step` is `update`.
 */
changes: Array<FileDiff>, 
/**
 * The other assistants that use the skill, if `step` is `update`.
 */
also_used_by: Array<string>, 
/**
 * The source repository, or `None` if the skill is embedded in the file.
 */
source: string | null, commit: string | null, 
/**
 * The capabilities to approve. Empty if the assistant already has the identical skill enabled.
 */
review: Array<Capability>, 
/**
 * The skill's local name.
 */
name: string, 
/**
 * The sort key in the stack. The lowest value is applied first.
 */
priority: number, enabled: boolean, mode: Mode, };

export type SharedFile = { path: string, 
/**
 * The assistant's name, or the file name if the file cannot be parsed.
 */
name: string, standing: SharedFileStatus, failure: Failure | null, };

export type SharedFileStatus = "new" | "imported" | "different" | "behind";

export type SharingOperations = {
  export_item: { request: ExportRequest; response: ExportReport };
  plan_import: { request: ImportRequest; response: ImportPlan };
  import_assistant: { request: ImportRequest; response: ImportPlan };
  find_shared_files: { request: FindSharedFiles; response: Array<SharedFile> };
};
