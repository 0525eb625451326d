import type { CaseInput, Outcome } from "../artifacts/cases.js";
import type { Surface } from "../artifacts/surface.js";
import { type CorpusFile, type Room, readCorpus, type Skipped } from "./corpus-files.js";
import { type Way, waysOfExamples, waysOfProgram, waysOfSurface } from "./corpus-ways.js";
import { runCases, UNANSWERED } from "./run-cases.js";
import type { Subject } from "./subject.js";

const ROOM: Room = { cases: 1000, bytes: 20_000_000 };
const MOST_DOORS_TRIED = 24;
const MOST_DOORS = 8;
const TEXT_SAMPLES = 3;
const NO_WAY =
  "No way was found to give the original a file: nothing that was tried both works and tells files apart. " +
  "Give a case that shows how.";

export interface CorpusRequest {
  folder: string;
  surface?: Surface;
  /** Inputs that show how a file may go in. */
  examples?: CaseInput[];
  /** False where the other side has another language. */
  withScripts?: boolean;
  /** False: a program takes files only as an example shows. */
  guessesRuns?: boolean;
  room?: Room;
}

export interface Corpus {
  /** `file` is from the corpus's folder. The original has been tried on only a few of these. */
  inputs: { file: string; input: CaseInput }[];
  /** How the files go in, for people. */
  ways: string[];
  skipped: Skipped[];
  /** Why there are no inputs. */
  obstacle?: string;
}

/** Turns real files into inputs, by the ways that work on `original`. Throws if the folder holds no file to use. */
export async function corpusInputs(original: Subject, request: CorpusRequest): Promise<Corpus> {
  const { folder, surface, examples = [], withScripts = true, guessesRuns = true, room = ROOM } = request;
  const { files, skipped } = readCorpus(folder, room);
  const samples = samplesOf(files);
  const { library, command } = original;
  const guessed = [
    ...(command && guessesRuns ? waysOfProgram() : []),
    ...(library && surface ? waysOfSurface(surface, library, withScripts) : []),
  ];
  const shown = await workingDoors(original, waysOfExamples(examples), samples);
  const doors = shown.length > 0 ? shown : await workingDoors(original, guessed, samples);
  if (doors.length === 0) return { inputs: [], ways: [], skipped, obstacle: NO_WAY };

  const bytes = files.reduce((sum, file) => sum + file.bytes.length, 1);
  const each = Math.max(1, Math.floor(Math.min(room.cases / files.length, room.bytes / bytes)));
  const used = new Set<string>();
  const inputs = files.flatMap((file, at) => {
    // Where a file cannot take every door, the next file starts at the next.
    const turned = [...doors.slice(at % doors.length), ...doors.slice(0, at % doors.length)];
    const ways = turned.flatMap((door) => door.find((way) => way.inputOf(file)) ?? []).slice(0, each);
    if (ways.length === 0) skipped.push({ file: file.path, reason: "It is binary, and the original takes only text." });
    for (const { name } of ways) used.add(name);
    return ways.flatMap((way) => way.inputOf(file) ?? []).map((input) => ({ file: file.path, input }));
  });
  return { inputs, ways: [...used].sort(), skipped };
}

/** Small ones are quick to try, but the smallest are often odd. */
function samplesOf(files: CorpusFile[]): CorpusFile[] {
  const bySize = files.filter(({ bytes }) => bytes.length > 0).sort((a, b) => a.bytes.length - b.bytes.length);
  const spread = (some: CorpusFile[], count: number) =>
    Array.from({ length: count }, (_, at) => some[Math.floor(((at + 0.5) * some.length) / (count + 0.5))] ?? []).flat();
  const texts = bySize.filter(({ text }) => text !== undefined);
  const binaries = bySize.filter(({ text }) => text === undefined);
  return [...new Set([...spread(texts, TEXT_SAMPLES), ...spread(binaries, texts.length > 0 ? 1 : TEXT_SAMPLES)])];
}

/** By door, the ways that work. A script is slow, so it is tried only at a door where no call works. */
async function workingDoors(original: Subject, ways: Way[], samples: CorpusFile[]): Promise<Way[][]> {
  const doors = [...new Set(ways.map(({ door }) => door))].slice(0, MOST_DOORS_TRIED);
  const tried = ways.filter(({ door }) => doors.includes(door));
  const isScript = (way: Way) => samples.some((file) => "script" in (way.inputOf(file) ?? {}));
  const quick = await workingWays(
    original,
    tried.filter((way) => !isScript(way)),
    samples,
  );
  const slow = tried.filter((way) => isScript(way) && !quick.some(({ door }) => door === way.door));
  const working = [...quick, ...(await workingWays(original, slow, samples.slice(-2)))];
  return doors
    .map((door) => working.filter((way) => way.door === door))
    .filter((door) => door.length > 0)
    .slice(0, MOST_DOORS);
}

/** A way works if some file succeeds by it, twice alike, and otherwise than an empty file of the same name. */
async function workingWays(original: Subject, ways: Way[], samples: CorpusFile[]): Promise<Way[]> {
  const trials = ways.flatMap((way) => samples.map((file) => ({ way, file })));
  const first = await seenIn(original, trials);
  const hopeful = trials.flatMap((trial, at) => (first[at] === undefined ? [] : { ...trial, seen: first[at] }));
  const blanks = hopeful.map(({ way, file }) => ({ way, file: { ...file, bytes: Buffer.alloc(0), text: "" } }));
  const second = await seenIn(original, [...hopeful, ...blanks]);
  const proofs = hopeful.filter(({ seen }, at) => seen === second[at] && seen !== second[hopeful.length + at]);
  return [...new Set(proofs.map(({ way }) => way))];
}

/** What each file gives by its way, or undefined where it fails. */
async function seenIn(original: Subject, trials: { way: Way; file: CorpusFile }[]): Promise<(string | undefined)[]> {
  const inputs = trials.map(({ way, file }) => way.inputOf(file));
  const given = inputs.filter((input) => input !== undefined);
  const outcomes = await runCases(original, given);
  return inputs.map((input) => input && successOf(input, outcomes.shift() ?? UNANSWERED));
}

function successOf(input: CaseInput, outcome: Outcome): string | undefined {
  if ("returns" in outcome) return JSON.stringify([outcome.returns]);
  if (!("stdout" in outcome) || "calls" in input || "requests" in input || outcome.died_of) return undefined;
  // A checker reports what it finds, and exits with 1.
  if (outcome.exit_code !== 0 && outcome.stdout === "") return undefined;
  const written = Object.entries(outcome.files ?? {}).filter(([path, content]) => {
    const given = input.files?.[path];
    return given === undefined || (typeof given === "string" && given !== content);
  });
  return JSON.stringify([outcome.exit_code, outcome.stdout, written]);
}
