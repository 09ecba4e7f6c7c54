import { invoke } from "@tauri-apps/api/core";
import { formatSentence } from "@/lib/format";
import type { ErrorCode, Failure, Operations } from "./generated";

export type Operation = keyof Operations;
export type RequestOf<Name extends Operation> = Operations[Name]["request"];
export type ResponseOf<Name extends Operation> = Operations[Name]["response"];

type CallArguments<Name extends Operation> =
  RequestOf<Name> extends null ? [request?: null] : [request: RequestOf<Name>];

/** Calls the engine's `operation` over IPC. Rejects with a `Failure`. */
export function callEngine<Name extends Operation>(operation: Name, ...[request]: CallArguments<Name>) {
  return invokeOperation(operation, request ?? null);
}

export function invokeOperation<Name extends Operation>(
  operation: Name,
  request: RequestOf<Name>,
): Promise<ResponseOf<Name>> {
  return invoke("call", { operation, request });
}

function isFailure(error: unknown): error is Failure {
  return typeof error === "object" && error !== null && "code" in error && "message" in error;
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is Failure {
  return isFailure(error) && codes.includes(error.code);
}

/** Converts any thrown value to a message and a hint for display. */
export function describeError(error: unknown): { message: string; hint?: string } {
  if (isFailure(error)) return { message: formatSentence(error.message), hint: error.hint ?? undefined };
  return { message: formatSentence(error instanceof Error ? error.message : String(error)) };
}
