// Generated from the engine's operations by `./dev types`. Do not edit.

/**
 * A complete snapshot of a turn, which replaces the previous one.
 */
export type ChatEvent = { chat: string, turn: Turn, };

export type EngineEvent = { "type": "changed", topic: Topic, } | { "type": "progress" } & Progress | { "type": "chat" } & ChatEvent | { "type": "reconciled" } & ReconcileOutcome;

export type ErrorCode = "invalid" | "not_found" | "ambiguous" | "name_taken" | "needs_approval" | "would_overwrite" | "merge_clash" | "hash_mismatch" | "over_limit" | "unsafe_path" | "unsupported" | "offline" | "network" | "unauthorized" | "rate_limited" | "git" | "provider" | "io" | "database" | "busy" | "cancelled";

/**
 * An error as serialized for the frontend, the CLI and the REST API. Callers branch on `code`, never on `message`.
 */
export type Failure = { code: ErrorCode, message: string, 
/**
 * The recovery action to suggest to the user.
 */
hint: string | null, };

export type Permission = "asked" | "allowed" | "denied";

export type Progress = { id: number, 
/**
 * The identifier by which the frontend finds the task, such as `source:NAME` or `install:LINK`.
 */
key: string, label: string, done: number, 
/**
 * The unit count of the current step, or 0 if it is unknown.
 */
total: number, finished: boolean, };

/**
 * The result of reconciling one target.
 */
export type ReconcileOutcome = { 
/**
 * `None` for the user's own directories.
 */
project: string | null, 
/**
 * Whether any file was written or removed.
 */
changed: boolean, 
/**
 * The reasons for skipping files: the target is paused, or the user edited them.
 */
notes: Array<string>, 
/**
 * The errors that prevented files from being updated.
 */
failures: Array<string>, 
/**
 * Whether the target was already out of date before this process changed anything.
 */
was_outdated: boolean, };

export type ToolCall = { id: string, name: string, 
/**
 * The call's main argument, such as a command, path or skill name.
 */
summary: string, 
/**
 * All arguments of the call, separated by blank lines.
 */
input: string, 
/**
 * The truncated result, or `None` until the tool returns.
 */
output: string | null, failed: boolean, 
/**
 * `None` if the call required no permission.
 */
permission: Permission | null, };

export type Topic = "catalog" | "library" | "assistants" | "settings" | "chats" | "discovery" | "projects" | "window";

export type Turn = { 
/**
 * The zero-based index in the chat.
 */
number: number, 
/**
 * The user's message, before skill expansion.
 */
message: string, entries: Array<TurnEntry>, 
/**
 * The skills whose instructions were in the prompt, in order.
 */
in_prompt: Array<string>, 
/**
 * The skills that were listed for loading on demand.
 */
on_demand: Array<string>, invoked: Array<string>, model: string | null, usage: Usage | null, state: TurnState, failure: Failure | null, };

export type TurnEntry = { "kind": "text", text: string, } | { "kind": "tool" } & ToolCall | { "kind": "notice", text: string, };

export type TurnState = "running" | "done" | "stopped" | "failed";

export type Usage = { 
/**
 * The number of input tokens, including cached tokens.
 */
input_tokens: number, output_tokens: number, 
/**
 * The cost in US dollars, if the provider reports it.
 */
cost: number | null, };
