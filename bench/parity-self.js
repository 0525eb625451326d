// Compares ten real packages, each with a copy of itself, twenty times in a row. Every run must exit 0.
// Flags: --rounds N, --only NAME. Needs a build, npm, pip and pytest.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { PACKAGES } from "./parity-self-cases.js";
import { median, report } from "./support/figures.js";
import { installPackage, unpackSource } from "./support/packages.js";

const BIN = fileURLToPath(new URL("../bin/run.js", import.meta.url));
const { values } = parseArgs({ options: { rounds: { type: "string", default: "20" }, only: { type: "string" } } });
const chosen = PACKAGES.filter(({ spec }) => spec.startsWith(values.only ?? ""));
const rounds = Number(values.rounds);
if (chosen.length === 0 || !(rounds >= 1)) throw new Error("Give --only a package's name, and --rounds a count.");

let failures = 0;
for (const entry of chosen) {
  const work = mkdtempSync(join(tmpdir(), "cleanroom-parity-self-"));
  try {
    const flags = layOut(entry, work);
    const runs = Array.from({ length: rounds }, () => run(flags));
    const failed = runs.filter(({ status }) => status !== 0);
    failures += failed.length;
    const seconds = median(runs.map((made) => made.seconds)).toFixed(1);
    console.log(`  ${entry.spec}: ${rounds - failed.length} of ${rounds} exit 0, ${seconds} s each`);
    console.log(failed[0]?.output ?? `    ${summaryOf(JSON.parse(runs[0].stdout))}`);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
report(`runs that did not exit 0, of ${chosen.length * rounds}`, failures, 0, "runs");

function layOut({ spec, isSource, cases, corpus, exam, with: tools }, work) {
  const source = isSource ? unpackSource(spec) : installPackage(spec, tools);
  // An npm package is copied with the dependencies beside it.
  const [, home = source, inside = ""] = /^(.*?)(\/node_modules\/.*)$/.exec(source) ?? [];
  cpSync(home, join(work, "copy"), { recursive: true, verbatimSymlinks: true });
  writeFileSync(join(work, "cases.jsonl"), cases.map((input) => `${JSON.stringify(input)}\n`).join(""));
  if (typeof corpus === "object") {
    mkdirSync(join(work, "corpus"));
    for (const [name, text] of Object.entries(corpus)) writeFileSync(join(work, "corpus", name), text);
  }
  return [
    ...["--source", source, "--code", join(work, "copy", inside), "--cases", join(work, "cases.jsonl")],
    ...(corpus ? ["--corpus", typeof corpus === "object" ? join(work, "corpus") : join(source, corpus)] : []),
    ...(exam ? ["--exam", join(source, exam)] : []),
  ];
}

function run(flags) {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, [BIN, "parity", "--json", ...flags], {
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  return { status, stdout, output: `${stdout}${stderr}`.slice(0, 3000), seconds: (performance.now() - start) / 1000 };
}

function summaryOf({ total, dropped, surface, constants, reach, exam }) {
  return [
    `${total} cases (${dropped.length} dropped), ${surface} names, ${constants.total} constants`,
    reach.lines ? `${reach.lines.reached} of ${reach.lines.total} lines reached` : "reach not measured",
    ...(exam ? [`${exam.total} tests (${exam.set_apart} set apart)`] : []),
  ].join(", ");
}
