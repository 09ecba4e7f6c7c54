// Generated from the engine's operations by `./dev types`. Do not edit.
import type { Failure } from "./events";
import type { Budget } from "./settings";
import type { Diagnostic } from "./sources";

export type Assistant = { id: string, name: string, persona: string, provider: Provider, model: string | null, base_url: string | null, 
/**
 * If true, the persona is appended to Claude Code's system prompt instead of replacing it.
 */
keep_tool_instructions: boolean, allowed_tools: Array<string>, 
/**
 * The directories that a run may access in addition to the project.
 */
folders: Array<string>, connections: Array<Connection>, };

export type AssistantReference = { 
/**
 * The assistant's name or id.
 */
assistant: string, };

export type AssistantSettings = { provider: Provider, model: string | null, base_url: string | null, 
/**
 * If true, the persona is appended to Claude Code's system prompt instead of replacing it.
 */
keep_tool_instructions: boolean, allowed_tools: Array<string>, 
/**
 * The directories that a run may access in addition to the project.
 */
folders: Array<string>, connections: Array<Connection>, };

export type AssistantSummary = { id: string, name: string, provider: Provider, model: string | null, skills: number, 
/**
 * The number of open conflicts with the level `warning`.
 */
warnings: number, };

export type AssistantView = { stack: Array<StackRow>, 
/**
 * The open and settled conflicts, by descending severity.
 */
conflicts: Array<ReviewedConflict>, 
/**
 * The error that prevented the use of the user's `subjects.toml`.
 */
subjects_problem: Failure | null, 
/**
 * The estimated token count of the whole prompt.
 */
tokens: number, persona_tokens: number, listing_characters: number, budget: Budget, id: string, name: string, persona: string, provider: Provider, model: string | null, base_url: string | null, 
/**
 * If true, the persona is appended to Claude Code's system prompt instead of replacing it.
 */
keep_tool_instructions: boolean, allowed_tools: Array<string>, 
/**
 * The directories that a run may access in addition to the project.
 */
folders: Array<string>, connections: Array<Connection>, };

/**
 * Appends `skills` to the stack. For a skill that is already attached, updates only the fields that are set.
 */
export type AttachSkills = { assistant: string, skills: Array<string>, mode?: Mode, priority?: number, enabled?: boolean, };

/**
 * The kinds of conflict, in order of descending severity.
 */
export type ConflictKind = "contradiction" | "same_job" | "duplicate_tools" | "missing_call" | "budget" | "shadowed" | "model_scope" | "scope_overlap";

export type ConflictLevel = "warning" | "note";

/**
 * An MCP server, defined by either a `command` to spawn or a `url` to connect to.
 */
export type Connection = { 
/**
 * The server name. In a composed prompt, a bundled server is named `<skill>/<server>`.
 */
name: string, command: string | null, args: Array<string>, env: { [key in string]: string }, url: string | null, 
/**
 * `http` or `sse`, if the skill specifies a transport.
 */
transport: string | null, headers: { [key in string]: string }, };

export type Decision = { "follow": string } | "dismiss";

export type DetachSkills = { assistant: string, skills: Array<string>, };

export type DuplicateAssistant = { assistant: string, name?: string, };

/**
 * An absent field keeps its stored value.
 */
export type EditAssistant = { assistant: string, name?: string, persona?: string, settings?: AssistantSettings, };

export type Evidence = { skill: string, path: string, 
/**
 * The 1-based line number in the file.
 */
line: number, text: string, heading: string | null, 
/**
 * `text` split into spans, with the conflicting words marked.
 */
spans: Array<Span>, 
/**
 * The option that this line selects in a contradiction, such as "pnpm".
 */
choice: string | null, };

export type Mode = "always" | "on-demand";

export type MoveSkill = { assistant: string, skill: string, 
/**
 * The 1-based target position. A value above the stack's length selects the last position.
 */
position: number, };

export type PartKind = "persona" | "frame" | "always" | "on_demand" | "decisions";

export type Prompt = { 
/**
 * The unmodified persona.
 */
system: string, 
/**
 * The skill and decision sections, appended to the system prompt.
 */
append: string, connections: Array<Connection>, 
/**
 * The persona, followed by the parts whose concatenation is `append`.
 */
parts: Array<PromptPart>, tokens: number, 
/**
 * A message with the name and the error of each enabled skill that is excluded because it cannot be parsed.
 */
unreadable: Array<string>, };

export type PromptPart = { kind: PartKind, skill: string | null, text: string, tokens: number, };

export type Provider = "claude-code" | "openai" | "perplexity" | "compatible";

export type ReviewedConflict = { 
/**
 * The stored decision, or `None` if the conflict is open.
 */
decision: Decision | null, 
/**
 * Whether a model reported the conflict in a deep review.
 */
by_model: boolean, 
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

export type SettleConflict = { assistant: string, conflict: string, 
/**
 * The decision to store. `None` reopens the conflict.
 */
decision: Decision | null, };

export type Span = { text: string, marked: boolean, };

export type StackRow = { description: string, 
/**
 * The estimated number of tokens that the skill adds to the prompt.
 */
tokens: number, 
/**
 * Whether the skill is enabled, readable and in scope for the model.
 */
active: boolean, 
/**
 * The fatal diagnostic, if the skill is unreadable.
 */
problem: Diagnostic | null, 
/**
 * The skill's local name.
 */
name: string, 
/**
 * The sort key in the stack. The lowest value is applied first.
 */
priority: number, enabled: boolean, mode: Mode, };

export type AssistantsOperations = {
  list_assistants: { request: null; response: Array<AssistantSummary> };
  get_assistant_view: { request: AssistantReference; response: AssistantView };
  edit_assistant: { request: EditAssistant; response: Assistant };
  duplicate_assistant: { request: DuplicateAssistant; response: Assistant };
  remove_assistant: { request: AssistantReference; response: Assistant };
  restore_assistant: { request: AssistantReference; response: Assistant };
  attach_skills: { request: AttachSkills; response: AssistantView };
  detach_skills: { request: DetachSkills; response: AssistantView };
  move_skill: { request: MoveSkill; response: AssistantView };
  get_prompt: { request: AssistantReference; response: Prompt };
  get_combined_prompt: { request: AssistantReference; response: string };
  settle_conflict: { request: SettleConflict; response: AssistantView };
};
