import { sha256 } from "../support/hash.js";
import type { Message, ToolCall } from "./model.js";

/** Gives each new call the id that the server chose, unless it is missing or the conversation has used it. */
export function idIssuer(messages: Message[]): (proposed: string | undefined) => string {
  const calls = messages.flatMap((message) => (message.role === "assistant" ? message.calls : []));
  const used = new Set(calls.map((call) => call.id));
  return (proposed) => {
    let id = proposed;
    // Nine letters and digits are the one form that every known server accepts.
    for (let n = used.size + 1; !id || used.has(id); n++) id = `call${String(n).padStart(5, "0")}`;
    used.add(id);
    return id;
  };
}

/** The id in a form that both vendors accept, whichever server made it. */
export function portableId(id: string): string {
  return /^[\w-]{1,64}$/.test(id) ? id : `call_${sha256(id).slice(0, 24)}`;
}

/** Servers parse past arguments for their templates, and would refuse every later request over bad ones. */
export function sendableArguments(call: ToolCall): string {
  return objectIn(call.arguments) ? call.arguments : "{}";
}

/** The JSON object that the text holds, if it holds one. */
export function objectIn(text: string): Record<string, unknown> | undefined {
  try {
    const value = JSON.parse(text);
    return typeof value === "object" && value !== null && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
