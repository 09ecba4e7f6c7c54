// Generated from the engine's operations by `./dev types`. Do not edit.

/**
 * A diagnostic from parsing a skill file.
 */
export type Diagnostic = { kind: DiagnosticKind, 
/**
 * The 1-based line number in the file.
 */
line: number, message: string, };

export type DiagnosticKind = "over_limit" | "unreadable" | "empty" | "encoding" | "no_frontmatter" | "unclosed_frontmatter" | "loose_yaml" | "broken_yaml" | "duplicate_field" | "missing_field" | "bad_field" | "bad_overrides";

export type ListedSkill = { name: string, description: string, path: string, problems: Array<Diagnostic>, };

export type RegistrySearchRequest = { query: string, };

export type RegistrySkill = { name: string, 
/**
 * The repository as `owner/repo`, or the site.
 */
source: string, 
/**
 * The source spec from which to install `skill`.
 */
link: string, skill: string, installs: number, };

export type SourceSpecSkillsRequest = { link: string, };

export type SourcesOperations = {
  list_source_spec_skills: { request: SourceSpecSkillsRequest; response: Array<ListedSkill> };
  search_registry: { request: RegistrySearchRequest; response: Array<RegistrySkill> };
};
