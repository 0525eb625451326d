// Copies every code file of installed packages under another name, and counts those that are blocked. Then scans rival
// packages, whole, against each other. Needs a build, npm and pip.
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, extname, join } from "node:path";
import { buildIndex } from "../dist/src/source/build-index.js";
import { exportedNames } from "../dist/src/wall/exported/exported.js";
import { corpusOf, Gate, isBlocking } from "../dist/src/wall/gate.js";
import { scan } from "../dist/src/wall/scan.js";
import { report } from "./support/figures.js";
import { installPackage } from "./support/packages.js";

const PACKAGES = `
yaml@2.8.1 minimatch@9.0.5 zod@3.23.8 lru-cache@10.4.3 uuid@9.0.1 path-to-regexp@6.3.0 js-yaml@4.1.0 marked@12.0.2
immer@10.1.1 entities@4.5.0 diff@5.2.0 superstruct@2.0.2 qs@6.13.0
click==8.1.7 packaging==24.1 idna==3.10 tomli==2.0.1 attrs==24.2.0 python-dateutil==2.9.0.post0 more-itertools==10.5.0
`
  .trim()
  .split(/\s+/);

/** They do the same job, and neither says that it derives from the other. Model-labelled. */
const RIVALS = [
  ["yaml@2.8.1", "js-yaml@4.1.0"],
  ["minimatch@9.0.5", "picomatch@4.0.2"],
  ["zod@3.23.8", "superstruct@2.0.2"],
  ["lru-cache@10.4.3", "quick-lru@6.1.2"],
  ["uuid@9.0.1", "nanoid@5.0.7"],
  ["qs@6.13.0", "query-string@9.1.0"],
  ["entities@4.5.0", "html-entities@2.5.2"],
  ["js-ini@1.6.0", "compare-versions@6.1.1"],
  ["click==8.1.7", "docopt-ng==0.9.0"],
  ["tomli==2.0.1", "toml==0.10.2"],
  ["more-itertools==10.5.0", "funcy==2.0"],
];
/** Pairs that do share a passage, which is rightly found: the files that hold it, on either side. */
const SHARED = [
  // 33 words on extended globs.
  /\/(minimatch|picomatch)\/README\.md$/,
  // The HTML standard's table of replaced code points, and a sponsor's 47 words.
  /entities\/(readme\.md|.*(numeric-unicode-map|decode_codepoint)\.[jt]s(\.map!.*)?)$/i,
];
const CODE = /\.([cm]?[jt]sx?|flow|pyi?)$/;
const LEAST_LINES = 30;

const work = mkdtempSync(join(tmpdir(), "cleanroom-installed-copies-"));
try {
  const totals = { files: 0, scan: 0, gate: 0 };
  for (const spec of PACKAGES) {
    const { files, missed } = await measureCopies(spec);
    console.log(`  ${spec}: ${files} files`);
    totals.files += files;
    for (const check of ["scan", "gate"]) {
      totals[check] += missed[check].length;
      for (const path of missed[check]) console.log(`    passed the ${check}: ${path}`);
    }
  }
  console.log(`${totals.files} code files of ${LEAST_LINES} lines or more, in ${PACKAGES.length} packages.`);
  report("copies that a scan lets pass", totals.scan, 0, "files");
  report("copies that a task's gate lets pass", totals.gate, 0, "files");

  const scans = RIVALS.flatMap((pair) => [pair, pair.toReversed()]);
  let [blocked, sharing] = [0, 0];
  for (const [source, code] of scans) {
    const all = (await scanOf(installPackage(source), installPackage(code))).filter(isBlocking);
    const blocks = all.filter(({ file }) => !SHARED.some((known) => known.test(file)));
    if (blocks.length > 0) blocked++;
    else if (all.length > 0) sharing++;
    for (const { kind, length, file, line, source: theirs } of blocks.slice(0, 3))
      console.log(`    ${kind} ${length}: ${file}:${line} against ${theirs?.file}:${theirs?.line}`);
  }
  console.log(`${scans.length} scans of rivals, of which ${sharing} block on a passage that the two do share.`);
  report("rivals blocked on anything else", blocked, 0, "scans");
} finally {
  rmSync(work, { recursive: true, force: true });
}

async function measureCopies(spec) {
  const root = installPackage(spec);
  const paths = readdirSync(root, { recursive: true }).filter((path) => isLongCode(join(root, path)));
  if (paths.length === 0) throw new Error(`${spec} has no code to copy.`);
  const folder = join(work, spec);
  mkdirSync(folder);
  const copies = paths.map((path, at) => ({ path, name: `part${at}${extname(path)}` }));
  for (const { path, name } of copies) copyFileSync(join(root, path), join(folder, name));

  const scanned = new Set(
    (await scanOf(root, folder)).filter(isBlocking).map(({ file }) => basename(file.split("!/")[0])),
  );
  const index = await buildIndex([root]);
  // As many names are exempt as a task could ever earn by export, which makes blocking hardest.
  const names = [...(await exportedNames(index)), ...index.files.flatMap((file) => file.exports)];
  const gate = new Gate(corpusOf(index, [], []), names);
  const gated = (name) => gate.code(name, readFileSync(join(folder, name), "utf8")).some(isBlocking);
  const passing = (blocks) => copies.filter(({ name }) => !blocks(name)).map(({ path }) => path);
  return { files: copies.length, missed: { scan: passing((name) => scanned.has(name)), gate: passing(gated) } };
}

function isLongCode(file) {
  if (!statSync(file).isFile()) return false;
  const text = readFileSync(file, "utf8");
  return (CODE.test(file) || text.startsWith("#!")) && text.replace(/\n$/, "").split("\n").length >= LEAST_LINES;
}

async function scanOf(source, code) {
  const request = { source: [source], checked: { code }, references: [], publicNames: [], deniedTerms: [] };
  return (await scan(request)).findings;
}
