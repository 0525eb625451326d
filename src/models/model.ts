import type { MediaType } from "../artifacts/visual-index.js";
import type { Backoff } from "./backoff.js";

export interface ToolSpec {
  name: string;
  description: string;
  /** JSON Schema of the arguments. */
  parameters: Record<string, unknown>;
}

export interface ToolCall {
  /** Unique within the conversation. */
  id: string;
  name: string;
  /** As the model wrote them: possibly empty, possibly not JSON. */
  arguments: string;
}

export interface AssistantMessage {
  role: "assistant";
  text: string;
  calls: ToolCall[];
  /** What the server wants back unchanged (thinking, opaque fields), as JSON. Only its own protocol reads it. */
  native?: { protocol: string; data: unknown };
}

export interface Image {
  mediaType: MediaType;
  base64: string;
}

export interface ToolMessage {
  role: "tool";
  callId: string;
  text: string;
  isError: boolean;
  image?: Image;
}

export type Message = { role: "user"; text: string } | AssistantMessage | ToolMessage;

/** The four counts do not overlap: `input` is what was neither read from the cache nor written to it. */
export interface Usage {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
  /** The server reported nothing, and the counts come from the length of the text. */
  estimated: boolean;
}

export interface ModelRequest {
  /** Constant for one conversation; it keys the prompt cache. */
  conversationId: string;
  system: string;
  tools: ToolSpec[];
  /** Append-only. Each call is followed by its result before any other message. */
  messages: Message[];
  signal?: AbortSignal;
  /** Shared by all requests to this endpoint. Left out, the request knows nothing of any other. */
  backoff?: Backoff;
  /** Called before each wait. `attempt` is 0 where only another request has failed. */
  onWait?(wait: { seconds: number; attempt: number; reason: string }): void;
  /** Called for each attempt that failed or was aborted after its reply had begun. No reply's `usage` holds these. */
  onLost?(usage: Usage): void;
}

/**
 * - `complete`: run the calls, if there are any.
 * - `paused`: send the conversation again as it now stands.
 * - `cut-off`, `unfinished`, `refused`, `context-full`: the message holds no calls and is not stored.
 * - `broken`: no reply came, but tokens were used on the way. Only a transcript has this ending.
 */
export type Ending = "complete" | "paused" | "cut-off" | "unfinished" | "refused" | "context-full" | "broken";

export interface ModelReply {
  message: AssistantMessage;
  ending: Ending;
  usage: Usage;
}

export interface Model {
  /** As the user wrote it, such as `anthropic:claude-opus-5-5`. */
  readonly name: string;
  /** Retries what is worth retrying. Rejects with a `ModelError`, or with the signal's reason. */
  complete(request: ModelRequest): Promise<ModelReply>;
}

export type ModelFault = "key" | "billing" | "request" | "unavailable" | "prompt-truncated" | "diverged";

/** The model cannot answer for now. Its texts never hold a key. */
export class ModelError extends Error {
  readonly fault: ModelFault;
  readonly remedy: string;

  constructor(fault: ModelFault, message: string, remedy: string) {
    super(message);
    this.name = "ModelError";
    this.fault = fault;
    this.remedy = remedy;
  }
}
