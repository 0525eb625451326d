// Prepares 17 real originals with `init --fetch`: npm run bench -- preparing [--keep DIR] [NAME...]
// One counts if it has a surface and a script that calls it prints the right answer. --keep saves getting them again.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { snapshotOf } from "../dist/src/engine/transaction.js";
import { readSurface } from "../dist/src/parity/surface/read.js";
import { loadTask } from "../dist/src/task/task.js";
import { ORIGINALS } from "./preparing-originals.js";

const BIN = fileURLToPath(new URL("../bin/run.js", import.meta.url));
const STATED = ["--language", "python", "--success", "Same", "--requester", "bench", "--authorization", "Its licence"];
const MOST_FAILURES = 3;

const { values, positionals } = parseArgs({ options: { keep: { type: "string" } }, allowPositionals: true });
const unknown = positionals.find((wanted) => !ORIGINALS.some(({ name }) => name === wanted));
if (unknown) {
  console.error(`There is no original "${unknown}". They are: ${ORIGINALS.map(({ name }) => name).join(", ")}.`);
  process.exit(2);
}
const chosen = ORIGINALS.filter(({ name }) => positionals.length === 0 || positionals.includes(name));
const work = mkdtempSync(join(tmpdir(), "cleanroom-preparing-"));
try {
  process.env.CLEAN_ROOM_CACHE = join(work, "cache");
  const prepared = [];
  for (const original of chosen) {
    const source = sourceOf(original);
    const start = Date.now();
    const { isPrepared, words } = await tried(original, source);
    const seconds = Math.round((Date.now() - start) / 1000);
    console.log(
      `${isPrepared ? "prepared" : "FAILED  "} ${original.name} ${original.version} (${seconds} s): ${words}`,
    );
    if (isPrepared) prepared.push(original);
  }
  console.log(`\n${prepared.length} of ${chosen.length} were prepared.`);
  process.exitCode = chosen.length - prepared.length > (positionals.length === 0 ? MOST_FAILURES : 0) ? 1 : 0;
} finally {
  rmSync(work, { recursive: true, force: true });
}

function sourceOf({ name, get }) {
  const folder = resolve(values.keep ?? work, name.replace(/\W/g, "-"));
  const note = `${folder}.root`;
  if (!existsSync(note)) {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    writeFileSync(note, get(folder));
  }
  return readFileSync(note, "utf8");
}

/** The script runs in this process, on what `init` left in the cache. */
async function tried({ script, prints }, source) {
  const args = ["init", "--yes", "--json", ...STATED, "--base", join(work, "tasks"), "--source", source, "--fetch"];
  const { error, original: trial, task_dir } = JSON.parse(spawnSync(process.execPath, [BIN, ...args]).stdout);
  if (!trial?.loads) return { isPrepared: false, words: trial?.problem ?? error?.message };
  const { original } = snapshotOf(loadTask(task_dir));
  const { entries = [] } = original.compiler
    ? (await original.build()).surface
    : await original.withSubject(readSurface);
  const [answer] = await original.answer([{ script }]);
  const isPrepared = entries.length > 0 && answer.exit_code === 0 && answer.stdout.trimEnd() === prints;
  return { isPrepared, words: `${entries.length} names${isPrepared ? "" : `, ${JSON.stringify(answer)}`}` };
}
