import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";

const MODULES = fileURLToPath(new URL("../../node_modules/", import.meta.url));
/** Keeps one large package from standing for all code, and every file under jscpd's limit of 1 MB. */
const PACKAGE_BYTES = 500_000;

/** Two lists of installed JavaScript files, of `bytes` each. They have no package, scope or file in common. */
export function disjointTrees(bytes) {
  const sides = [0, 1].map(() => ({ files: [], bytes: 0 }));
  const seen = new Set();
  const packages = readdirSync(MODULES, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  for (const name of packages.map((entry) => entry.name).sort()) {
    const side = sides[0].bytes <= sides[1].bytes ? sides[0] : sides[1];
    if (side.bytes > bytes * 0.999) return sides.map(({ files }) => files);
    const limit = Math.min(bytes, side.bytes + PACKAGE_BYTES);
    for (const file of name.startsWith(".") ? [] : scriptsIn(join(MODULES, name))) {
      const data = readFileSync(file);
      const hash = createHash("sha256").update(data).digest("hex");
      if (side.bytes + data.length > limit || seen.has(hash)) continue;
      seen.add(hash);
      side.bytes += data.length;
      side.files.push({ path: relative(MODULES, file), text: data.toString() });
    }
  }
  throw new Error("node_modules holds too little code. Run `npm ci` first.");
}

export function writeCopies(folder, files, copies) {
  for (let copy = 0; copy < copies; copy++) {
    for (const { path, text } of files) {
      const file = join(folder, String(copy), path);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, text);
    }
  }
  return folder;
}

/** Leaves out the folders that `scan` skips, so that both tools read the same files. */
function scriptsIn(folder) {
  const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return entry.name === "node_modules" ? [] : scriptsIn(path);
    return entry.isFile() && /\.[cm]?js$/.test(entry.name) ? [path] : [];
  });
}
