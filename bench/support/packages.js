import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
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
