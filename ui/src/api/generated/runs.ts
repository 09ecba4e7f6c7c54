// Generated from the engine's operations by `./dev types`. Do not edit.
import type { AssistantReference, Mode } from "./assistants";
import type { Failure, Turn, Usage } from "./events";

export type AddConnection = { assistant: string, name: string, 
/**
 * A command line or a URL.
 */
line: string, 
/**
 * `NAME=value` for a command, or `Header: value` for a URL. A name without a value declares a secret.
 */
settings: Array<string>, };

export type AnswerPermission = { chat: string, 
/**
 * The id of the tool call.
 */
call: string, allow: boolean, };

export type Chat = { id: string, 
/**
 * The id of the assistant.
 */
assistant: string, project: string | null, 
/**
 * The working directory of a chat without a project. `None` selects the assistant's workspace.
 */
folder: string | null, 
/**
 * The truncated first message.
 */
title: string | null, updated_at: number, };

export type ChatReference = { chat: string, };

export type ChatScope = { assistant: string, project: string | null, };

export type ChatView = { turns: Array<Turn>, id: string, 
/**
 * The id of the assistant.
 */
assistant: string, project: string | null, 
/**
 * The working directory of a chat without a project. `None` selects the assistant's workspace.
 */
folder: string | null, 
/**
 * The truncated first message.
 */
title: string | null, updated_at: number, };

export type ConnectionReference = { assistant: string, connection: string, };

export type ConnectionRow = { name: string, 
/**
 * The skill that declares the connection, or `None` if the assistant does.
 */
skill: string | null, 
/**
 * The redacted command line or URL.
 */
line: string, 
/**
 * False if the declaring skill is muted, or its `model-scope` excludes the model.
 */
active: boolean, 
/**
 * The names of the other active connections with the same command line or URL.
 */
same_as: Array<string>, variables: Array<ConnectionVariable>, };

export type ConnectionTool = { name: string, description: string, };

export type ConnectionVariable = { name: string, 
/**
 * True if a reference to the variable has no default.
 */
required: boolean, status: SecretStatus, };

export type CreateChat = { assistant: string, project?: string, folder?: string, };

export type DeepReview = { 
/**
 * The number of findings whose quotes occur in the files.
 */
kept: number, 
/**
 * The number of findings whose quotes do not occur in the files.
 */
dropped: number, 
/**
 * `None` if no request was sent.
 */
usage: Usage | null, };

/**
 * The content and recipient of a deep review request.
 */
export type DeepReviewPlan = { 
/**
 * The names of the skills whose instructions are sent, and `persona`.
 */
documents: Array<string>, 
/**
 * The estimated token count of the prompt.
 */
tokens: number, 
/**
 * `Claude Code`, or the API's host.
 */
recipient: string, 
/**
 * False if the result for this model and prompt is cached, or if there are fewer than two documents.
 */
sends: boolean, };

/**
 * A skill that `/name` invokes.
 */
export type LoadedSkill = { name: string, description: string, mode: Mode, argument_hint: string | null, };

export type ProviderStatus = { 
/**
 * `None` for Claude Code, which has its own login, and if the base URL is missing or invalid.
 */
key: SecretStatus | null, 
/**
 * The base URL that applies if the assistant sets none.
 */
default_address: string | null, default_model: string | null, 
/**
 * The error with which a run would fail to start.
 */
problem: Failure | null, };

export type SaveConnectionSecret = { assistant: string, connection: string, variable: string, 
/**
 * An empty value deletes the secret.
 */
value: string, };

export type SaveProviderKey = { assistant: string, 
/**
 * The API key, scoped to the origin of the assistant's current base URL. An empty string deletes the entry.
 */
key: string, };

export type SecretSource = "keychain" | "environment";

export type SecretStatus = { 
/**
 * The environment variable that is read if the keychain has no entry.
 */
variable: string, 
/**
 * `None` if the secret is not set.
 */
found_in: SecretSource | null, };

export type SendMessage = { chat: string, text: string, };

export type RunsOperations = {
  list_chats: { request: AssistantReference; response: Array<Chat> };
  create_chat: { request: CreateChat; response: Chat };
  view_chat: { request: ChatReference; response: ChatView };
  remove_chat: { request: ChatReference; response: null };
  restore_chat: { request: ChatReference; response: null };
  list_loaded_skills: { request: ChatScope; response: Array<LoadedSkill> };
  send_message: { request: SendMessage; response: Turn };
  answer_permission: { request: AnswerPermission; response: null };
  stop_chat: { request: ChatReference; response: null };
  get_provider_status: { request: AssistantReference; response: ProviderStatus };
  save_provider_key: { request: SaveProviderKey; response: null };
  list_connections: { request: AssistantReference; response: Array<ConnectionRow> };
  add_connection: { request: AddConnection; response: null };
  remove_connection: { request: ConnectionReference; response: null };
  save_connection_secret: { request: SaveConnectionSecret; response: null };
  test_connection: { request: ConnectionReference; response: Array<ConnectionTool> };
  plan_deep_review: { request: AssistantReference; response: DeepReviewPlan };
  run_deep_review: { request: AssistantReference; response: DeepReview };
};
