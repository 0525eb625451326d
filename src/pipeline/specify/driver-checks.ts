import { type Problem, problemIf } from "../../artifacts/problems.js";
import { claimsOf, type SpecDraft } from "../../artifacts/spec.js";
import type { Checked } from "../../checks/confirming.js";
import { CONTRACT } from "../../checks/driver-briefs.js";
import { draftDrivers, driverPath, writesDriver } from "../../checks/drivers.js";
import { gateOf } from "../../engine/sight.js";
import type { Work } from "../../engine/snapshot.js";
import { driverNameOf, OUTSIDE_CONTRACT } from "../../parity/drivers.js";
import { UNANSWERED } from "../../parity/run-cases.js";
import { someOf } from "../../support/text.js";
import { REFS } from "../../task/layout.js";
import { isBlocking, isSharedRun } from "../../wall/gate.js";
import { withMeter } from "./reach.js";

const MAX_CHARS = 100_000;
const MAX_NAMES_LISTED = 40;
const STRINGS_AND_COMMENTS = /'(?:\\.|[^\\'])'|"(?:\\.|[^\\"])*"|\/\/[^\n]*|\/\*.*?\*\//gs;
const INCLUDES_CODE = /^\s*#\s*include\s*["<][^">]*\.(c|cc|cpp|cxx)[">]|\binclude(_str|_bytes)?!|#\[path\b/m;

/** What is wrong with the analyst's driver, or with the spec's account of it. */
export async function driverProblems(work: Work, spec: SpecDraft, source: string | undefined): Promise<Problem[]> {
  if (!writesDriver(work)) return [];
  const path = driverPath(work);
  const listed = listedEntries(work, spec);
  // A unit that promises nothing of the library has nothing to drive.
  if (!source) return problemIf(listed.length > 0 || !work.find(REFS.surface), path, "The file is missing.");
  if (source.length > MAX_CHARS) return [{ path, message: `A driver has at most ${MAX_CHARS} characters.` }];

  const spelt = new Set(source.replace(STRINGS_AND_COMMENTS, " ").match(/\w+/g));
  const isSpelt = ({ name }: { name: string }) => spelt.has(lastWord(name));
  const uncalled = listed.filter((entry) => entry.kind === "function" && !isSpelt(entry)).map(({ name }) => name);
  const entries = work.find(REFS.surface)?.entries ?? [];
  const problems = [
    ...problemIf(
      !claimsOf(spec).some(({ claim_id }) => claim_id.startsWith("driver")),
      "out/spec-draft.json",
      `The spec does not give the driver's contract, in ${CONTRACT}.`,
    ),
    ...problemIf(INCLUDES_CODE.test(source), path, "A driver uses the public interface, and takes in no other file."),
    ...problemIf(
      uncalled.length > 0,
      path,
      `It never calls ${someOf([...new Set(uncalled)], MAX_NAMES_LISTED)}. Call each, or move it from public_surface to non_goals.`,
    ),
    ...problemIf(
      uncalled.length === 0 && entries.length > 0 && !entries.some(isSpelt),
      path,
      "It uses no public name of the library.",
    ),
    ...copiedIn(work, path, source),
  ];
  const fault = await trialFault(work);
  return [...problems, ...problemIf(fault, path, fault ?? "")];
}

/** For the analyst, if the cases ran and yet no line of the unit did. */
export async function idleDriver(work: Work, cases: Checked[]): Promise<string[]> {
  const inputs = cases.filter(({ standing }) => standing === "confirmed").map(({ input }) => input);
  if (!writesDriver(work) || inputs.length === 0) return [];
  const { lines } = await withMeter(work, (measure) => measure(inputs));
  const isIdle = lines && lines.total > 0 && lines.reached === 0;
  return isIdle ? ["The cases run no line of the unit, so the driver does not call the library. Make it do so."] : [];
}

/** It never crosses the wall, but a recording holds it. */
function copiedIn(work: Work, path: string, source: string): Problem[] {
  return gateOf(work)
    .code(path, source)
    .filter((finding) => isBlocking(finding) && isSharedRun(finding))
    .map(({ line, start, end }) => ({
      path,
      message: `From line ${line}, ${JSON.stringify(source.slice(start, end).slice(0, 160))} follows the original. Write it another way.`,
      cause: "leak",
    }));
}

function listedEntries({ find }: Work, spec: SpecDraft) {
  const listed = new Set(spec.public_surface.map(({ name }) => lastWord(name)));
  return (find(REFS.surface)?.entries ?? []).filter(({ name }) => name && listed.has(lastWord(name)));
}

function lastWord(name: string): string {
  return name.match(/\w+/g)?.at(-1) ?? "";
}

/** Cases are mutated, so a driver that let anything pass would be compared on what no contract says. */
async function trialFault(work: Work): Promise<string | undefined> {
  if (await work.original.obstacle()) return undefined;
  const argv = [driverNameOf(work.unit.unit_id), "--no-such-operation"];
  const [outcome = UNANSWERED] = await work.original.answer([{ argv }], draftDrivers(work));
  const run = `Given ${JSON.stringify(argv)}`;
  if (!("no_answer" in outcome)) return `${run}, it exits with 0. Exit with 2 for all that is outside the contract.`;
  if (outcome.no_answer.startsWith(OUTSIDE_CONTRACT)) return undefined;
  return /does not compile/.test(outcome.no_answer)
    ? outcome.no_answer.replace("The script", "It")
    : `${run}, it should exit with 2, but ${outcome.no_answer}.`;
}
