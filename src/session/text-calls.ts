import { TOOL_SETTINGS } from "../models/faults.js";
import { type AssistantMessage, ModelError, type ToolSpec } from "../models/model.js";

/** The marks of Hermes and Qwen, Mistral, Llama, DeepSeek, Kimi, gpt-oss and others, which a server should have parsed. */
const MARKS =
  /<\/?[|｜]?(tool[_▁]?call|function_call|python_tag)|\[TOOL_(CALLS|REQUEST)\]|<function=|<invoke name=|\bto=functions\./i;

export const CALL_AS_TEXT =
  "You wrote a tool call as plain text, so nothing was done. " +
  "Make the call through the tool-calling interface, and do not write it out in your message.";

/** Such a call is never run: it may as well be a quotation of something that the model has read. */
export function holdsCallAsText({ text, calls }: AssistantMessage, tools: ToolSpec[]): boolean {
  if (calls.length > 0) return false;
  const name = `(${tools.map((tool) => tool.name).join("|")})`;
  const forms = [
    `["'](name|tool|tool_name|function|action)["']\\s*:\\s*["']${name}["']`,
    `\\b${name}(\\((\\w+ ?=|[{"')])| ?\\{\\s?["}])`,
    `<${name}\\s?/?>`,
    `^Action: ${name}$`,
  ];
  return MARKS.test(text) || new RegExp(forms.join("|"), "m").test(text);
}

export function callsAsTextError(model: string): ModelError {
  const cause = "its server does not parse them, or the model cannot call tools";
  return new ModelError("request", `${model} keeps writing tool calls as plain text: ${cause}.`, TOOL_SETTINGS);
}
