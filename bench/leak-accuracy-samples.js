import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import ts from "typescript";
import { buildIndex } from "../dist/src/source/build-index.js";
import { corpusOf, Gate } from "../dist/src/wall/gate.js";
import { NameJudge } from "../dist/src/wall/public-names.js";

const GOAL = { public_names: [], compatibility_policy: { allowed_exactness: ["public API names"] } };

export function filesOf(folder, globs) {
  const patterns = globs.map((glob) =>
    glob.replaceAll(".", "\\.").replace(/\*\*\/|\*/g, (star) => (star === "*" ? "[^/]*" : "(.*/)?")),
  );
  const wanted = new RegExp(`^(${patterns.join("|")})$`, "i");
  const paths = readdirSync(folder, { recursive: true }).filter((path) => wanted.test(path));
  if (paths.length === 0) throw new Error(`Nothing in ${folder} matches ${globs.join(" ")}.`);
  return paths.sort().map((path) => ({ path, text: readFileSync(join(folder, path), "utf8") }));
}

/** `dist` is renamed, so that the listed files are indexed whichever build the manifest names. */
export function writeSource(root, files) {
  for (const { path, text } of files) {
    const target = join(root, path.replace(/^dist\//, "lib/"));
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, path === "package.json" ? text.replaceAll("dist/", "lib/") : text);
  }
}

/** Public: each package name, export and declared name that the judge finds exported or documented. */
export async function gateOf(root) {
  const index = await buildIndex([root]);
  const judge = new NameJudge(index, GOAL, []);
  const claimed = [...index.package_names, ...index.files.flatMap((file) => [...file.exports, ...file.declarations])];
  const earned = claimed.filter((name) => ["exported", "documented"].includes(judge.standingOf(name)));
  return new Gate(corpusOf(index, [], []), earned);
}

/** Runs of non-blank lines. Every start is as likely as any other, and no excerpt is left out for what it holds. */
export function excerptsOf(files, [least, most], count, random) {
  const versions = files.map(({ text }) => ({ verbatim: text.split("\n"), renamed: renamed(text).split("\n") }));
  const nonBlank = versions.map(({ verbatim }) => [...verbatim.keys()].filter((at) => verbatim[at].trim() !== ""));
  return Array.from({ length: count }, () => {
    const length = least + Math.floor(random() * (most - least + 1));
    const starts = nonBlank.map((lines) => Math.max(0, lines.length - length + 1));
    let start = Math.floor(random() * starts.reduce((sum, more) => sum + more));
    let file = 0;
    while (start >= starts[file]) start -= starts[file++];
    const cut = (lines) => nonBlank[file].slice(start, start + length).map((at) => lines[at]);
    return { verbatim: cut(versions[file].verbatim).join("\n"), renamed: cut(versions[file].renamed).join("\n") };
  });
}

export function seededRandom(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** Changes every identifier, also properties and built-ins. Comments and literals stay. */
function renamed(text) {
  const names = new Map();
  let [result, done] = ["", 0];
  const file = ts.createSourceFile("file.js", text, ts.ScriptTarget.Latest);
  const visit = (node) => {
    if (!ts.isIdentifier(node) && !ts.isPrivateIdentifier(node)) return ts.forEachChild(node, visit);
    if (node.text === "undefined") return;
    if (!names.has(node.text)) names.set(node.text, `q${names.size.toString(36)}`);
    result += text.slice(done, node.getStart(file)) + (ts.isIdentifier(node) ? "" : "#") + names.get(node.text);
    done = node.end;
  };
  visit(file);
  return result + text.slice(done);
}
