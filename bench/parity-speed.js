// Times `cleanroom parity` on 1,000 call cases, against a plain loop over the same cases on each side. The command may
// take twice as long, plus 3 s. Flags: --rounds N, --only NAME. Needs a build, npm and pip.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { median, report } from "./support/figures.js";
import { installPackage, unpackSource } from "./support/packages.js";

const BIN = fileURLToPath(new URL("../bin/run.js", import.meta.url));
const CASES = 1000;
const LOOPS = {
  node: `const [folder, , file] = process.argv.slice(1), lib = require(folder);
for (const line of require("fs").readFileSync(file, "utf8").split("\\n")) {
  const { call, args, options } = JSON.parse(line);
  console.log(JSON.stringify(lib[call](...args, options)));
}`,
  python3: `import json, sys
folder, name, file = sys.argv[1:]
sys.path.insert(0, folder)
lib = __import__(name)
for case in map(json.loads, open(file)):
    print(json.dumps(getattr(lib, case["call"])(*case["args"], **case.get("options", {}))))`,
};
const pairs = (n, write) => Array.from({ length: 1 + (n % 20) }, (_, at) => write(`key${at}`, n * at));
const PACKAGES = [
  {
    spec: "ini@4.1.3",
    caseOf: (n) => ({ call: "parse", args: [pairs(n, (key, value) => `${key}=${value}`).join("\n")] }),
  },
  {
    spec: "inflection==0.5.1",
    caseOf: (n) => ({ call: "camelize", args: [pairs(n, (key, value) => key + value).join("_")] }),
  },
  // Here the cases themselves take seconds.
  {
    spec: "sqlparse==0.4.4",
    caseOf: (n) => ({
      call: "format",
      args: [`select ${pairs(n, (key, value) => `${value} as ${key}`).join(", ")} from t where a > ${n}`],
      options: { reindent: true },
    }),
  },
];

const { values } = parseArgs({ options: { rounds: { type: "string", default: "3" }, only: { type: "string" } } });
const chosen = PACKAGES.filter(({ spec }) => spec.startsWith(values.only ?? ""));
const rounds = Number(values.rounds);
if (chosen.length === 0 || !(rounds >= 1)) throw new Error("Give --only a package's name, and --rounds a count.");

for (const { spec, caseOf } of chosen) {
  const work = mkdtempSync(join(tmpdir(), "cleanroom-parity-speed-"));
  try {
    const isPython = spec.includes("==");
    const [source, code, cases] = ["source", "code", "cases.jsonl"].map((name) => join(work, name));
    for (const side of [source, code])
      cpSync(isPython ? unpackSource(spec) : installPackage(spec), side, { recursive: true });
    writeFileSync(cases, Array.from({ length: CASES }, (_, n) => JSON.stringify(caseOf(n))).join("\n"));
    const loop = isPython ? ["python3", "-B", "-c", LOOPS.python3] : [process.execPath, "-e", LOOPS.node];
    const parity = [process.execPath, BIN, "parity", "--json", "--source", source, "--code", code, "--cases", cases];
    const runs = Array.from({ length: rounds }, () => {
      const sides = [source, code].map((side) => timed([...loop, side, spec.split(/[@=]/)[0], cases]));
      const command = timed(parity);
      if (JSON.parse(command.stdout).matched !== CASES) throw new Error(`Not all cases matched: ${command.stdout}`);
      return { command, direct: { wall: sides[0].wall + sides[1].wall, cpu: sides[0].cpu + sides[1].cpu } };
    });
    const middle = (way, clock) => median(runs.map((run) => run[way][clock]));
    const words = (way) => `${middle(way, "wall").toFixed(2)} s (${middle(way, "cpu").toFixed(2)} s of processor time)`;
    console.log(`  ${spec}: directly ${words("direct")}, by the command ${words("command")}`);
    report(`${spec}, median of ${rounds}`, middle("command", "wall"), 2 * middle("direct", "wall") + 3, "s");
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

/** The shell's `times` ends with the user and system time of its children. */
function timed(argv) {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync("sh", ["-c", '"$@" && times >&2', "sh", ...argv], { encoding: "utf8" });
  const wall = (performance.now() - start) / 1000;
  if (status !== 0) throw new Error(`${argv[0]} exits ${status}: ${stdout.slice(0, 2000)}${stderr}`);
  const spent = [...stderr.matchAll(/(\d+)m([\d.]+)s/g)].slice(-2);
  return { stdout, wall, cpu: spent.reduce((sum, [, minutes, seconds]) => sum + 60 * minutes + Number(seconds), 0) };
}
