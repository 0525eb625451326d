// Runs every benchmark, or one with its flags: npm run bench [-- NAME [FLAGS]]. Exits 1 if any misses a target.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const BENCHMARKS = [
  { name: "long-tests" },
  { name: "hook-speed" },
  { name: "scoring-speed" },
  { name: "parity-speed" },
  { name: "parity-self" },
  { name: "journal-speed" },
  { name: "controller-speed" },
  { name: "lanes" },
  { name: "index-speed" },
  { name: "scan-speed" },
  { name: "leak-accuracy" },
  { name: "installed-copies" },
  { name: "leak-pieces" },
  { name: "agent-wall", needs: "unshare" },
  { name: "real-runs" },
  { name: "estimates" },
  { name: "preparing", needs: "apt-get" },
  { name: "planted" },
  { name: "crash" },
  { name: "crash", flags: ["--lanes"] },
  { name: "crash", flags: ["--full-disk"], under: ["unshare", "-Urm"], needs: "unshare" },
  { name: "llama", needs: "llama-server" },
];

const [wanted, ...given] = process.argv.slice(2);
const names = [...new Set(BENCHMARKS.map(({ name }) => name))];
if (wanted && !names.includes(wanted)) {
  console.error(`There is no benchmark "${wanted}". They are: ${names.join(", ")}.`);
  process.exit(2);
}

const results = BENCHMARKS.filter(({ name }) => !wanted || name === wanted).map(
  ({ name, flags = [], under = [], needs }) => {
    const title = [name, ...flags].join(" ");
    if (needs && spawnSync(needs, ["--version"]).error) return `skipped  ${title}: ${needs} is not on PATH`;
    console.log(`\n== ${title}`);
    const [program, ...args] = [
      ...under,
      process.execPath,
      fileURLToPath(new URL(`${name}.js`, import.meta.url)),
      ...flags,
      ...given,
    ];
    const met = spawnSync(program, args, { stdio: "inherit" }).status === 0;
    if (!met) process.exitCode = 1;
    return `${met ? "met    " : "MISSED "}  ${title}`;
  },
);
console.log(`\n${results.join("\n")}`);
