// Measures `cleanroom scan` against jscpd, its growth with size, and one check at the wall. Needs a build and GNU time.
// --quick runs each tool once and leaves out the 100 MB scan.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildIndex } from "../dist/src/source/build-index.js";
import { corpusOf, Gate } from "../dist/src/wall/gate.js";
import { disjointTrees, writeCopies } from "./support/code-trees.js";
import { median, report } from "./support/figures.js";

const JSCPD = "jscpd@5.4.3";
const quick = process.argv.includes("--quick");
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const work = mkdtempSync(join(tmpdir(), "cleanroom-scan-speed-"));

try {
  const [source, code] = disjointTrees(5e6);
  const trees = (copies) => [
    writeCopies(join(work, `x${copies}`, "source"), source, copies),
    writeCopies(join(work, `x${copies}`, "code"), code, copies),
  ];
  const small = trees(1);
  const jscpd = [installJscpd(), ...small, "--no-gitignore", "--reporters", "json", "--output", join(work, "report")];
  const rounds = Array.from({ length: quick ? 1 : 9 }, () => [measure(scanOf(small)), measure(jscpd)]);
  const [ours, theirs] = [0, 1].map((tool) => (key) => median(rounds.map((round) => round[tool][key])));
  console.log(
    `10 MB: ${source.length} source files and ${code.length} checked files. Medians of ${rounds.length} alternating runs. The target is ${JSCPD}.`,
  );
  report("time", ours("seconds"), theirs("seconds"), "s");
  console.log(`         CPU time: ${ours("cpu").toFixed(2)} s, against ${theirs("cpu").toFixed(2)}`);
  report("peak memory", ours("megabytes"), theirs("megabytes"), "MB");

  if (!quick) {
    const large = measure(scanOf(trees(10)));
    console.log(`100 MB, as ten copies of each tree: ${large.seconds} s, ${large.megabytes.toFixed(0)} MB.`);
    report("time over that of 10 MB", large.seconds / ours("seconds"), 12, "times");
    report("CPU time over that of 10 MB", large.cpu / ours("cpu"), 12, "times");
  }
  await measureGate(small);
} finally {
  rmSync(work, { recursive: true, force: true });
}

async function measureGate(roots) {
  const gate = new Gate(corpusOf(await buildIndex(roots), [], []), []);
  const prose = readFileSync(here("../node_modules/execa/readme.md"), "utf8").slice(0, 20_000);
  const output = readFileSync(here("../node_modules/zod/v3/types.js"), "utf8").slice(0, 20_000);
  const checks = {
    "a spec of 20 kB": () => gate.problems({ claims: prose.split("\n\n").map((text) => ({ text })) }, "source-reading"),
    "a tool result of 20 kB": () => gate.outputLeaks(output, () => ""),
  };
  console.log("One check against a loaded source of 10 MB, the median of 9.");
  for (const [name, check] of Object.entries(checks)) {
    check();
    const before = process.cpuUsage();
    const times = Array.from({ length: 9 }, () => {
      const start = performance.now();
      check();
      return performance.now() - start;
    });
    const { user, system } = process.cpuUsage(before);
    report(name, median(times), 50, "ms");
    report(`${name}, mean CPU time`, (user + system) / 1000 / times.length, 50, "ms");
  }
}

function scanOf([source, code]) {
  return [here("../bin/run.js"), "scan", "--source", source, "--code", code, "--json"];
}

function installJscpd() {
  const cache = join(tmpdir(), `cleanroom-bench-${JSCPD}`);
  const entry = join(cache, "node_modules/jscpd/run-jscpd.js");
  if (!existsSync(entry)) execFileSync("npm", ["install", "--prefix", cache, "--ignore-scripts", JSCPD]);
  return entry;
}

function measure(args) {
  const command = ["-f", "%e %U %S %M", process.execPath, ...args];
  const { status, stderr, error } = spawnSync("time", command, { stdio: ["ignore", "ignore", "pipe"], cwd: work });
  // Packages bundle each other's code, so a scan may rightly block.
  if (status !== 0 && status !== 4) throw new Error(`GNU time could not run ${args[0]}: ${error ?? stderr}`);
  const [seconds, user, system, kilobytes] = String(stderr).trim().split("\n").at(-1).split(" ").map(Number);
  return { seconds, cpu: user + system, megabytes: kilobytes / 1024 };
}
