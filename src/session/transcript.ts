import { existsSync, statSync, truncateSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import type { Problem } from "../artifacts/problems.js";
import type { AssistantMessage, Ending, Image, Message, ToolCall, ToolSpec, Usage } from "../models/model.js";
import { appendLines, readLines } from "../support/append-log.js";
import { EXIT, UserError } from "../support/errors.js";
import type { Write } from "../wall/mounts.js";
import { plainTool } from "./plain-schema.js";

export type SessionEnd =
  | { kind: "submitted"; value: unknown }
  | { kind: "blocked"; reason: string; summary: string }
  | { kind: "rejected"; problems: Problem[] }
  | { kind: "contaminated"; output: string }
  | { kind: "gave-out"; why: string }
  | { kind: "too-big" };

export type Outcome = "ok" | "error" | "denied";

export interface Billing {
  model: string;
  usage: Usage;
  costUsd: number | null;
}

/** A picture that a result showed. Its bytes stay where they are, at a path of the session's mounts. */
export interface ImageRef extends Pick<Image, "mediaType"> {
  path: string;
  sha256: string;
  bytes: number;
}

/** One of several files that a call read. Its text runs from `start` in the result's text to the next part. */
export interface Part {
  path: string;
  outcome: Outcome;
  start: number;
}

export type Entry =
  /** Frozen here, because providers bind cached prefixes and thinking to the exact text. */
  | { type: "start"; system: string; brief: string; tools: ToolSpec[] }
  /**
   * An outside seat's call has no billing. `plainTools`: the model saw plain schemas in place of the frozen ones.
   * `sameTurn`: a later call of an outside seat's batch.
   */
  | {
      type: "reply";
      message: AssistantMessage;
      ending: "complete" | "paused";
      billing?: Billing;
      plainTools?: true;
      sameTurn?: true;
    }
  /** Paid for, but no part of the conversation. */
  | { type: "discarded"; ending: Ending; billing: Billing }
  | {
      type: "result";
      callId: string;
      text: string;
      outcome: Outcome;
      write?: Write;
      generated?: Write[];
      image?: ImageRef;
      parts?: Part[];
      end?: SessionEnd;
    }
  | { type: "note"; text: string }
  /** A fresh conversation begins, with the brief and this summary. */
  | { type: "restart"; summary: string; billing: Billing }
  /** The turn count begins again. */
  | { type: "allowance" }
  | { type: "end"; end: SessionEnd };

export type EntryOf<T extends Entry["type"]> = Extract<Entry, { type: T }>;

/** All that happened in one role session, in an append-only file. Everything else about the session derives from it. */
export class Transcript {
  readonly entries: Entry[] = [];
  private readonly file: string;
  private bytes = 0;

  constructor(file: string) {
    this.file = file;
    for (const { line, end } of existsSync(file) ? readLines(file) : []) {
      this.entries.push(parseEntry(file, line));
      this.bytes = end;
    }
  }

  /** Returns once the entry is on disk. */
  append(entry: Entry): void {
    const torn = (statSync(this.file, { throwIfNoEntry: false })?.size ?? 0) > this.bytes;
    if (torn) truncateSync(this.file, this.bytes);
    const line = JSON.stringify(entry);
    appendLines(this.file, [line]);
    this.bytes += Buffer.byteLength(line) + 1;
    this.entries.push(JSON.parse(line));
  }

  all<T extends Entry["type"]>(type: T): EntryOf<T>[] {
    return this.entries.filter((entry): entry is EntryOf<T> => entry.type === type);
  }

  /** The entries after the last one of that type. */
  since(type: Entry["type"]): Entry[] {
    return this.entries.slice(this.entries.findLastIndex((entry) => entry.type === type) + 1);
  }

  /** With plain tool schemas, which the frozen ones need not be. */
  get start(): EntryOf<"start"> {
    return { ...this.frozen, tools: this.frozen.tools.map(plainTool) };
  }

  /** The tools to send to a model. One that has replied to the frozen schemas has bound its reasoning to them. */
  toolsFor(model: string): { tools: ToolSpec[]; plainTools?: true } {
    const [frozen, plain] = [this.frozen.tools, this.start.tools];
    const bound = this.since("restart").some(
      (entry) => entry.type === "reply" && entry.billing?.model === model && !entry.plainTools,
    );
    return bound || isDeepStrictEqual(frozen, plain) ? { tools: frozen } : { tools: plain, plainTools: true };
  }

  private get frozen(): EntryOf<"start"> {
    const [start] = this.entries;
    if (start?.type !== "start") throw new Error(`${this.file} does not begin with its brief.`);
    return start;
  }

  get end(): SessionEnd | undefined {
    const last = this.entries.at(-1);
    return last && "end" in last ? last.end : undefined;
  }

  get writes(): Write[] {
    return this.all("result").flatMap(writesOf);
  }

  get billings(): Billing[] {
    return this.entries.flatMap((entry) => ("billing" in entry && entry.billing) || []);
  }

  /** Since the last allowance. An outage uses none. */
  get turns(): number {
    return this.since("allowance").filter(
      (entry) =>
        (entry.type === "reply" && !entry.sameTurn) || (entry.type === "discarded" && entry.ending !== "broken"),
    ).length;
  }

  /** Each answered call with its result, in order. */
  get exchanges(): { call: ToolCall; result: EntryOf<"result"> }[] {
    const results = this.all("result");
    const calls = this.all("reply").flatMap(({ message }) => message.calls);
    return calls.flatMap((call, at) => {
      const result = results[at];
      return result ? [{ call, result }] : [];
    });
  }

  /** The next call of the last reply that has no result yet. */
  get unanswered(): ToolCall | undefined {
    const answered = this.since("reply").filter(({ type }) => type === "result").length;
    return this.end ? undefined : this.all("reply").at(-1)?.message.calls[answered];
  }

  /** The present conversation, without its pictures. Until a restart, each reading extends the one before. */
  get messages(): Message[] {
    const summary = this.all("restart").at(-1)?.summary;
    const carried = summary
      ? `\n\n# Your notes from before your context filled\nYour files are as you left them.\n\n${summary}`
      : "";
    return [{ role: "user", text: this.start.brief + carried }, ...this.since("restart").flatMap(messagesOf)];
  }
}

function parseEntry(file: string, line: string): Entry {
  try {
    return JSON.parse(line);
  } catch (cause) {
    throw new UserError("TRANSCRIPT_DAMAGED", `The transcript ${file} has a line that is not JSON.`, {
      remedy: "Restore the task's folder from a backup, or begin again with `cleanroom start-over`.",
      exit: EXIT.refused,
      cause,
    });
  }
}

function messagesOf(entry: Entry): Message[] {
  switch (entry.type) {
    case "reply":
      return [entry.message];
    case "result":
      return [{ role: "tool", callId: entry.callId, text: entry.text, isError: entry.outcome !== "ok" }];
    case "note":
      return [{ role: "user", text: entry.text }];
    default:
      return [];
  }
}

export function writesOf({ write, generated = [] }: { write?: Write; generated?: Write[] }): Write[] {
  return write ? [write] : generated;
}
