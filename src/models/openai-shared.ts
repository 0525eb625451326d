import OpenAI from "openai";
import type { Image, Usage } from "./model.js";
import type { Endpoint } from "./protocol.js";
import { clientOptions, keyedHeaders } from "./transport.js";

/** A client that takes nothing from the process's environment. */
export class OpenAIClient extends OpenAI {
  constructor(endpoint: Endpoint) {
    // The SDK insists on a key even where none is sent.
    const apiKey = endpoint.key || "none";
    super({ ...clientOptions(endpoint), apiKey, adminAPIKey: null, organization: null, project: null });
    // No option stops the SDK from filling these from the environment.
    this._options.defaultHeaders = keyedHeaders(endpoint);
  }
}

/** Neither of OpenAI's protocols has a flag for a failed call. */
export function resultText(result: { text: string; isError: boolean }): string {
  return result.isError ? `Tool error: ${result.text}` : result.text;
}

export function dataUrl({ mediaType, base64 }: Image): string {
  return `data:${mediaType};base64,${base64}`;
}

/** `prompt` includes the cached tokens. A server that counts nothing sends zero or leaves it out. */
export function usageOf(
  prompt: number | undefined,
  output: number | undefined,
  details: { cached_tokens?: number; cache_write_tokens?: number } | undefined,
): Usage | undefined {
  if (!prompt) return undefined;
  const cacheRead = details?.cached_tokens ?? 0;
  const cacheWrite = details?.cache_write_tokens ?? 0;
  const input = Math.max(0, prompt - cacheRead - cacheWrite);
  return { input, cacheRead, cacheWrite, output: output ?? 0, estimated: false };
}
