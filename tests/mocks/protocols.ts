/** Encodes a model reply in the wire format of each API that the agent clients use. */

import { randomUUID } from "node:crypto";

export interface ModelReply {
  text?: string;
  /** The name of a tool to call instead of returning `text`. */
  tool?: string;
  input?: object;
}

export type Frame = { type?: string; [field: string]: unknown } | "[DONE]";

export interface EncodedReply {
  json: object;
  frames: Frame[];
}

export const INPUT_TOKENS = 100;
const OUTPUT_TOKENS = 10;

const generateId = (prefix: string) => `${prefix}_${randomUUID().replaceAll("-", "").slice(0, 24)}`;
const splitWords = (text: string) => text.match(/\S+\s*|\s+/g) ?? [];

export function encodeAnthropicMessage({ text = "", tool, input = {} }: ModelReply, model: string): EncodedReply {
  const block = tool ? { type: "tool_use", id: generateId("toolu"), name: tool, input } : { type: "text", text };
  const stopFields = { stop_reason: tool ? "tool_use" : "end_turn", stop_sequence: null };
  const usage = { input_tokens: INPUT_TOKENS, output_tokens: OUTPUT_TOKENS };
  const json = {
    id: generateId("msg"),
    type: "message",
    role: "assistant",
    model,
    content: [block],
    ...stopFields,
    usage,
  };
  const deltas = tool
    ? [{ type: "input_json_delta", partial_json: JSON.stringify(input) }]
    : splitWords(text).map((word) => ({ type: "text_delta", text: word }));
  const frames = [
    { type: "message_start", message: { ...json, content: [], stop_reason: null } },
    { type: "content_block_start", index: 0, content_block: { ...block, ...(tool ? { input: {} } : { text: "" }) } },
    ...deltas.map((delta) => ({ type: "content_block_delta", index: 0, delta })),
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: stopFields, usage: { output_tokens: OUTPUT_TOKENS } },
    { type: "message_stop" },
  ];
  return { json, frames };
}

export function encodeChatCompletion({ text = "", tool, input = {} }: ModelReply, model: string): EncodedReply {
  const call = {
    index: 0,
    id: generateId("call"),
    type: "function",
    function: { name: tool, arguments: JSON.stringify(input) },
  };
  const message = { role: "assistant", ...(tool ? { content: null, tool_calls: [call] } : { content: text }) };
  const finish_reason = tool ? "tool_calls" : "stop";
  const usage = {
    prompt_tokens: INPUT_TOKENS,
    completion_tokens: OUTPUT_TOKENS,
    total_tokens: INPUT_TOKENS + OUTPUT_TOKENS,
  };
  const commonFields = { id: generateId("chatcmpl"), created: 0, model };
  const makeChunk = (choice: object) => ({
    ...commonFields,
    object: "chat.completion.chunk",
    choices: [{ index: 0, ...choice }],
  });
  const deltas = tool ? [message] : splitWords(text).map((content) => ({ role: "assistant", content }));
  return {
    json: { ...commonFields, object: "chat.completion", choices: [{ index: 0, message, finish_reason }], usage },
    frames: [
      ...deltas.map((delta) => makeChunk({ delta, finish_reason: null })),
      { ...makeChunk({ delta: {}, finish_reason }), usage },
      "[DONE]",
    ],
  };
}

export function encodeOpenAiResponse({ text = "", tool, input = {} }: ModelReply, model: string): EncodedReply {
  const content = [{ type: "output_text", text, annotations: [] }];
  const item = tool
    ? {
        type: "function_call",
        id: generateId("fc"),
        call_id: generateId("call"),
        name: tool,
        arguments: JSON.stringify(input),
      }
    : { type: "message", id: generateId("msg"), role: "assistant", content };
  const completedItem = { ...item, status: "completed" };
  const usage = {
    input_tokens: INPUT_TOKENS,
    output_tokens: OUTPUT_TOKENS,
    total_tokens: INPUT_TOKENS + OUTPUT_TOKENS,
  };
  const commonFields = { id: generateId("resp"), object: "response", created_at: 0, model };
  const json = { ...commonFields, status: "completed", output: [completedItem], usage };
  const indices = { item_id: item.id, output_index: 0, content_index: 0 };
  const initialItem = { ...completedItem, ...(tool ? { arguments: "" } : { content: [] }) };
  const frames = [
    { type: "response.created", response: { ...commonFields, status: "in_progress", output: [], usage: null } },
    { type: "response.output_item.added", output_index: 0, item: initialItem },
    ...splitWords(text).map((delta) => ({ type: "response.output_text.delta", ...indices, delta })),
    { type: "response.output_item.done", output_index: 0, item: completedItem },
    { type: "response.completed", response: json },
  ];
  return { json, frames };
}

export function encodeGeminiContent({ text = "", tool, input = {} }: ModelReply): EncodedReply {
  const parts = [tool ? { functionCall: { name: tool, args: input } } : { text }];
  const json = {
    candidates: [{ index: 0, content: { role: "model", parts }, finishReason: "STOP" }],
    usageMetadata: {
      promptTokenCount: INPUT_TOKENS,
      candidatesTokenCount: OUTPUT_TOKENS,
      totalTokenCount: INPUT_TOKENS + OUTPUT_TOKENS,
    },
  };
  return { json, frames: [json] };
}
