import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const CACHE = join(tmpdir(), "cleanroom-bench-packages");

/** The unpacked folder of each pinned package (`name@version`), fetched once. None of its code is run. */
export function fetchPackages(specs) {
  const missing = [...new Set(specs)].filter((spec) => !existsSync(folderOf(spec)));
  if (missing.length > 0) download(missing);
  return new Map(specs.map((spec) => [spec, folderOf(spec)]));
}

function folderOf(spec) {
  return join(CACHE, spec.replace("/", "+"));
}

function download(specs) {
  mkdirSync(CACHE, { recursive: true });
  const staging = mkdtempSync(join(CACHE, "staging-"));
  try {
    const listing = execFileSync("npm", ["pack", "--json", "--ignore-scripts", ...specs], {
      cwd: staging,
      maxBuffer: Number.POSITIVE_INFINITY,
    });
    for (const { id, filename } of JSON.parse(listing)) {
      const unpacked = mkdtempSync(join(staging, "package-"));
      execFileSync("tar", ["-xzf", join(staging, filename), "-C", unpacked, "--strip-components=1"]);
      renameSync(unpacked, folderOf(id));
    }
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

/** The folder of a pinned package as `npm install` (`name@version`) or `pip install` (`name==version`) leaves it. */
export function installPackage(spec, beside = []) {
  const home = join(CACHE, "installed", [spec, ...beside].join(",").replaceAll("/", "+"));
  const isPython = spec.includes("==");
  if (!existsSync(home)) {
    mkdirSync(join(CACHE, "installed"), { recursive: true });
    const staging = mkdtempSync(join(CACHE, "staging-"));
    const [program, ...args] = isPython
      ? ["python3", "-m", "pip", "install", "--quiet", "--no-deps", "--only-binary=:all:", "--target", staging]
      : ["npm", "install", "--silent", "--ignore-scripts", "--no-audit", "--prefix", staging];
    execFileSync(program, [...args, spec, ...beside], { stdio: "pipe" });
    renameSync(staging, home);
  }
  return isPython ? home : join(home, "node_modules", spec.slice(0, spec.lastIndexOf("@")));
}

/** The unpacked source distribution of a pinned Python package (`name==version`), with its tests. */
export function unpackSource(spec) {
  const home = join(CACHE, "sources", spec);
  if (existsSync(home)) return home;
  mkdirSync(join(CACHE, "sources"), { recursive: true });
  const [archives, staging] = [0, 1].map(() => mkdtempSync(join(CACHE, "staging-")));
  const download = ["-m", "pip", "download", "--quiet", "--no-deps", "--no-binary", spec.split("==")[0]];
  execFileSync("python3", [...download, "--dest", archives, spec], { stdio: "pipe" });
  execFileSync("tar", ["-xzf", join(archives, readdirSync(archives)[0]), "-C", staging, "--strip-components=1"]);
  renameSync(staging, home);
  rmSync(archives, { recursive: true });
  return home;
}
