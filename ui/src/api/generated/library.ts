// Generated from the engine's operations by `./dev types`. Do not edit.
import type { Failure } from "./events";
import type { Diagnostic } from "./sources";

/**
 * The skills that the user permits to run code or widen permissions.
 */
export type Approval = "nothing" | { "reviewed": Array<string> } | "everything";

export type ApproveSkill = { name: string, hash: string, };

/**
 * The action that archived a version.
 */
export type ArchiveReason = "removed" | "updated" | "edited" | "restored";

export type Capability = { kind: CapabilityKind, 
/**
 * The file path, relative to the skill directory.
 */
path: string, line: number | null, 
/**
 * The verbatim command, permission or text.
 */
text: string, };

export type CapabilityKind = "connection" | "hook" | "shell_line" | "allowed_tools" | "plugin_manifest" | "file_import" | "script" | "download_and_run" | "hidden_text";

export type CheckFix = { "kind": "use_folder_name" } | { "kind": "quote", key: string, } | { "kind": "drop_repeats", key: string, } | { "kind": "add_frontmatter" } | { "kind": "close_frontmatter" } | { "kind": "trim_start" } | { "kind": "save_as_utf8" };

export type CorruptionReport = { 
/**
 * The directory that contains the quarantined database.
 */
folder: string, 
/**
 * The creation time of the restorable backup, or `None` if there is no backup.
 */
backup_at: number | null, };

export type CreatedSkill = { name: string, dir: string, };

export type DiffSkill = { name: string, comparison: SkillComparison, };

/**
 * A draft merged with the current content of its file.
 */
export type DraftMerge = { 
/**
 * The version of the file on which the merged text is based. `None` if the file was deleted.
 */
version: string | null, text_merge: TextMerge, };

export type EditorFile = { 
/**
 * The content with `\n` line endings, or `None` if the file is binary or too large to edit.
 */
text: string | null, 
/**
 * The digest of the file's bytes, or `None` if it does not exist.
 */
version: string | null, };

export type FieldError = { field: NewSkillField, message: string, };

export type FileChange = "added" | "removed" | "changed";

export type FileDiff = { path: string, change: FileChange, 
/**
 * The old and new text, or `None` for a binary file.
 */
texts: [string, string] | null, 
/**
 * The new value of the executable bit, if it changed.
 */
executable: boolean | null, };

export type FixText = { name: string, text: string, fix: CheckFix, };

export type InstalledName = { name: string, };

export type InstalledSkill = { dir: string, 
/**
 * `None` for a user-authored skill.
 */
source: string | null, revision: string | null, 
/**
 * True if the files differ from the merge base.
 */
modified: boolean, pinned: boolean, standing: UpstreamStatus, name: string, description: string, category: string, tags: Array<string>, author: string | null, version: string | null, icon: string | null, license: string | null, tokens: number, 
/**
 * The model families that the skill supports; empty for all.
 */
model_scope: Array<string>, abilities: Array<CapabilityKind>, problems: Array<Diagnostic>, };

export type LibraryFilter = { 
/**
 * Whitespace-separated words, each of which must occur in the name, description, category or source.
 */
query: string, group: LibraryGroup, };

export type LibraryGroup = "all" | "updates" | "edited" | "own" | "pinned" | "gone";

export type LibraryPage = { 
/**
 * The index of the first of `skills` among the matches.
 */
offset: number, 
/**
 * The number of skills that match the filter.
 */
total: number, 
/**
 * The skill count of each non-empty group, regardless of the filter.
 */
groups: { [key in LibraryGroup]?: number }, skills: Array<InstalledSkill>, 
/**
 * The names of the skills that have drafts.
 */
unsaved: Array<string>, };

export type LibraryPageRequest = { offset: number, limit: number, 
/**
 * Whitespace-separated words, each of which must occur in the name, description, category or source.
 */
query: string, group: LibraryGroup, };

export type LintFinding = { level: LintLevel, 
/**
 * The 1-based line number in the file.
 */
line: number, message: string, fix: CheckFix | null, };

export type LintLevel = "error" | "advice";

export type LintText = { name: string, path: string, text: string, };

/**
 * A region or file that both sides changed differently.
 */
export type MergeConflict = { path: string, 
/**
 * The line number in the local file, or `None` for a whole-file conflict.
 */
line: number | null, 
/**
 * The local lines or, for a whole-file conflict, a description of the change.
 */
mine: string, theirs: string, };

export type MergeDraft = { draft: SkillDraft, 
/**
 * A later draft of the same file, to merge with instead of the file's content.
 */
newer_draft?: SkillDraft, };

export type MergeSegment = { "kind": "merged", text: string, } | { "kind": "conflict" } & TextConflict;

export type MergeSide = "mine" | "theirs" | "both";

export type NewSkill = { name: string, description: string, category?: string, instructions: string, };

export type NewSkillField = "name" | "description" | "category" | "instructions";

export type PendingApproval = { name: string, 
/**
 * The unapproved capabilities. Empty if the skill may be applied and run.
 */
review: Array<Capability>, 
/**
 * The hash, with modes, of the reviewed files. Pass it to `approve_skill`.
 */
hash: string, };

export type PinSkills = { names: Array<string>, pinned: boolean, };

export type PreviousVersion = { id: string, reason: ArchiveReason, kept_at: number, revision: string | null, dir: string, 
/**
 * The error from reading the version's metadata.
 */
failure: Failure | null, };

export type RemovalOutcome = { name: string, 
/**
 * The names of the assistants to which the skill was attached. A restore attaches it again.
 */
used_by: Array<string>, 
/**
 * The id of the trash entry. Pass it to `undo_change`.
 */
id: string | null, 
/**
 * The error that prevented the removal.
 */
failure: Failure | null, };

export type RemoveSkills = { names: Array<string>, dry_run?: boolean, };

export type RestoreSkillFile = { name: string, path: string, 
/**
 * The id of the archived version that contains the file, as returned by `delete_skill_file`.
 */
version_id: string, };

export type RestoreSkillRequest = { name: string, 
/**
 * The id of a trash entry or an archived version. Defaults to the latest.
 */
id?: string, 
/**
 * The local name under which to restore a removed skill. Defaults to `name`.
 */
new_name?: string, };

export type RestoredSkill = { name: string, 
/**
 * True if an archived version was restored, and false for a removed skill.
 */
was_version: boolean, 
/**
 * The names of the assistants to which the skill is attached.
 */
used_by: Array<string>, 
/**
 * The id of the version that this restore replaced. Pass it to `undo_change`.
 */
replaced_version: string | null, 
/**
 * The metadata error, if only the files were restored, without the origin and attachments.
 */
warning: Failure | null, };

export type SaveSkillFile = { 
/**
 * The save fails unless the file's digest is still `draft.version`.
 */
draft: SkillDraft, 
/**
 * If true, converts the file to UTF-8 without a byte order mark. Otherwise its encoding is preserved.
 */
as_utf8?: boolean, };

export type SkillComparison = "edits" | "update" | { "version": string };

export type SkillDraft = { name: string, path: string, text: string, 
/**
 * The digest of the file when editing began, or `None` for a new file.
 */
version: string | null, };

export type SkillPath = { name: string, 
/**
 * A path relative to the skill directory, and confined to it.
 */
path: string, };

/**
 * Lines that both sides changed differently, and the resulting text for each [`MergeSide`].
 */
export type TextConflict = { 
/**
 * The 1-based line number in the local file.
 */
line: number, mine: string, theirs: string, 
/**
 * `None` for a frontmatter key that takes a single value, such as `name`.
 */
both: string | null, };

export type TextLintReport = { 
/**
 * Empty unless the file is a `SKILL.md`.
 */
findings: Array<LintFinding>, 
/**
 * The text without frontmatter, which the preview renders and `tokens` counts.
 */
body: string, tokens: number, };

export type TextMerge = { path: string, 
/**
 * The segments whose concatenation, with one side for each conflict, is the merged file.
 */
segments: Array<MergeSegment>, };

export type TrashItem = { kind: TrashItemKind, name: string, id: string, description: string, removed_at: number, 
/**
 * The names of the assistants to which the skill was attached.
 */
used_by: Array<string>, 
/**
 * The error from reading the entry's metadata.
 */
failure: Failure | null, };

export type TrashItemKind = "skill" | "assistant";

export type UndoChange = { name: string, 
/**
 * The id of the trash entry or version that the removal, update or restore created.
 */
id: string, };

export type UpdateOutcome = { name: string, status: UpdateStatus, 
/**
 * True if the skill has local edits.
 */
merged: boolean, clashes: Array<MergeConflict>, 
/**
 * The whole, unredacted text of each conflicted text file, for an editable preview. Empty unless requested.
 */
text_merges: Array<TextMerge>, 
/**
 * A digest of the merge inputs, so that choices cannot apply to other versions.
 */
fingerprint: string, 
/**
 * The capabilities that the update adds.
 */
review: Array<Capability>, 
/**
 * The hash of the merged directory. Pass it in [`Approval::Reviewed`] to approve exactly these files.
 */
hash: string, 
/**
 * The id of the archived version. Pass it to `undo_change`.
 */
earlier: string | null, failure: Failure | null, };

export type UpdateSkills = { 
/**
 * The skills to update. If it is empty, every skill that has an origin is updated.
 */
names: Array<string>, 
/**
 * If true, only records which skills are outdated.
 */
dry_run?: boolean, approval?: Approval, 
/**
 * The side to keep for each merge conflict, in order, keyed by the outcome's `fingerprint`.
 */
choices?: { [key in string]: Array<MergeSide> }, 
/**
 * The side to keep for each merge conflict that has no entry in `choices`.
 */
keep?: MergeSide, 
/**
 * The text that replaces the merge result of a conflicted file, keyed by the outcome's `fingerprint` and the path.
 */
resolved_texts?: { [key in string]: { [key in string]: string } }, 
/**
 * If true, the outcome's `text_merges` is populated.
 */
include_text_merges?: boolean, };

export type UpdateStatus = "updated" | "current" | "outdated" | "clashes" | "needs_approval" | "pinned" | "gone" | "own" | "failed";

/**
 * The result of the latest comparison of a skill with its source.
 */
export type UpstreamStatus = "current" | "outdated" | "gone";

export type LibraryOperations = {
  validate_new_skill: { request: NewSkill; response: Array<FieldError> };
  create_skill: { request: NewSkill; response: CreatedSkill };
  remove_skills: { request: RemoveSkills; response: Array<RemovalOutcome> };
  restore_skill: { request: RestoreSkillRequest; response: RestoredSkill };
  undo_change: { request: UndoChange; response: RestoredSkill };
  get_pending_approval: { request: InstalledName; response: PendingApproval };
  approve_skill: { request: ApproveSkill; response: null };
  list_versions: { request: InstalledName; response: Array<PreviousVersion> };
  list_trash: { request: null; response: Array<TrashItem> };
  empty_trash: { request: null; response: number };
  get_library_page: { request: LibraryPageRequest; response: LibraryPage };
  list_library_names: { request: LibraryFilter; response: Array<string> };
  get_installed_skill: { request: InstalledName; response: InstalledSkill };
  update_skills: { request: UpdateSkills; response: Array<UpdateOutcome> };
  pin_skills: { request: PinSkills; response: null };
  diff_skill: { request: DiffSkill; response: Array<FileDiff> };
  open_skill_file: { request: SkillPath; response: EditorFile };
  save_skill_file: { request: SaveSkillFile; response: EditorFile };
  delete_skill_file: { request: SkillPath; response: string };
  restore_skill_file: { request: RestoreSkillFile; response: null };
  merge_draft: { request: MergeDraft; response: DraftMerge };
  list_drafts: { request: InstalledName; response: Array<SkillDraft> };
  save_draft: { request: SkillDraft; response: null };
  discard_draft: { request: SkillPath; response: null };
  lint_text: { request: LintText; response: TextLintReport };
  fix_text: { request: FixText; response: string };
  get_corruption_report: { request: null; response: CorruptionReport | null };
  list_journal_errors: { request: null; response: Array<Failure> };
  restore_backup: { request: null; response: null };
  dismiss_corruption_report: { request: null; response: null };
};
