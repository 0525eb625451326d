// Measures `verifyTask` on journals of 10,000, 100,000 and 400,000 events, each time in a new process. Needs a build.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { verifyTask } from "../dist/src/report/verify-task.js";
import { sha256 } from "../dist/src/support/hash.js";
import { sessionFolder } from "../dist/src/task/layout.js";
import { Store } from "../dist/src/task/store.js";
import { median, report } from "./support/figures.js";

const EVENTS_PER_SESSION = 100;
/** Left alone, V8 lets garbage grow with the length of a run. A small heap shows what is really kept. */
const SMALL_HEAP = ["--max-semi-space-size=4", "--max-old-space-size=32"];
const TRANSCRIPT = `${JSON.stringify({ type: "note", text: "x".repeat(1000) })}\n`.repeat(50);

if (process.argv[2] === "--verify") {
  const { events, faults } = verifyTask(taskAt(process.argv[3]));
  console.log(JSON.stringify({ events, faults, megabytes: process.resourceUsage().maxRSS / 1024 }));
} else {
  console.log("Every 100 events are a session, with a brief and a transcript of 50 kB. Medians of 3, with start-up.");
  const [, middle, large] = [10_000, 100_000, 400_000].map(measure);
  report("100,000 events", middle.seconds, 5, "s");
  report("peak memory in a small heap, 400,000 over 100,000", large.capped / middle.capped, 1.25, "times");
}

function measure(count) {
  const dir = mkdtempSync(join(tmpdir(), "cleanroom-journal-speed-"));
  try {
    const { store } = taskAt(dir);
    for (let at = 0; at < count / EVENTS_PER_SESSION; at++) store.journal.append(writeSession(store, at));
    const rounds = Array.from({ length: 3 }, () => verifyInChild(dir, count));
    const [seconds, megabytes] = ["seconds", "megabytes"].map((key) => median(rounds.map((round) => round[key])));
    const size = `${count.toLocaleString("en-US")} events, ${(store.journal.size / 1e6).toFixed(0)} MB`;
    const capped = verifyInChild(dir, count, SMALL_HEAP).megabytes;
    const memory = `peak memory ${megabytes.toFixed(0)} MB (${capped.toFixed(0)} MB in a small heap, one run)`;
    console.log(`${size}: ${seconds.toFixed(2)} s, ${memory}.`);
    return { seconds, capped };
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

function verifyInChild(dir, count, nodeFlags = []) {
  const start = performance.now();
  const output = execFileSync(process.execPath, [...nodeFlags, fileURLToPath(import.meta.url), "--verify", dir]);
  const { events, faults, megabytes } = JSON.parse(output);
  if (events !== count || faults.length > 0) throw new Error(`The journal did not verify: ${output}`);
  return { seconds: (performance.now() - start) / 1000, megabytes };
}

function taskAt(dir) {
  const roots = Object.fromEntries(["contaminated", "clean", "quarantine"].map((side) => [side, join(dir, side)]));
  return { dir, roots, store: new Store(roots) };
}

/** Writes one session's files, and returns its events. */
function writeSession(store, number) {
  const who = { session_id: `implement.unit-${number}.1`, role: "clean-qa-editor", unit_id: `unit-${number}` };
  const folder = sessionFolder(who.session_id);
  const [ref, brief] = [`${folder}/role-session-brief.json`, JSON.stringify(who)];
  mkdirSync(store.pathOf(folder), { recursive: true });
  writeFileSync(store.pathOf(ref), brief);
  writeFileSync(store.pathOf(`${folder}/transcript.jsonl`), TRANSCRIPT);
  const model = "anthropic/a-model";
  const usage = { input: 1200, cacheRead: 48_000, cacheWrite: 900, output: 640, estimated: false };
  const work = Array.from({ length: EVENTS_PER_SESSION - 3 }, (_, at) =>
    at % 3 === 0
      ? { type: "model.replied", model, turn: at / 3 + 1, ending: "complete", usage, cost_usd: 0.0312 }
      : {
          type: "tool.called",
          call_id: `call_${at}`,
          tool: "read_file",
          path: `code/src/module-${at}.js`,
          arguments_sha256: sha256(`arguments ${at}`),
          outcome: "ok",
          result_sha256: sha256(`result ${at}`),
        },
  );
  return [
    { type: "artifacts.published", files: { [ref]: sha256(brief) } },
    { type: "session.started", ...who, step: "implement", attempt: 1, model, brief_sha256: sha256(brief), wall: {} },
    ...work.map((event) => ({ ...event, ...who })),
    { type: "session.ended", ...who, outcome: "submitted", transcript_sha256: sha256(TRANSCRIPT) },
  ];
}
