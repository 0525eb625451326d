// The mutants that Stryker and mutmut make of a rebuild. Each is one edit of one file: { path, line, removed, added }.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Random } from "../dist/src/parity/random.js";
import { categoryOf } from "../dist/src/source/files.js";
import { installPackage } from "./support/packages.js";

const STRYKER = "@stryker-mutator/instrumenter@9.6.1";
const MUTMUT = ["mutmut==3.3.1", "libcst==1.7.0", "pyyaml==6.0.2", "click==8.1.8", "setproctitle==1.3.6"];
const TOOLING = /(^|\/)(setup\.py|conftest\.py|[\w.-]+\.config\.[cm]?js)$|^(examples?|scripts|tools|bench)\//;

/** Its arguments are a seed, a count and files. It prints how many mutants there are, and a sample as whole files. */
const RUN_MUTMUT = `
import json, random, sys
from mutmut.file_mutation import create_mutations

seed, count, *paths = sys.argv[1:]
found = []
for path in paths:
    with open(path, encoding="utf-8", newline="") as file:
        module, mutations = create_mutations(file.read())
    found += [(path, module, mutation) for mutation in mutations]
sample = [
    [path, module.deep_replace(mutation.original_node, mutation.mutated_node).code]
    for path, module, mutation in random.Random(seed).sample(found, min(int(count), len(found)))
]
print(json.dumps({"possible": len(found), "sample": sample}))
`;

/** A seeded sample of the mutants of the code in `root`, whose tests and tooling are left alone. */
export async function sampleMutants(root, paths, { seed, count }) {
  const code = paths.filter((path) => categoryOf(path) !== "test" && !TOOLING.test(path)).sort();
  const [python, javascript] = [/\.py$/, /\.[cm]?js$/].map((ending) => code.filter((path) => ending.test(path)));
  const read = (path) => readFileSync(join(root, path), "utf8");
  const { tool, possible, sample } =
    python.length > javascript.length
      ? byMutmut(root, python, seed, count)
      : await byStryker(read, javascript, seed, count);
  return {
    tool,
    possible,
    paths: [...python, ...javascript],
    mutants: sample.map(([path, after]) => editOf(path, read(path), after)),
  };
}

function byMutmut(root, paths, seed, count) {
  const env = { ...process.env, PYTHONPATH: MUTMUT.map((spec) => installPackage(spec)).join(":"), PYTHONHASHSEED: "0" };
  // -P keeps the rebuild itself from being imported here, outside the sandbox.
  const args = ["-P", "-c", RUN_MUTMUT, seed, String(count), ...paths];
  return { tool: MUTMUT[0], ...JSON.parse(execFileSync("python3", args, { cwd: root, env, maxBuffer: 1 << 28 })) };
}

async function byStryker(read, paths, seed, count) {
  const { Instrumenter } = await import(pathToFileURL(join(installPackage(STRYKER), "dist/src/index.js")));
  const silent = { debug() {}, info() {}, isDebugEnabled: () => false };
  const files = paths.map((name) => ({ name, content: read(name), mutate: true }));
  const options = { plugins: null, excludedMutations: [], ignorers: [] };
  const { mutants } = await new Instrumenter(silent).instrument(files, options);
  const random = new Random(seed);
  const sample = mutants
    .map((mutant) => ({ ...mutant, rank: random.below(2 ** 30) }))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, count)
    .map(({ fileName, location, replacement, mutatorName }) => {
      const text = read(fileName);
      const lines = text.split(/(?<=\n)/);
      const offsetOf = ({ line, column }) => lines.slice(0, line).join("").length + column;
      // Stryker replaces a node of the syntax tree, so `a ?? b && c` must not come of it.
      const isLoose = mutatorName === "LogicalOperator" || (mutatorName === "BooleanLiteral" && /\s/.test(replacement));
      const placed = isLoose ? `(${replacement})` : replacement;
      return [fileName, text.slice(0, offsetOf(location.start)) + placed + text.slice(offsetOf(location.end))];
    });
  return { tool: STRYKER, possible: mutants.length, sample };
}

/** The whole lines that differ. */
function editOf(path, before, after) {
  const [old, fresh] = [before, after].map((text) => text.split(/(?<=\n)/));
  let [head, tail] = [0, 0];
  const shorter = Math.min(old.length, fresh.length);
  while (head < shorter && old[head] === fresh[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++;
  const [removed, added] = [old, fresh].map((lines) => lines.slice(head, lines.length - tail));
  return { path, line: head + 1, removed, added };
}

/** `text` with these edits of it, which do not overlap. */
export function withEdits(text, edits) {
  const lines = text.split(/(?<=\n)/);
  for (const { line, removed, added } of edits.toSorted((a, b) => b.line - a.line))
    lines.splice(line - 1, removed.length, ...added);
  return lines.join("");
}

export function diffOf({ path, line, removed, added }) {
  const marked = (sign, lines) => lines.slice(0, 6).map((text) => `  ${sign} ${text.trim().slice(0, 200)}`);
  return [`${path}:${line}`, ...marked("-", removed), ...marked("+", added)];
}
