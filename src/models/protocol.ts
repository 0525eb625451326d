import type { AssistantMessage, Ending, ModelRequest, ToolCall, Usage } from "./model.js";
import type { ProxyServer } from "./proxy.js";

export interface Endpoint {
  /** The seat's full name. */
  name: string;
  /** The model's id on its server. */
  id: string;
  /** Without its query, so that a message may quote it. */
  url: string;
  /** Sent with every request, as it was written. */
  query: string;
  /** Empty for a server that wants none. */
  key: string;
  keyVariable: string;
  /** The user's own, with names in lower case. */
  headers: Record<string, string>;
  proxy: ProxyServer | undefined;
  /** What no error may hold. Credentials join it as they are fetched. */
  secrets: Set<string>;
  idleSeconds: number;
}

/** One attempt's result, whatever its ending. */
export interface Answer {
  text: string;
  calls: ToolCall[];
  ending: Ending;
  /** Undefined when the server reported none. */
  usage: Usage | undefined;
  /** What `replayOf` gives back in later requests. */
  replay: unknown;
}

/** Takes the counts so far as they arrive, so that they outlast a stream that breaks. */
export type Meter = (usage: Usage | undefined) => void;

export interface Protocol {
  name: string;
  /** One attempt. Every `native` in the request is this model's own, and no text that must be sent is blank. */
  send(request: ModelRequest, meter: Meter): Promise<Answer>;
  /** Asks the server about the model, which costs nothing. */
  lookUp(signal: AbortSignal): Promise<unknown>;
  /** Fetches the credentials, where they are not simply given. Rejects with a `ModelError`. */
  signIn?(): Promise<unknown>;
}

export interface NativeData {
  model: string;
  replay: unknown;
}

export function replayOf<Replay>(message: AssistantMessage): Replay | undefined {
  return (message.native?.data as NativeData | undefined)?.replay as Replay | undefined;
}

/** A failure that the SDKs do not raise themselves. It is shaped like theirs: `error` is the server's own account. */
export class StreamError extends Error {
  readonly error: unknown;

  constructor(message = "the reply ended early", error?: unknown) {
    super(message);
    this.error = error;
  }
}
