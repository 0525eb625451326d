// Indexes 100 MB of real code, or 10 MB with --quick: this package's node_modules, and the Python standard library
// and the system's C headers where they are installed. Only code files are taken, each once.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { buildIndex } from "../dist/src/source/build-index.js";

const FULL_BYTES = 100e6;
const TARGET = { megabytesPerSecond: 2, memoryMegabytes: 1000 };
const CODE = /\.([cm]?[jt]s|py|h|hpp)$/;

const folder = mkdtempSync(join(tmpdir(), "cleanroom-index-speed-"));
try {
  const files = realCode();
  const sample = process.argv.includes("--quick") ? tenthOf(files) : files;
  for (const { host, path } of sample) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), readFileSync(host));
  }
  process.exitCode = (await measure(sample)) ? 0 : 1;
} finally {
  rmSync(folder, { recursive: true, force: true });
}

async function measure(sample) {
  const [start, cpuBefore] = [performance.now(), process.cpuUsage()];
  const index = await buildIndex([folder]);
  const seconds = (performance.now() - start) / 1000;
  const { user, system } = process.cpuUsage(cpuBefore);
  const memory = (process.resourceUsage().maxRSS * 1024) / 1e6;

  const total = megabytes(sample);
  const parsed = new Set(index.files.filter(({ scanner }) => scanner === "tree-sitter").map(({ path }) => path));
  for (const { path, declarations } of index.guarded_files) if (declarations.length > 0) parsed.add(path);
  for (const origin of new Set(sample.map((file) => file.origin))) {
    const own = sample.filter((file) => file.origin === origin);
    const share = megabytes(own.filter(({ path }) => parsed.has(path)));
    console.log(`${origin}: ${own.length} files, ${megabytes(own).toFixed(1)} MB, ${share.toFixed(1)} MB parsed`);
  }
  const speed = total / seconds;
  console.log(`${total.toFixed(1)} MB in ${seconds.toFixed(1)} s, with ${((user + system) / 1e6).toFixed(1)} s of CPU`);
  console.log(`Speed: ${speed.toFixed(2)} MB/s (target: ${TARGET.megabytesPerSecond} or more)`);
  console.log(`Peak memory: ${memory.toFixed(0)} MB (target: under ${TARGET.memoryMegabytes})`);
  return speed >= TARGET.megabytesPerSecond && memory < TARGET.memoryMegabytes;
}

function realCode() {
  const stdlib = spawnSync("python3", ["-c", "import sysconfig; print(sysconfig.get_path('stdlib'))"]).stdout;
  const origins = [
    ["python", stdlib?.toString().trim() ?? "", 15e6],
    ["headers", "/usr/include", 25e6],
    ["packages", fileURLToPath(new URL("../node_modules/", import.meta.url)), FULL_BYTES],
  ];
  const files = new Map();
  let total = 0;
  for (const [origin, top, most] of origins.filter(([, top]) => existsSync(top))) {
    const end = Math.min(FULL_BYTES, total + most);
    for (const host of codeIn(top)) {
      if (total >= end) break;
      const data = readFileSync(host);
      const hash = createHash("sha256").update(data).digest("hex");
      if (files.has(hash)) continue;
      // An index does not enter these folders, and every byte that is counted must be read.
      const path = join(origin, relative(top, host).replace(/\b(node_modules|venv)\//g, "$1_/"));
      files.set(hash, { origin, host, path, bytes: data.length });
      total += data.length;
    }
  }
  if (total < FULL_BYTES)
    throw new Error(`Only ${Math.round(total / 1e6)} MB of code is installed. Run \`npm ci\` first.`);
  return [...files.values()];
}

/** Files over the index's limit of 5 MB are left out. */
function* codeIn(top) {
  for (const entry of readdirSync(top, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(top, entry.name);
    if (entry.isDirectory()) yield* codeIn(path);
    else if (entry.isFile() && CODE.test(entry.name) && statSync(path).size <= 5e6) yield path;
  }
}

/** Every tenth file, leaving out any that would outweigh the rest. */
function tenthOf(files) {
  return files.filter(({ bytes }, at) => at % 10 === 0 && bytes < 1e6);
}

function megabytes(files) {
  return files.reduce((sum, { bytes }) => sum + bytes, 0) / 1e6;
}
