// Generated from the engine's operations by `./dev types`. Do not edit.
import type { Capability, CapabilityKind } from "./library";
import type { Diagnostic } from "./sources";

/**
 * An absent field keeps its stored value.
 */
export type EditProject = { project: string, keep_both?: boolean, technologies?: Array<string>, 
/**
 * If true, discards the stored technologies, so that they are detected from the manifests.
 */
detect?: boolean, };

export type Project = { path: string, name: string, exists: boolean, };

export type ProjectReference = { project: string, };

export type ProjectView = { technologies: Array<TechnologyView>, 
/**
 * Whether `technologies` was set by the user instead of detected.
 */
corrected: boolean, 
/**
 * Whether a user skill is loaded in addition to a project skill of the same name.
 */
keep_both: boolean, 
/**
 * Whether the user approved the current `digest`.
 */
trusted: boolean, 
/**
 * The capabilities of the project's skills and settings files.
 */
review: Array<Capability>, 
/**
 * The hash of `review`. Pass it to `trust_project` to approve it.
 */
digest: string, path: string, name: string, exists: boolean, };

/**
 * A deleted row of `projects`, which `restore_project` inserts again.
 */
export type RemovedProject = { row_id: number, path: string, trusted: string | null, keep_both: boolean, 
/**
 * The column's JSON, unparsed.
 */
technologies: string | null, };

export type SuggestSkills = { project: string, 
/**
 * The maximum number of suggestions, or 0 for no limit.
 */
limit: number, };

export type Suggestion = { reason: string, id: string, source: string, official: boolean, path: string, copies: Array<string>, installed: boolean, 
/**
 * The name under which the skill is installed.
 */
local_name: string | null, name: string, description: string, category: string, tags: Array<string>, author: string | null, version: string | null, icon: string | null, license: string | null, tokens: number, 
/**
 * The model families that the skill supports; empty for all.
 */
model_scope: Array<string>, abilities: Array<CapabilityKind>, problems: Array<Diagnostic>, };

export type TechnologyLayer = "frontend" | "backend" | "database" | "styling" | "testing" | "language";

export type TechnologyView = { id: string, name: string, layer: TechnologyLayer, 
/**
 * The path of the file in which the technology was detected.
 */
seen_in: string | null, };

export type TrustProject = { project: string, 
/**
 * The `ProjectView::digest` to approve. `None` revokes trust.
 */
digest: string | null, };

export type ProjectsOperations = {
  list_projects: { request: null; response: Array<Project> };
  add_project: { request: ProjectReference; response: Project };
  remove_project: { request: ProjectReference; response: RemovedProject };
  restore_project: { request: RemovedProject; response: null };
  get_project_view: { request: ProjectReference; response: ProjectView };
  edit_project: { request: EditProject; response: ProjectView };
  trust_project: { request: TrustProject; response: ProjectView };
  list_technologies: { request: null; response: Array<TechnologyView> };
  suggest_skills: { request: SuggestSkills; response: Array<Suggestion> };
};
