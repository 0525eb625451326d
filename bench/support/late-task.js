// A task near its end. Running hundreds of iterations first would cost too much, so only the foundation and one unit
// really run. That unit's artifacts, ledger rows and code are then cloned through the store for the other covered
// units. The clones have no transcripts, no events but their publication, and one commit between them.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createTask } from "../../dist/src/admin/init/create-task.js";
import { Engine } from "../../dist/src/engine/transaction.js";
import { runTask } from "../../dist/src/runner/run.js";
import { sha256 } from "../../dist/src/support/hash.js";
import { REFS } from "../../dist/src/task/layout.js";
import { goodFiles, ORIGINAL } from "../../test/support/scripted-roles.js";
import { write } from "./files.js";

const STEPS = ["analyse", "sanitize", "plan", "implement", "verify"];
const padded = (number) => String(number).padStart(4, "0");
const unitId = (number) => (number === 1 ? "unit-foundation" : `unit-part${padded(number)}`);

/** A task of `size` units, all but `left` of them covered. The last unit's implementer makes `lastCalls` first. */
export async function lateTask(home, size, left, lastCalls = []) {
  const units = Array.from({ length: size }, (_, at) => unitId(at + 1));
  for (const [path, text] of Object.entries(ORIGINAL)) write(join(home, "wordtally", path), text);
  writeReplay(join(home, "replay"), units, [...units.slice(0, 2), ...units.slice(-left)], lastCalls);
  const task = createTask({
    config: { pipeline: { cases: false, polish: false } },
    base: join(home, "tasks"),
    sources: [join(home, "wordtally")],
    language: "JavaScript",
    success: "Callers get the same results.",
    requester: "The maintainer",
    authorization: "We own this code.",
    allowUnattended: true,
    model: `replay:${join(home, "replay")}`,
    goal: { controller_policy: { max_turns_per_session: lastCalls.length + 20 } },
  });
  await iterate(task, 2);
  cloneSecondUnit(task, size - left);
  return task;
}

export async function iterate(task, maxIterations) {
  const stop = await runTask(task, { mode: "unattended", jobs: 1, maxIterations });
  if (!["iteration-limit-reached", "coverage-complete"].includes(stop.id))
    throw new Error(`${stop.id}: ${stop.message}`);
}

function writeReplay(folder, units, played, lastCalls) {
  const record = (id, step, unit, opening = []) => {
    const obligation = unit === units[0] ? "package:wordtally" : "function:countWords";
    const brief = `- public_surface:${unit?.replace("unit-", "spec-")}:${obligation}`;
    const files = Object.entries(goodFiles({ step, unit, units, brief }));
    const calls = [...opening, ...files.map(([path, content]) => ["write_file", { path, content }]), ["submit", {}]];
    // A replay reads nothing but the calls, so the role is the same in each file.
    const session = { role: "clean-qa-editor", step, unit_id: unit, attempt: 1 };
    session.calls = calls.map(([tool, args]) => ({ tool, arguments: args, outcome: "ok" }));
    write(join(folder, "sessions", `${id}.json`), JSON.stringify(session));
  };
  const demo = JSON.parse(readFileSync(new URL("../../fixtures/recordings/demo/recording.json", import.meta.url)));
  write(join(folder, "recording.json"), JSON.stringify({ ...demo, format_version: 2, order: undefined }));
  record("decompose.1", "decompose", null);
  for (const unit of played) {
    for (const step of STEPS) {
      record(`${step}.${unit}.1`, step, unit, step === "implement" && unit === units.at(-1) ? lastCalls : []);
    }
  }
}

function cloneSecondUnit(task, upTo) {
  const { store, roots } = task;
  const numbers = Array.from({ length: upTo - 2 }, (_, at) => at + 3);
  const mark = /(?<=part)0002/g;
  const isOwn = (value) => JSON.stringify(value).search(mark) >= 0;
  const clones = (values) => {
    const own = JSON.stringify(values.filter(isOwn));
    return numbers.flatMap((number) => JSON.parse(own.replace(mark, padded(number))));
  };
  const artifacts = [...store.inventory.keys()].filter(isOwn).map((ref) => [ref, store.original(ref)]);
  store.publish(Object.fromEntries(clones(artifacts)), []);

  new Engine(task).transact((tx) => {
    const { manifest, coverage, progress } = tx.state;
    manifest.units.splice(2, numbers.length, ...clones(manifest.units));
    coverage.source_units.splice(2, numbers.length, ...clones(coverage.source_units));
    Object.assign(progress, { iterations: upTo, handoffs: upTo });
    for (const [ref, list] of [
      [REFS.costs, "rows"],
      [REFS.evidence, "entries"],
      [REFS.publicNames, "names"],
    ]) {
      const rows = tx.read(ref)[list];
      tx.put(ref, { [list]: [...rows, ...clones(rows)] });
    }

    const tree = tx.read(REFS.codeTree);
    const code = clones(
      Object.keys(tree.files).map((path) => [path, readFileSync(join(roots.implementation, path), "utf8")]),
    );
    for (const [path, text] of code) write(join(roots.implementation, path), text);
    const hashes = Object.fromEntries(code.map(([path, text]) => [path, sha256(text)]));
    tx.put(REFS.codeTree, { ...tree, files: { ...tree.files, ...hashes } });
  });
  const settings = ["user.name=cleanroom", "user.email=cleanroom@localhost", "gc.auto=0"].flatMap((one) => ["-c", one]);
  const options = { cwd: roots.implementation, env: { PATH: process.env.PATH } };
  for (const args of [
    ["add", "."],
    ["commit", "-qm", "Add the clones"],
  ])
    execFileSync("git", [...settings, ...args], options);
}
