import { basename, join } from "node:path";
import type { CaseInput } from "../artifacts/cases.js";
import { corpusInputs } from "../parity/corpus.js";
import { type CodeFile, measureReach, unmeasured } from "../parity/reach/measure.js";
import { speedOf } from "../parity/speed.js";
import type { Subject } from "../parity/subject.js";
import { buildIndex } from "../source/build-index.js";
import { UserError } from "../support/errors.js";
import { expandPath } from "../support/paths.js";
import { plural } from "../support/text.js";
import { lineFor } from "./again.js";
import { readTreeCases, type TreeCase } from "./cases.js";
import { type Findings, findingsOf } from "./findings.js";
import { compareNames, constantsOf } from "./names.js";
import { openPair, type Pair, setupsOf } from "./pair.js";
import type { ParityRequest, Report } from "./report.js";
import { inRoom } from "./room.js";
import { folderOf, type Tree } from "./tree.js";

/** Finds out whether one tree is a drop-in for another. Throws a UserError for bad input, and where the original cannot be run. */
export async function compareTrees(request: ParityRequest): Promise<Report> {
  const { onStage = () => {} } = request;
  const setups = setupsOf(folderOf("--source", request.source), folderOf("--code", request.code));
  const written = await readTreeCases(request.casesFile, request.cases ?? []);
  return inRoom(request, async (room) => {
    onStage("Packing and loading both sides");
    const pair = await openPair(room, setups);
    const corpus = await corpusOf(pair, request, written);
    const cases = [...written, ...corpus.cases];
    onStage(`Running ${plural(cases.length, "case")}`);
    const { compared, matching, ...findings } = await findingsOf(pair, [...cases, ...constantsOf(pair)], request);
    onStage("Measuring reach and speed");
    const reach = await reachOf(pair, compared);
    const speed = await speedOn(pair, matching);
    const { surface } = pair.candidate;
    const found = {
      ...findings,
      ...compareNames(pair),
      reach,
      exam: null,
      speed,
      not_loaded: "not_loaded" in surface ? surface.not_loaded : null,
      notes: [...pair.notes, ...corpus.notes, ...notesOn(findings, request)],
      command: lineFor(request),
      original: titleOf(pair.original),
      candidate: titleOf(pair.candidate),
    };
    return { verdict: verdictOf(found), ...found };
  });
}

/** Each kind of evidence that was given must have shown something. With none, the names alone are compared. */
function verdictOf(found: Omit<Report, "verdict">): Report["verdict"] {
  const { total, dropped, mismatches, missing, surface, exam, not_loaded } = found;
  if (not_loaded || mismatches.length + missing.length > 0 || (exam && exam.passed < exam.total)) return "different";
  const isIdle = total === 0 && (dropped.length > 0 || (!exam && surface === 0));
  return isIdle || exam?.total === 0 ? "nothing-compared" : "same";
}

async function corpusOf({ original, isSameLanguage }: Pair, request: ParityRequest, written: TreeCase[]) {
  if (request.corpus === undefined) return { cases: [], notes: [] };
  request.onStage?.("Finding out how the corpus goes in");
  const folder = expandPath(request.corpus);
  const examples = written.map(({ input }) => input);
  const { inputs, skipped, obstacle } = await original.withSubject((subject) =>
    corpusInputs(subject, { folder, surface: original.surface, examples, withScripts: isSameLanguage }),
  );
  if (obstacle) {
    const remedy = 'Such a case passes the text of a file: --case \'{"call": "parse", "args": ["a=1"]}\'.';
    throw new UserError("BAD_CORPUS", obstacle, { remedy });
  }
  const notes = skipped
    .slice(0, 1)
    .map(({ file, reason }) => `Left out: ${plural(skipped.length, "corpus file")}, such as ${file}. ${reason}`);
  return {
    cases: inputs.map(({ file, input }): TreeCase => ({ origin: { from: "corpus", name: file }, input })),
    notes,
  };
}

async function reachOf({ original }: Pair, inputs: CaseInput[]): Promise<Report["reach"]> {
  const { explained: _, ...reach } =
    inputs.length === 0
      ? unmeasured("No case was compared.")
      : await original.withSubject(async (subject) =>
          measureReach(forInputs(subject, inputs), inputs, await codeFilesIn(original.loadedFrom)),
        );
  return reach;
}

async function codeFilesIn(root: string): Promise<CodeFile[]> {
  const { files } = await buildIndex([root]);
  return files.filter(({ category }) => category === "code").map(({ path }) => ({ path, host: join(root, path) }));
}

/** A library's lines are counted otherwise than a program's. */
function forInputs(subject: Subject, inputs: CaseInput[]): Subject {
  return inputs.some((input) => "argv" in input) ? subject : { ...subject, command: undefined };
}

async function speedOn({ original, candidate }: Pair, inputs: CaseInput[]): Promise<Report["speed"]> {
  if (inputs.length === 0) return null;
  return original.withSubject((first) => candidate.withSubject((second) => speedOf(first, second, inputs)));
}

function notesOn({ reworded }: Pick<Findings, "reworded">, { unsafeNoSandbox }: ParityRequest): string[] {
  return [
    ...(reworded > 0 ? [`Errors are worded otherwise in ${plural(reworded, "case")}. --messages counts that.`] : []),
    ...(unsafeNoSandbox ? ["Both sides ran without a sandbox, so the new code could reach the original."] : []),
  ];
}

function titleOf({ setup, surface }: Tree): Report["original"] {
  return { name: "name" in surface ? surface.name : basename(setup.root), language: setup.language };
}
