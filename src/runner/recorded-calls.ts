import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Problem } from "../artifacts/problems.js";
import type { RecordedSession } from "../artifacts/recording.js";
import { gateOf } from "../engine/sight.js";
import type { Snapshot } from "../engine/snapshot.js";
import { transcriptOf } from "../engine/spending.js";
import { decodeArguments } from "../session/tool.js";
import type { EntryOf } from "../session/transcript.js";
import { decodeText } from "../support/encoding.js";
import { sha256 } from "../support/hash.js";
import { REFS, sessionFolder } from "../task/layout.js";
import { type Gate, isBlocking, isSharedRun } from "../wall/gate.js";
import { hashFolder, readRegularFile } from "../wall/safe-files.js";
import { workspaceOf } from "../workspace/places.js";
import { readBlob } from "../workspace/restore.js";

type Call = RecordedSession["calls"][number];

interface Exchange {
  call: Call;
  result: EntryOf<"result">;
}

/**
 * Keeps the calls that had an effect, and the checks. Where a draft was rejected or quoted the original, each file of
 * `out/` is written once, as it was finally accepted; a session that ended with none accepted keeps none of them.
 */
export function callsOf(view: Snapshot, sessionId: string, step: string): Call[] {
  const { task } = view;
  // A name that was earned by a probe must be earned again.
  const earnsNames = view.read(REFS.publicNames).names.some(({ basis }) => basis === "observed");
  const needed = ["run_check", "submit", ...(earnsNames && step === "analyse" ? ["probe"] : [])];
  const transcript = transcriptOf(task, sessionId);
  const accepted = transcript.end?.kind === "submitted";
  const gate = gateOf(view);
  let exchanges = transcript.exchanges
    .filter(({ call, result }) => result.write || result.generated || result.end || needed.includes(call.name))
    .map(({ call, result }): Exchange => {
      const args = decodeArguments(call.arguments) as Call["arguments"];
      return { call: { tool: call.name, arguments: args, outcome: result.outcome === "ok" ? "ok" : "error" }, result };
    });
  const quoting = new Set(
    exchanges.flatMap(({ call, result: { write } }) =>
      write && quotationsIn(gate, step, call).length > 0 ? write.path : [],
    ),
  );
  for (const path of quoting) if (!isDraft(path)) exchanges = writtenOnce(view, exchanges, path);
  // A driver is edited between probes, and only its last form is checked.
  const redrafted =
    [...quoting].some(isDraft) ||
    exchanges.some(({ call }) => call.tool === "submit" && call.outcome !== "ok") ||
    exchanges.filter(({ result }) => isDriver(result.write?.path)).length > 1;
  const calls = exchanges
    .filter(({ call, result }) =>
      result.write
        ? !isDraft(result.write.path) || (accepted && !redrafted)
        : call.tool !== "submit" || result.end || !accepted,
    )
    .map(({ call }) => call);
  if (!accepted || !redrafted) return calls;

  const out = join(task.store.pathOf(sessionFolder(sessionId)), "out");
  const finals = [...hashFolder(out).keys()].map((file) =>
    writing(`out/${file}`, readFileSync(join(out, file), "utf8")),
  );
  return calls.toSpliced(-1, 0, ...finals);
}

/** Writes a file of `code/` once, as the session left it. The checks that saw an earlier form might turn out otherwise, and go. */
function writtenOnce(view: Snapshot, exchanges: Exchange[], path: string): Exchange[] {
  const writes = ({ result }: Exchange) => result.write?.path === path;
  const [first, last] = [exchanges.findIndex(writes), exchanges.findLastIndex(writes)];
  const [before, after] = [exchanges[first]?.result.write?.before, exchanges[last]?.result.write?.after];
  const content = after ? textOf(view, path, after) : null;
  if (content === undefined) return exchanges;
  const deleting: Call[] = before ? [{ tool: "delete_file", arguments: { path }, outcome: "ok" }] : [];
  const final = content === null ? deleting : [writing(path, content)];
  return exchanges.flatMap((exchange, at) => {
    if (at === first) return final.map((call) => ({ ...exchange, call }));
    const isStale = at > first && at <= last && (writes(exchange) || exchange.call.tool === "run_check");
    return isStale ? [] : exchange;
  });
}

/** Bytes are in a lane's folder until they land or are replaced, and are kept by their hash from then on. */
function textOf(view: Snapshot, path: string, hash: string): string | undefined {
  const inLanes = view.state.progress.lanes.map((lane) =>
    readRegularFile(join(workspaceOf({ task: view.task, lane }).root, path.slice("code/".length))),
  );
  const bytes = [...inLanes, readBlob(view, hash)].find((found) => found && sha256(found) === hash);
  const form = bytes && decodeText(bytes);
  return form ? (form.bom ? "\ufeff" : "") + form.text : undefined;
}

export function quotationsIn(gate: Gate, step: string, { tool, arguments: { path, ...texts } }: Call): Problem[] {
  const reading = { testCases: step === "cases" || step === "widen" || tool === "probe" };
  const isCode = String(path).startsWith("code/") || isDriver(path);
  if (!isCode) return gate.quotations(Object.values(texts).map(decoded), reading);
  return gate
    .code(String(path), Object.values(texts).join("\n"))
    .filter((finding) => isBlocking(finding) && isSharedRun(finding))
    .map(({ line }) => ({ path: String(path), message: `line ${line} matches the original` }));
}

function writing(path: string, content: string): Call {
  return { tool: "write_file", arguments: { path, content }, outcome: "ok" };
}

function isDraft(path: string): boolean {
  return path.startsWith("out/");
}

function isDriver(path: unknown): boolean {
  return String(path).startsWith("out/driver.");
}

/** JSON is checked by its values, not by its punctuation. */
function decoded(text: unknown): unknown {
  try {
    return typeof text === "string" ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}
