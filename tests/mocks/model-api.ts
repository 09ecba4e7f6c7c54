/**
 * A loopback mock of the model APIs of Claude Code, Codex, Gemini CLI, OpenCode and OpenAI. Usage: `model-api.ts
 * DIRECTORY`. Prints its port and serves until stdin closes. Appends each request to `DIRECTORY/requests.jsonl` and
 * responds with the next step of `DIRECTORY/script.json`, or a greeting if there is none. `/mcp` serves the mock
 * MCP server over HTTP.
 */

import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text as readText } from "node:stream/consumers";
import { handleMcpRequest } from "./echo.ts";
import {
  type EncodedReply,
  encodeAnthropicMessage,
  encodeChatCompletion,
  encodeGeminiContent,
  encodeOpenAiResponse,
  type Frame,
  INPUT_TOKENS,
  type ModelReply,
} from "./protocols.ts";

export interface Step extends ModelReply {
  /** The HTTP error status to respond with. */
  status?: number;
  /** Omits the final stream events, then closes the connection (`cut`) or leaves it open (`hang`). */
  unfinished?: "cut" | "hang";
  /** Also applies the step to a request without tools, such as a client's title generation request. */
  any?: boolean;
  /** Applies the step to all subsequent requests. */
  repeat?: boolean;
}

interface Body {
  model?: string;
  stream?: boolean;
  tools?: unknown[];
  input?: string | { type?: string }[];
}

const ROUTES: [string, (reply: ModelReply, model: string) => EncodedReply][] = [
  ["/messages", encodeAnthropicMessage],
  ["/chat/completions", encodeChatCompletion],
  ["/responses", encodeOpenAiResponse],
  [":streamGenerateContent", encodeGeminiContent],
  [":generateContent", encodeGeminiContent],
];
const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  404: "not_found_error",
  429: "rate_limit_error",
};
const directory = process.argv[2] ?? ".";

function takeNextStep({ tools, input }: Body): Step {
  const file = join(directory, "script.json");
  const [step, ...rest]: Step[] = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : [];
  const hasTools = tools?.length || (Array.isArray(input) && input.some(({ type }) => type === "additional_tools"));
  if (!step || !(hasTools || step.any)) return { text: "Hello from the mock." };
  if (!step.repeat) writeFileSync(file, JSON.stringify(rest));
  return step;
}

function sendJson(response: ServerResponse, payload: object, status = 200): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(payload));
}

function sendError(response: ServerResponse, status: number): void {
  const error = { type: ERROR_TYPES[status] ?? "api_error", code: status, message: `mock error ${status}` };
  sendJson(response, { type: "error", error }, status);
}

function sendFrames(response: ServerResponse, frames: Frame[], unfinished: Step["unfinished"]): void {
  const events = (unfinished ? frames.slice(0, -2) : frames).map((frame) => {
    if (frame === "[DONE]") return `data: ${frame}\n\n`;
    return `${frame.type ? `event: ${frame.type}\n` : ""}data: ${JSON.stringify(frame)}\n\n`;
  });
  response.writeHead(200, { "content-type": "text/event-stream" }).write(events.join(""));
  if (unfinished !== "hang") response.end();
}

function handleModelRequest(response: ServerResponse, path: string, body: Body): void {
  const encodeReply = ROUTES.find(([suffix]) => path.endsWith(suffix))?.[1];
  const step = encodeReply ? takeNextStep(body) : { status: 404 };
  if (/count_?tokens$/i.test(path)) {
    sendJson(response, { input_tokens: INPUT_TOKENS, totalTokens: INPUT_TOKENS });
  } else if (!encodeReply || step.status) {
    sendError(response, step.status ?? 404);
  } else {
    const { json, frames } = encodeReply(step, body.model ?? "mock");
    if (body.stream || path.endsWith(":streamGenerateContent")) sendFrames(response, frames, step.unfinished);
    else sendJson(response, json);
  }
}

const server = createServer(async (request, response) => {
  const rawBody = await readText(request).catch(() => "");
  if (!rawBody.startsWith("{")) return sendError(response, request.url === "/mcp" ? 405 : 404);
  const body = JSON.parse(rawBody);
  const path = new URL(request.url ?? "/", "http://127.0.0.1").pathname;
  const key = request.headers.authorization ?? request.headers["x-api-key"] ?? null;
  appendFileSync(join(directory, "requests.jsonl"), `${JSON.stringify({ path, key, body })}\n`);
  if (path !== "/mcp") return handleModelRequest(response, path, body);
  const reply = handleMcpRequest(body);
  return reply ? sendJson(response, reply) : response.writeHead(202).end();
});

server.listen(0, "127.0.0.1", () => console.log((server.address() as AddressInfo).port));
process.stdin.on("end", () => process.exit()).resume();
