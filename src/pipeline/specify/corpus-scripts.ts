import { extname } from "node:path";
import type { CaseInput, CorpusScript } from "../../artifacts/cases.js";
import { type Problem, problemIf } from "../../artifacts/problems.js";
import { scriptObstacle } from "../../checks/case-kinds.js";
import type { Snapshot } from "../../engine/snapshot.js";
import { type CorpusFile, readCorpus } from "../../parity/corpus-files.js";
import { contentOf, nameOf } from "../../parity/corpus-ways.js";
import { onHost } from "../../source/withheld.js";
import { REFS } from "../../task/layout.js";

const WHOLE = { cases: 1000, bytes: 20_000_000 };
/** For each unit. Every scoring runs them all. */
const ROOM = { cases: 60, bytes: 2_000_000 };
const FILES_TRIED = 4;

export function corpusFolder(view: Snapshot): string | undefined {
  const { corpus } = view.config.original;
  const sources = view.read(REFS.index).source_roots.map(({ path }) => path);
  return corpus && onHost([corpus], sources)[0];
}

/** Tells the case writer which kinds of file there are, and no more of them. */
export function corpusForWriter(view: Snapshot): string[] {
  const kinds = scriptableFiles(view).map(extensionOf);
  const counts = [...new Set(kinds)].map((kind) => `${kinds.filter((other) => other === kind).length} "${kind}"`);
  if (counts.length === 0) return [];
  return [
    `The user gave real files, which you cannot see: ${counts.join(", ")}.`,
    "For those that this unit reads, add `corpus_scripts`, one for each format, with its `extensions`. A script finds its file " +
      "at the path in the environment variable INPUT. It reads it and prints all that the spec promises of it, long bytes as a " +
      "hash. If the unit writes, it then edits, saves, reads again and prints, and the same for removing. After each write it " +
      "prints a hash of the file. It uses only this unit and those that it builds on, and catches the library's errors, " +
      "since some files are damaged. Give no result: the original supplies it.",
  ];
}

/** Each script on the files of its kinds, the smallest first and in turns, so that each has its share of the room. */
export function scriptedInputs(files: CorpusFile[], scripts: CorpusScript[]): { file: string; input: CaseInput }[] {
  const turns = scripts.flatMap((script) => filesFor(script, files).map((file, turn) => ({ script, file, turn })));
  let left = ROOM.bytes;
  const fits = ({ file }: { file: CorpusFile }) => {
    left -= file.bytes.length;
    return left >= 0;
  };
  return turns
    .toSorted((a, b) => a.turn - b.turn)
    .slice(0, ROOM.cases)
    .filter(fits)
    .map(({ script, file }) => ({ file: file.path, input: inputOf(script, file) }));
}

/** A script that works on no file would only compare its own slip. */
export async function corpusScriptProblems(view: Snapshot, scripts: CorpusScript[]): Promise<Problem[]> {
  const files = scripts.length > 0 ? scriptableFiles(view) : [];
  const problems: Problem[] = [];
  for (const [at, script] of scripts.entries()) {
    const tried = filesFor(script, files).slice(-FILES_TRIED);
    const outcomes = await view.original.answer(tried.map((file) => inputOf(script, file)));
    const works = outcomes.some((outcome) => "stdout" in outcome && outcome.exit_code === 0 && outcome.stdout !== "");
    const fault =
      tried.length > 0 ? "On the original it fails, or prints nothing, with every file that was tried." : "";
    problems.push(
      ...problemIf(!works, `$.corpus_scripts[${at}]`, fault || "The corpus has no file with these extensions."),
    );
  }
  return problems;
}

export function scriptableFiles(view: Snapshot): CorpusFile[] {
  const folder = corpusFolder(view);
  return folder && !scriptObstacle(view) ? readCorpus(folder, WHOLE).files : [];
}

function filesFor({ extensions }: CorpusScript, files: CorpusFile[]): CorpusFile[] {
  const wanted = extensions.map((extension) => extension.toLowerCase());
  return files.filter((file) => wanted.includes(extensionOf(file))).sort((a, b) => a.bytes.length - b.bytes.length);
}

function extensionOf(file: CorpusFile): string {
  return extname(nameOf(file)).toLowerCase();
}

function inputOf({ script }: CorpusScript, file: CorpusFile): CaseInput {
  return { script, files: { [nameOf(file)]: contentOf(file) }, env: { INPUT: nameOf(file) } };
}
