// Generated from the engine's operations by `./dev types`. Do not edit.
import type { Failure } from "./events";
import type { Capability, CapabilityKind } from "./library";
import type { Diagnostic, DiagnosticKind } from "./sources";

export type AddSourceRequest = { link: string, name?: string, };

export type AddedSource = { 
/**
 * Whether the source was already registered, and was therefore only synced.
 */
already_listed: boolean, 
/**
 * The URL of the unsynced default source that had this name and was replaced.
 */
replaced_default: string | null, state: SourceState, revision: string | null, 
/**
 * The number of skill files: the sum of `skills`, `copies` and the length of `left_out`.
 */
files: number, 
/**
 * The number of catalog entries.
 */
skills: number, 
/**
 * The number of mirrors and translations that were merged into entries.
 */
copies: number, left_out: Array<ExcludedSkill>, problems: Array<SourceProblem>, skipped: Array<SkippedEntry>, name: string, link: string, enabled: boolean, official: boolean, 
/**
 * Whether the source is in Kitbag's default list.
 */
is_default: boolean, synced_at: number | null, 
/**
 * The error message of the last sync, if it failed.
 */
failure: string | null, };

export type CatalogItem = { id: string, source: string, official: boolean, path: string, copies: Array<string>, installed: boolean, 
/**
 * The name under which the skill is installed.
 */
local_name: string | null, name: string, description: string, category: string, tags: Array<string>, author: string | null, version: string | null, icon: string | null, license: string | null, tokens: number, 
/**
 * The model families that the skill supports; empty for all.
 */
model_scope: Array<string>, abilities: Array<CapabilityKind>, problems: Array<Diagnostic>, };

export type CategoryCount = { name: string, count: number, };

export type EnableSourceRequest = { name: string, enabled: boolean, };

export type ExcludedSkill = { path: string, reason: string, };

export type FileContent = { 
/**
 * `None` if the file is binary or exceeds the size limit of `SKILL.md`.
 */
text: string | null, };

export type FileSummary = { path: string, bytes: number, executable: boolean, };

export type ReadFileRequest = { skill: string, 
/**
 * A path relative to the skill directory, and inside it.
 */
path: string, };

export type SearchRequest = { query: string, category?: string, 
/**
 * A complete tag, a `namespace:` prefix, or a value in any namespace.
 */
tag?: string, source?: string, official?: boolean, installed?: boolean, model?: string, sort?: SearchSortOrder, offset: number, 
/**
 * The maximum number of results, or 0 for no limit.
 */
limit: number, };

export type SearchResults = { cards: Array<CatalogItem>, 
/**
 * The number of matches on all pages.
 */
total: number, 
/**
 * The match count per category, in descending order. The category filter does not apply to it.
 */
categories: Array<CategoryCount>, catalog_size: number, };

export type SearchSortOrder = "best" | "name" | "smallest";

export type SemanticSearchStatus = { on: boolean, 
/**
 * The number of skills that have a vector.
 */
indexed: number, skills: number, };

export type SkillDetail = { id: string, source: string, link: string, revision: string | null, path: string, copies: Array<string>, local_name: string | null, 
/**
 * The text of the skill file that precedes `body`.
 */
frontmatter: string, body: string, body_line: number, calls: Array<string>, files: Array<FileSummary>, review: Array<Capability>, 
/**
 * The error from reading the directory. If set, `files` is empty and `review` covers only `SKILL.md`.
 */
folder_failure: Failure | null, 
/**
 * The names of the assistants to which the skill is attached.
 */
used_by: Array<string>, name: string, description: string, category: string, tags: Array<string>, author: string | null, version: string | null, icon: string | null, license: string | null, tokens: number, 
/**
 * The model families that the skill supports; empty for all.
 */
model_scope: Array<string>, abilities: Array<CapabilityKind>, problems: Array<Diagnostic>, };

export type SkillReference = { 
/**
 * A library name or a catalog id.
 */
skill: string, };

/**
 * A marketplace or web index entry that was skipped, with the reason.
 */
export type SkippedEntry = { name: string, reason: string, };

export type Source = { state: SourceState, revision: string | null, 
/**
 * The number of skill files: the sum of `skills`, `copies` and the length of `left_out`.
 */
files: number, 
/**
 * The number of catalog entries.
 */
skills: number, 
/**
 * The number of mirrors and translations that were merged into entries.
 */
copies: number, left_out: Array<ExcludedSkill>, problems: Array<SourceProblem>, skipped: Array<SkippedEntry>, name: string, link: string, enabled: boolean, official: boolean, 
/**
 * Whether the source is in Kitbag's default list.
 */
is_default: boolean, synced_at: number | null, 
/**
 * The error message of the last sync, if it failed.
 */
failure: string | null, };

export type SourceName = { name: string, };

export type SourceProblem = { path: string, kind: DiagnosticKind, 
/**
 * The 1-based line number in the file.
 */
line: number, message: string, };

export type SourceState = "ready" | "waiting" | "offline" | "failed" | "disabled";

export type SyncSourcesRequest = { 
/**
 * The source to sync. `None` syncs every enabled source that offline mode does not block.
 */
name?: string, };

export type CatalogOperations = {
  search_catalog: { request: SearchRequest; response: SearchResults };
  find_similar_skills: { request: SkillReference; response: Array<CatalogItem> };
  get_skill_detail: { request: SkillReference; response: SkillDetail };
  read_catalog_file: { request: ReadFileRequest; response: FileContent };
  list_sources: { request: null; response: Array<Source> };
  get_source: { request: SourceName; response: Source };
  add_source: { request: AddSourceRequest; response: AddedSource };
  sync_sources: { request: SyncSourcesRequest; response: Array<Source> };
  enable_source: { request: EnableSourceRequest; response: null };
  remove_source: { request: SourceName; response: null };
  restore_source: { request: SourceName; response: null };
  get_semantic_search_status: { request: null; response: SemanticSearchStatus };
};
