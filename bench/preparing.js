// Prepares 17 real originals through the CLI, with no flag but --fetch: npm run bench -- preparing [--keep DIR] [NAME...]
// One counts if it has a surface and a script that calls it prints the right answer. --keep saves getting them again.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { ORIGINALS } from "./preparing-originals.js";

const BIN = fileURLToPath(new URL("../bin/run.js", import.meta.url));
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
  mkdirSync(join(work, "empty"));
  const prepared = chosen.filter((original) => {
    const source = sourceOf(original);
    const start = Date.now();
    const { isPrepared, words } = tried(original, source);
    const seconds = Math.round((Date.now() - start) / 1000);
    console.log(
      `${isPrepared ? "prepared" : "FAILED  "} ${original.name} ${original.version} (${seconds} s): ${words}`,
    );
    return isPrepared;
  });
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

/** Against no code at all, the script is a mismatch, which shows what the original answered. */
function tried({ script, prints }, source) {
  const args = ["parity", "--source", source, "--code", join(work, "empty"), "--case", JSON.stringify({ script })];
  const { stdout } = spawnSync(process.execPath, [BIN, ...args, "--fetch", "--json"], {
    env: { ...process.env, CLEAN_ROOM_CACHE: join(work, "cache") },
    maxBuffer: 2 ** 28,
  });
  const { error, surface, mismatches, dropped } = JSON.parse(stdout);
  if (error) return { isPrepared: false, words: `${error.message}\n${error.remedy}` };
  const answer = mismatches.find(({ from }) => from === "case")?.original;
  const isPrepared = surface > 0 && answer?.exit_code === 0 && answer.stdout.trimEnd() === prints;
  return { isPrepared, words: `${surface} names${isPrepared ? "" : `, ${JSON.stringify(answer ?? dropped)}`}` };
}
