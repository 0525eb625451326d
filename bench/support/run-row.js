// One real run as figures, from the journals and transcripts of its live tasks. docs/costs.md states the method.
import { foundationsOf } from "../../dist/src/engine/graph.js";
import { workflowOf } from "../../dist/src/engine/snapshot.js";
import { transcriptOf } from "../../dist/src/engine/spending.js";
import { baseCostOf } from "../../dist/src/models/prices.js";
import { REFS } from "../../dist/src/task/layout.js";
import { sum } from "../../dist/src/views/estimate-model.js";
import { SPECIFYING } from "../../dist/src/views/estimate-sessions.js";

export const PRICED_AS = "anthropic:claude-opus-5-6";
export const CHARS_PER_TOKEN = 3.5;
/** Output over the length of the calls, since a transcript has no thinking. */
export const THINKING = 2;
const BATCH = 4;
const BATCHED = { read_file: "read", list_files: "read", search: "read", write_file: "write", edit_file: "write" };

/**
 * The sessions that ended in the last task, in the order of their starts. Each has its transcript from the last task in
 * which a real seat filled it: a replay has no reads, and an earlier filling was discarded.
 */
export function sessionsOf(tasks) {
  const entries = [...tasks.at(-1).store.journal.entries()];
  return entries.flatMap(({ type, session_id: id, role, unit_id, seq }) => {
    const end = type === "session.started" && entries.find((e) => e.type === "session.ended" && e.session_id === id);
    if (!end) return [];
    const transcript = tasks.map((task) => transcriptOf(task, id)).findLast(isReal);
    if (!transcript) throw new Error(`${id} was only replayed. Name the task in which a seat filled it too.`);
    return { id, role, unit_id, started: seq, ended: end.seq, transcript, load: loadIn(transcript) };
  });
}

export function rowOf(name, { store }, sessions) {
  const [manifest, config] = [store.read(REFS.manifest), store.read(REFS.config)];
  const roles = [...new Set(sessions.map(({ role }) => role))];
  const { fresh, repeated, output } = billOf(sessions);
  const usage = { input: 0, cacheWrite: fresh, cacheRead: repeated, output };
  return {
    name,
    workflow: workflowOf({ manifest }),
    pipeline: { cases: config.pipeline.cases, polish: config.pipeline.polish },
    original: factsOf(store.read(REFS.index)),
    units: manifest.units.length,
    sessions: sessions.length,
    longest_chain: longestChain(sessions, manifest),
    tokens: fresh + repeated + output,
    output_tokens: output,
    cost_usd: Number(baseCostOf(PRICED_AS, usage, {}).toFixed(2)),
    priced_as: PRICED_AS,
    roles: Object.fromEntries(roles.map((role) => [role, billOf(sessions.filter((one) => one.role === role))])),
  };
}

/** What the estimate reads of an index. `code` has lines and tokens by language. */
export function factsOf({ files, recommended_batches, sealed }) {
  const code = {};
  for (const { language, metrics } of files.filter(({ category }) => category === "code")) {
    const [lines, tokens] = code[language] ?? [0, 0];
    code[language] = [lines + metrics.lines, tokens + metrics.estimated_tokens];
  }
  const batches = recommended_batches.map(({ estimated_tokens }) => estimated_tokens);
  return { evidence: sealed?.evidence ?? "source", ...(sealed && { files: sealed.files.length }), code, batches };
}

function isReal(transcript) {
  return transcript.all("reply").some(({ billing }) => !billing?.model.startsWith("replay"));
}

/** Each turn sends the whole conversation so far. */
function loadIn({ start, exchanges }) {
  let prompt = (start.system + start.brief + JSON.stringify(start.tools)).length;
  let [fresh, repeated, output] = [0, 0, 0];
  let turn = { calls: 0 };
  for (const { call, result } of exchanges) {
    const kind = BATCHED[call.name];
    if (!kind || kind !== turn.kind || turn.calls === BATCH) {
      repeated += fresh;
      fresh = prompt;
      turn = { kind, calls: 0 };
    }
    turn.calls++;
    output += THINKING * call.arguments.length;
    prompt += THINKING * call.arguments.length + result.text.length;
  }
  return [fresh, repeated, output].map((characters) => Math.round(characters / CHARS_PER_TOKEN));
}

function billOf(sessions) {
  const [fresh, repeated, output] = [0, 1, 2].map((at) => sum(sessions.map(({ load }) => load[at])));
  return { sessions: sessions.length, fresh, repeated, output };
}

/** A session waits on its own lane, on the whole task's steps, and on the specs or the code that its unit builds on. */
function longestChain(sessions, manifest) {
  const below = new Map(manifest.units.map((unit) => [unit.unit_id, foundationsOf(manifest, unit)]));
  const waitsOn = (later, earlier) => {
    if (earlier.ended > later.started) return false;
    if (!later.unit_id || !earlier.unit_id || later.unit_id === earlier.unit_id) return true;
    const needsCode = !SPECIFYING.includes(later.role) || workflowOf({ manifest }) === 1;
    return below.get(later.unit_id)?.has(earlier.unit_id) && (needsCode || SPECIFYING.includes(earlier.role));
  };
  const chains = [];
  for (const session of sessions)
    chains.push(1 + Math.max(0, ...chains.filter((_, at) => waitsOn(session, sessions[at]))));
  return Math.max(0, ...chains);
}
