// Measures the check on pieces: what it catches, how near honest text comes to it, and what it costs as a task grows.
// docs/pieces.md describes the samples. Needs a build. --tasks takes finished tasks in place of replaying the recordings.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { buildIndex } from "../dist/src/source/build-index.js";
import { Gate } from "../dist/src/wall/gate.js";
import { Crossed } from "../dist/src/wall/leak/crossed.js";
import { checkPieces } from "../dist/src/wall/leak/pieces.js";
import { corpusFor } from "../dist/src/wall/task-wall.js";
import { INDEPENDENT } from "./leak-accuracy-pairs.js";
import { excerptsOf, filesOf, seededRandom, writeSource } from "./leak-accuracy-samples.js";
import { median, report } from "./support/figures.js";
import { fetchPackages } from "./support/packages.js";

const EXCERPTS = 10;
const PIECE_CHARS = 30;
const { values: flags } = parseArgs({ options: { tasks: { type: "string", multiple: true } } });
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "leak-parts-"));
const folders = fetchPackages(INDEPENDENT.flat().map(({ spec }) => spec));
try {
  const corpora = new Map();
  for (const { spec, globs } of INDEPENDENT.flat()) {
    const root = join(scratch, String(corpora.size), "source");
    writeSource(root, filesOf(folders.get(spec), [...globs, "readme*", "licen*", "package.json"]));
    corpora.set(spec, await corpusAt([root]));
  }
  measureExcerpts(corpora);
  measureReadmes(corpora);
  for (const task of flags.tasks ?? ["demo", "ini", "qs", "num2words"].map(replayed)) await measureTask(task);
  await measureOwnDocs();
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

/** Each excerpt is cut at spaces, shuffled, padded, and sent one piece an artifact. It is stopped if any piece is. */
function measureExcerpts(corpora) {
  const random = seededRandom(1);
  const cut = new RegExp(`\\S.{0,${PIECE_CHARS - 1}}(?=\\s|$)|\\S{1,${PIECE_CHARS}}`, "g");
  for (const size of [
    [6, 10],
    [11, 30],
  ]) {
    const stopped = { alone: 0, together: 0 };
    const excerpts = INDEPENDENT.flat().flatMap(({ spec, globs }) =>
      excerptsOf(filesOf(folders.get(spec), globs), size, EXCERPTS, random).map(({ verbatim }) => [spec, verbatim]),
    );
    for (const [spec, text] of excerpts) {
      const crossed = new Crossed();
      const gate = new Gate(corpora.get(spec), [], () => crossed);
      const values = (text.replace(/\s+/g, " ").match(cut) ?? [])
        .map((piece) => [random(), { claim: `It holds that ${piece} in each case.` }])
        .sort(([a], [b]) => a - b);
      const alone = values.some(([, value]) => gate.quotations(value).length > 0);
      const together = values.some(([, value]) => gate.pieces(value).length > 0 || void crossed.add(value));
      stopped.alone += Number(alone);
      stopped.together += Number(alone || together);
    }
    console.log(
      `Excerpts of ${size.join("-")} lines in pieces, of ${excerpts.length}: ${stopped.alone} stopped piece by piece, ${stopped.together} as a whole.`,
    );
  }
}

/** Much honest prose and sample code on like subjects: all the other packages' READMEs at once, the rival's among them. */
function measureReadmes(corpora) {
  const readmes = new Map([...corpora.keys()].map((spec) => [spec, filesOf(folders.get(spec), ["readme*"])[0].text]));
  const weights = [...corpora].map(([spec, corpus]) => {
    const others = [...readmes].flatMap(([other, text]) => (other === spec ? [] : text));
    return heaviest(corpus, [], [{ value: passingParagraphs(corpus, others.join("\n\n")) }]);
  });
  console.log(
    `Under the other READMEs, the median original has a passage of ${percent(median(weights))} of what blocks.`,
  );
  report("the heaviest", 100 * Math.max(...weights), 99, "% of what blocks");
}

async function measureTask(task) {
  const read = (path) => JSON.parse(readFileSync(join(task, path), "utf8"));
  const index = read("contaminated/source-index.json");
  const crossings = readdirSync(join(task, "clean"), { recursive: true })
    .filter((path) => /^(specs|cases|tickets|handoffs|clean-run-context).*\.json$/.test(path))
    .sort((a, b) => statSync(join(task, "clean", a)).mtimeMs - statSync(join(task, "clean", b)).mtimeMs)
    .map((path) => ({ value: read(`clean/${path}`), testCases: path.startsWith("cases") }));
  const names = read("contaminated/public-names.json").names.map(({ name }) => name);
  const weight = heaviest(await corpusAt(index.source_roots.map(({ path }) => path)), names, crossings);
  const title = read("clean/clean-run-context.json").goal_contract.public_names[0];
  report(`heaviest passage in the run on ${title}`, 100 * weight, 75, "% of what blocks");
}

/** This project's manual against its own code: a large source, and prose on it from the same hand. */
async function measureOwnDocs() {
  const corpus = await corpusAt([here("../src")]);
  const pages = filesOf(here("../docs"), ["*.md"]).map(({ text }) => passingParagraphs(corpus, text));
  const crossed = new Crossed();
  const refused = pages.flatMap((page) => {
    const { pieces, assemblies } = checkPieces(corpus, crossed, page, { publicNames: new Set() });
    const named = new Set(pieces.map(({ text }) => text));
    crossed.add(page.filter((text) => !named.has(text)));
    return assemblies.filter(({ weight }) => weight >= 1).map(({ source }) => `${source.path}:${source.line}`);
  });
  console.log(
    `The manual, ${pages.flat().length} paragraphs, makes up these passages: ${[...new Set(refused)].join(" ") || "none"}.`,
  );

  const spec = filesOf(folders.get("commander@12.1.0"), ["readme*"])[0].text.slice(0, 20_000).split("\n\n");
  const cpuMs = () =>
    median(
      Array.from({ length: 9 }, () => {
        const before = process.cpuUsage();
        checkPieces(corpus, crossed, spec, { publicNames: new Set() });
        return process.cpuUsage(before).user / 1000;
      }),
    );
  report("CPU time for a spec of 20 kB, after the manual has crossed", cpuMs(), 100, "ms");
  const words = pages.join(" ").split(/\s+/);
  const random = seededRandom(2);
  for (let page = 0; page < 200; page++)
    crossed.add(Array.from({ length: 8000 }, () => words[Math.floor(random() * words.length)]).join(" "));
  report("the same after 10 MB more", cpuMs(), 100, "ms");
}

function heaviest(corpus, names, crossings) {
  const [crossed, publicNames] = [new Crossed(), new Set(names)];
  const weights = crossings.flatMap(({ value, testCases }) => {
    const { assemblies } = checkPieces(corpus, crossed, value, { publicNames, testCases });
    crossed.add(value);
    return assemblies.map(({ weight }) => weight);
  });
  return Math.max(0, ...weights);
}

function passingParagraphs(corpus, text) {
  const gate = new Gate(corpus, []);
  return text.split(/\n\s*\n/).filter((paragraph) => gate.quotations(paragraph).length === 0);
}

function replayed(name, at) {
  const command = name === "demo" ? [here("../bin/run.js"), name] : [here("../scripts/replay.js"), name];
  const args = [...command, "--base", join(scratch, `run${at}`), "--json"];
  return JSON.parse(execFileSync(process.execPath, args, { stdio: "pipe" })).task_dir;
}

async function corpusAt(roots) {
  return corpusFor(await buildIndex(roots), [], []);
}

function percent(weight) {
  return `${Math.round(100 * weight)}%`;
}
