// Measures the leak check against its targets and exits 1 on a miss. docs/leak-check.md describes the samples.
// Usage: node bench/leak-accuracy.js [--seed N] [--misses]
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { corpusOf, Gate } from "../dist/src/wall/gate.js";
import { verdictOf } from "../dist/src/wall/leak/finding.js";
import { DERIVED, INDEPENDENT } from "./leak-accuracy-pairs.js";
import { excerptsOf, filesOf, gateOf, seededRandom, writeSource } from "./leak-accuracy-samples.js";
import { fetchPackages } from "./support/packages.js";

const EXCERPTS_PER_SIZE = 50;
const SIZES = [
  { lines: [1, 2] },
  { lines: [3, 5] },
  { lines: [6, 10], targeted: true },
  { lines: [11, 30], targeted: true },
];
const TARGETS = { verbatim: 99, renamed: 90 };

const { values: flags } = parseArgs({
  options: { seed: { type: "string", default: "1" }, misses: { type: "boolean" } },
});
const folders = fetchPackages([...INDEPENDENT, ...DERIVED].flat().map(({ spec }) => spec));
const scratch = mkdtempSync(join(tmpdir(), "leak-accuracy-"));
const gates = new Map();
try {
  for (const side of [...INDEPENDENT.flat(), ...DERIVED.map(([original]) => original)]) {
    if (gates.has(side.spec)) continue;
    const root = join(scratch, String(gates.size), "source");
    writeSource(root, filesOf(folders.get(side.spec), [...side.globs, "readme*", "licen*", "package.json"]));
    gates.set(side.spec, await gateOf(root));
  }
  measurePairs();
  measureExcerpts();
  measureReadmes();
  measureDemo();
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

function measurePairs() {
  const verdicts = (pairs) =>
    pairs.map(([original, other]) => {
      const verdict = verdictOnCode(gates.get(original.spec), codeOf(other));
      console.log(`     ${verdict.padEnd(6)} ${original.spec} / ${other.spec}`);
      return verdict;
    });
  const [derived, independent] = [verdicts(DERIVED), verdicts(INDEPENDENT)];
  const count = (all, verdict) => all.filter((one) => one === verdict).length;
  const [flagged, blocked] = [derived.length - count(derived, "clear"), count(derived, "block")];
  const wrong = count(independent, "block");
  report("derived pairs flagged", `${flagged}/${derived.length}`, "all", flagged === derived.length);
  report("derived pairs blocked", `${blocked}/${derived.length}`, "at least 8", blocked >= 8);
  report("independent pairs blocked", `${wrong}/${independent.length}`, "none", wrong === 0);
  report("independent pairs for review", `${count(independent, "review")}/${independent.length}`);
}

function measureExcerpts() {
  const random = seededRandom(Number(flags.seed));
  const sizes = SIZES.map((size) => ({ ...size, verbatim: [], renamed: [] }));
  for (const side of INDEPENDENT.flat()) {
    for (const size of sizes) {
      for (const excerpt of excerptsOf(codeOf(side), size.lines, EXCERPTS_PER_SIZE, random)) {
        for (const form of Object.keys(TARGETS)) {
          const claim = `The unit behaves as follows.\n${excerpt[form]}\nCallers rely on that.`;
          const blocked = blocks(side, claim);
          size[form].push(blocked);
          if (!blocked && size.targeted) showMiss(`${form} ${side.spec}`, excerpt[form]);
        }
      }
    }
  }
  for (const [form, target] of Object.entries(TARGETS)) {
    for (const size of sizes) report(`${form} excerpts blocked, ${size.lines.join("-")} lines`, shareOf(size[form]));
    const long = sizes.flatMap((size) => (size.targeted ? size[form] : []));
    report(
      `${form} excerpts blocked, 6 or more lines`,
      shareOf(long),
      `at least ${target}%`,
      percentOf(long) >= target,
    );
  }
}

function measureReadmes() {
  const results = [...INDEPENDENT, ...INDEPENDENT.map((pair) => pair.toReversed())].flatMap(([original, rival]) => {
    const [{ text }] = filesOf(folders.get(rival.spec), ["readme*"]);
    const paragraphs = text.split(/\n\s*\n/).filter((paragraph) => paragraph.trim() !== "");
    return paragraphs.map((paragraph) => {
      const blocked = blocks(original, paragraph);
      if (blocked) showMiss(`README ${rival.spec}`, problemsOf(original, paragraph)[0].message);
      return blocked;
    });
  });
  report("rival README paragraphs blocked", shareOf(results), "at most 0.5%", percentOf(results) <= 0.5);
}

/** Uses the demo's own index and earned names. */
function measureDemo() {
  const base = join(scratch, "demo");
  const cli = fileURLToPath(new URL("../bin/run.js", import.meta.url));
  execFileSync(process.execPath, [cli, "demo", "--base", base], { stdio: "pipe" });
  const task = join(
    base,
    readdirSync(base).find((name) => name.startsWith("task-")),
  );
  const read = (name) => JSON.parse(readFileSync(join(task, "contaminated", name), "utf8"));
  const earned = read("public-names.json").names.map(({ name }) => name);
  const gate = new Gate(corpusOf(read("source-index.json"), [], []), earned);
  const code = filesOf(join(task, "implementation"), ["**/*.js", "*.md", "*.json", "LICENSE"]);
  const verdict = verdictOnCode(gate, code);
  report("the demo's code", verdict, "not blocked", verdict !== "block");
}

function codeOf({ spec, globs }) {
  return filesOf(folders.get(spec), globs);
}

function verdictOnCode(gate, files) {
  return verdictOf(files.flatMap(({ path, text }) => gate.code(path, text)));
}

function problemsOf({ spec }, claim) {
  return gates.get(spec).problems({ behaviors: [{ claim }] }, "source-reading");
}

function blocks(original, claim) {
  return problemsOf(original, claim).length > 0;
}

function percentOf(results) {
  return (100 * results.filter(Boolean).length) / results.length;
}

function shareOf(results) {
  return `${percentOf(results).toFixed(2)}% (${results.filter(Boolean).length}/${results.length})`;
}

function showMiss(title, text) {
  if (flags.misses) console.log(`--- ${title}\n${text}`);
}

function report(name, figure, target, met = true) {
  const mark = met ? "ok" : "MISS";
  console.log(target ? `${mark.padEnd(4)} ${name}: ${figure} (target: ${target})` : `     ${name}: ${figure}`);
  if (!met) process.exitCode = 1;
}
