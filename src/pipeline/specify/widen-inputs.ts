import type { CaseInput, InputDraft, Outcome } from "../../artifacts/cases.js";
import type { Unit } from "../../artifacts/manifest.js";
import type { Problem } from "../../artifacts/problems.js";
import { specIdOf } from "../../artifacts/spec.js";
import type { SurfaceEntry } from "../../artifacts/surface.js";
import { portabilityProblem, withOutcomes } from "../../checks/case-sets.js";
import { compiledInputs } from "../../checks/compiled-briefs.js";
import type { Checked } from "../../checks/confirming.js";
import { wordsIn } from "../../checks/surface.js";
import { foundationsOf, isFoundation } from "../../engine/graph.js";
import { exemptNamesOf, specRefsOf } from "../../engine/sight.js";
import { takesAnyOriginal, type Work } from "../../engine/snapshot.js";
import { pathsOf } from "../../engine/surface.js";
import { isJudged, RESTS_ON_TABLES } from "../../original/hollow.js";
import { dialectOf } from "../../parity/compiled-text.js";
import { inputOf, inputProblem, namesIn } from "../../parity/drafts.js";
import { UNANSWERED } from "../../parity/run-cases.js";
import { readSourceText } from "../../source/files.js";
import { headAndTail, someOf } from "../../support/text.js";
import { REFS } from "../../task/layout.js";
import type { Gate } from "../../wall/gate.js";
import type { JsonFinding } from "../../wall/leak/check.js";
import { approvedSpec } from "./case-checks.js";

/** Its writer has read the source and no sanitizer reads it, so an input has little room for anything else. */
const MAX_SCRIPT_CHARS = 1000;
const MAX_INPUT_CHARS = 2000;
const MAX_RESULT_CHARS = 50_000;
const MAX_NAMES_LISTED = 60;
const WORD = /[\p{L}\p{N}_$]+/gu;

/** The drafts that make cases, with the original's results, and what is wrong with the others. */
export async function checkInputs(work: Work, drafts: InputDraft[], gate: Gate) {
  const faultOf = faultFinder(work);
  const problems = [
    ...drafts.flatMap((draft, at) => problemAt(at, inputProblem(draft) ?? faultOf(inputOf(draft)))),
    ...leakProblems(drafts, gate),
  ];
  const sound = [...drafts.entries()]
    .filter(([at]) => !problems.some(({ path }) => path.startsWith(`$.inputs[${at}]`)))
    .map(([at, draft]) => ({ at, draft, input: inputOf(draft) }));
  const outcomes = await work.original.confirm(sound.map(({ input }) => input));
  const cases = sound.flatMap(({ at, ...item }, place): Checked[] => {
    const outcome = outcomes[place] ?? UNANSWERED;
    const made = withOutcomes(work, [{ ...item, standing: "confirmed" as const }], [outcome]);
    const fault = resultFault(item.input, outcome) ?? stoppedResult(made[0]?.expected, gate);
    problems.push(...problemAt(at, fault));
    return fault ? [] : made;
  });
  return { cases, problems };
}

export function kindsOfInput(work: Work): string[] {
  if (work.original.setup?.command) return ["It is a program: each input has `argv`."];
  const compiled = compiledInputs(work);
  if (compiled) return [...compiled, `A script has at most ${MAX_SCRIPT_CHARS} characters.`];
  return takesScripts(work)
    ? [`It is a library: each input has \`call\`, or is a \`script\` of at most ${MAX_SCRIPT_CHARS} characters.`]
    : ["It is a library: each input has `call`. Use only what both its language and the new one can express."];
}

export function unbuiltNames(work: Work): string {
  return someOf([...new Set(unbuiltEntries(work).map(({ name }) => name))], MAX_NAMES_LISTED);
}

function takesScripts({ original }: Work): boolean {
  const isLibrary = typeof original.setup?.library?.adapter === "string" || original.compiler !== undefined;
  return original.strictness === "same-language" && isLibrary;
}

function problemAt(at: number, message: string | undefined): Problem[] {
  return message ? [{ path: `$.inputs[${at}]`, message }] : [];
}

function faultFinder(work: Work): (input: CaseInput) => string | undefined {
  const [hidden, unbuilt] = [underscoredNames(work), unbuiltEntries(work)];
  return (input) => {
    if ("script" in input && !takesScripts(work)) return "The new code cannot run a script of the original's language.";
    if ("script" in input && input.script.length > MAX_SCRIPT_CHARS)
      return `A script has at most ${MAX_SCRIPT_CHARS} characters. Split it.`;
    if (JSON.stringify(input).length > MAX_INPUT_CHARS) return `An input has at most ${MAX_INPUT_CHARS} characters.`;
    const secret = "argv" in input ? undefined : namesIn(input).find((name) => hidden.has(name));
    if (secret) return `${secret} is private to the original. Use only what its users may.`;
    const later = unbuilt.find((entry) => isUsedBy(input, entry));
    if (later) return `${later.name} belongs to another unit, which is not built when this one is scored.`;
    return portabilityProblem(work, input);
  };
}

/** The gate knows only compound names. These are private by convention, however short. */
function underscoredNames(work: Work): Set<string> {
  const index = work.read(REFS.index);
  const exempt = new Set([...exemptNamesOf(work), ...approvedSpec(work).public_surface.map(({ name }) => name)]);
  const code = index.files.filter(({ category }) => category === "code");
  const names = code.flatMap((file) => readSourceText(index, file).match(/(?<![\w$])_+[A-Za-z]\w*/g) ?? []);
  return new Set(names.filter((name) => !/^__\w+__$|^__(dirname|filename)$/.test(name) && !exempt.has(name)));
}

/** The functions and classes of units that this one does not build on, unless a spec in its sight lists them. */
function unbuiltEntries(work: Work): SurfaceEntry[] {
  const { manifest } = work.state;
  const below = foundationsOf(manifest, work.unit);
  const isBuilt = ({ unit_id }: Unit) => unit_id === work.unit.unit_id || below.has(unit_id);
  const files = pathsOf(work, manifest.units.filter(isBuilt));
  const shared = pathsOf(work, takesAnyOriginal(work.state) ? manifest.units.filter((unit) => !isBuilt(unit)) : []);
  const described = describedWords(work, manifest.units.filter(isBuilt));
  const specs = [approvedSpec(work), ...specRefsOf(work).map((ref) => work.read(ref))];
  const listed = new Set(specs.flatMap((spec) => spec.public_surface.flatMap(({ name }) => name.match(WORD) ?? [])));
  // A type of C is only declared.
  const kinds = work.original.compiler?.name === "C" ? ["function"] : ["function", "class"];
  const named = (work.find(REFS.surface)?.entries ?? []).filter(
    ({ kind, name }) => kinds.includes(kind) && /^\w+$/.test(name),
  );
  const isAtHand = ({ file, name }: SurfaceEntry) =>
    file === undefined || (files.has(file) && (!shared.has(file) || described.has(name)));
  const atHand = new Set(named.filter(isAtHand).map(({ name }) => name));
  return named.filter(({ name }) => !listed.has(name) && !atHand.has(name));
}

/** Of a file that a later unit shares, only the specs tell which part is built. A foundation's names all, and builds none. */
function describedWords(work: Work, built: Unit[]): Set<string> {
  const ids = built
    .filter((unit) => !isFoundation(unit) && unit.unit_id !== work.unit.unit_id)
    .map(({ unit_id }) => specIdOf(unit_id));
  const below = specRefsOf(work)
    .map((ref) => work.read(ref))
    .filter(({ spec_id }) => ids.includes(spec_id));
  return wordsIn([approvedSpec(work), ...below].map((spec) => ({ ...spec, non_goals: [], must_exist: [] })));
}

/** A script must import the name or spell it after its module, since a string has a `split` and a `format` too. */
function isUsedBy(input: CaseInput, { path, name }: SurfaceEntry): boolean {
  if ("calls" in input) return input.calls.some(({ call, on }) => on === undefined && call.split(".").includes(name));
  if (!("script" in input)) return false;
  if (dialectOf(input.script) === "C") return namesIn(input).includes(name);
  const module = path.match(/\w+/g)?.at(-1) ?? "";
  return new RegExp(String.raw`\b${module}\.${name}\b|\bimport\b[\w ,({]*\b${name}\b`).test(input.script);
}

/** As for any case, and since this writer has read them, no renamed code and nothing of the original's tests or docs. */
function leakProblems(inputs: InputDraft[], gate: Gate): Problem[] {
  const quoted = gate.quotations({ inputs });
  const named = gate
    .blocking({ inputs }, { testCases: true })
    .filter(({ jsonPath }) => !quoted.some(({ path }) => path === jsonPath))
    .map(
      (finding): Problem => ({
        path: finding.jsonPath,
        message: `${wordsOf(finding)} is private to the original, or no spec lists it. Do without it.`,
        cause: "leak",
      }),
    );
  return [...quoted, ...named];
}

/** No builder could be told what such a case wants. */
function stoppedResult(expected: Outcome | undefined, gate: Gate): string | undefined {
  const [finding] = gate.blocking(expected, { testCases: true });
  return finding && `Its result holds ${wordsOf(finding)}, which may not cross. Observe something else.`;
}

function wordsOf({ text, start, end }: JsonFinding): string {
  return JSON.stringify(text.slice(start, end).slice(0, 160));
}

function resultFault(input: CaseInput, outcome: Outcome | "unstable"): string | undefined {
  if (outcome === "unstable") return "The original does not give the same result each time.";
  if (isJudged(outcome))
    return `${RESTS_ON_TABLES} Remove it, and list the lines that only such inputs reach under \`explained\`.`;
  if ("no_answer" in outcome) return `The original gives no answer: ${headAndTail(outcome.no_answer, 300)}`;
  if (JSON.stringify(outcome).length > MAX_RESULT_CHARS) return "Its result is too long. Use a smaller input.";
  if (!("script" in input && "stdout" in outcome)) return undefined;
  if (outcome.died_of) {
    const last = headAndTail(outcome.stderr?.trim() ?? "", 400);
    return `The script dies of ${outcome.died_of}. If that is meant, catch it and print its class.\n${last}`;
  }
  return outcome.stdout.trim() === "" ? "The script prints nothing, so it tests nothing." : undefined;
}
