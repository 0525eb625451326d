import type { Case, CaseInput, CaseSet } from "../../artifacts/cases.js";
import { specIdOf } from "../../artifacts/spec.js";
import { scriptObstacle } from "../../checks/case-kinds.js";
import { answered, isOfCorpus, nextCaseId, obligationsTestedBy } from "../../checks/case-sets.js";
import { gateOf, laterUnits } from "../../engine/sight.js";
import type { Work } from "../../engine/snapshot.js";
import { corpusInputs } from "../../parity/corpus.js";
import { tiersOf } from "../../parity/deal.js";
import { keyOf, namesIn } from "../../parity/drafts.js";
import { isInside, realPath } from "../../support/paths.js";
import { REFS } from "../../task/layout.js";
import { approvedSpec } from "./case-checks.js";
import { corpusFolder, scriptableFiles, scriptedInputs } from "./corpus-scripts.js";
import { earnedNames } from "./spec-checks.js";

/** For each unit. Every scoring runs them all. */
const ROOM = { cases: 100, bytes: 500_000 };
const MAX_RESULT_CHARS = 500_000;
/** A builder could not read a longer case. */
const MAX_VISIBLE_CHARS = 10_000;

/**
 * Adds the corpus's files to a unit's cases, once, and returns how many cases that made. A file has the same lot in
 * every unit, so that no unit shows what another holds out.
 */
export async function addCorpusCases(work: Work, set: CaseSet): Promise<number> {
  const { unit, original } = work;
  const folder = corpusFolder(work);
  if (!folder || set.cases.some(isOfCorpus) || (await original.obstacle())) return 0;
  const sources = work.read(REFS.index).source_roots.map(({ path }) => path);
  const { inputs, files } = await inputsAndFiles(work, set, folder);
  const tiers = tiersOf([...new Set(files)], work.state.manifest.seed);
  const keys = new Set(set.cases.map(({ input }) => keyOf(input)));
  const fresh = inputs.filter(({ input }) => keys.size < keys.add(keyOf(input)).size);

  const spec = approvedSpec(work);
  const gate = gateOf(work).exempting(earnedNames(work, specIdOf(unit.unit_id), spec).map(({ name }) => name));
  const isInSource = sources.some((root) => isInside(realPath(root), folder));
  // A real file may need what a later unit builds. The manager can excuse a sealed case for that, but no visible one.
  const mayShow = !isInSource && laterUnits(work).length === 0;
  const tierOf = (file: string, entry: Pick<Case, "input" | "expected">): Case["tier"] => {
    const dealt = tiers.get(file) ?? "sealed";
    const isLong = JSON.stringify(entry).length > MAX_VISIBLE_CHARS;
    // A sealed case is shown once it fails, and a whole file of that kind is of no use to a builder, or not theirs to see.
    if (set.corpus_scripts && dealt !== "holdout" && (isLong || isInSource)) return "withheld";
    if (dealt !== "visible") return dealt;
    if (!mayShow || isLong) return "sealed";
    return gate.admitsCase(entry) ? "visible" : "withheld";
  };
  const made = (await answered(work, fresh))
    .filter(({ expected }) => JSON.stringify(expected).length <= MAX_RESULT_CHARS)
    .map(
      ({ file, ...entry }): Case => ({
        case_id: nextCaseId(set, unit.unit_id),
        ...entry,
        covers: obligationsTestedBy(work, spec, entry.input),
        tier: tierOf(file, entry),
        origin: isInSource ? "source-corpus" : "corpus",
        standing: "confirmed",
      }),
    );
  set.cases.push(...made);
  return made.length;
}

/** `files` are those among which the lots are drawn. A unit's scripts take only some, so there it is all of them. */
async function inputsAndFiles(work: Work, set: CaseSet, folder: string) {
  if (set.corpus_scripts) {
    const all = scriptableFiles(work);
    return { inputs: scriptedInputs(all, set.corpus_scripts), files: all.map(({ path }) => path) };
  }
  const inputs = await inputsFor(work, set, folder);
  return { inputs, files: inputs.map(({ file }) => file) };
}

/** A file goes in only where the unit's visible cases go, so that it asks for no name that the unit lacks. */
async function inputsFor(work: Work, set: CaseSet, folder: string): Promise<{ file: string; input: CaseInput }[]> {
  const shown = set.cases.filter(({ tier, standing }) => tier === "visible" && standing === "confirmed");
  const examples = shown.map(({ input }) => input);
  const used = new Set(examples.flatMap(namesIn));
  const whole = work.original.strictness === "same-language" ? work.find(REFS.surface) : undefined;
  const listed = new Set(approvedSpec(work).public_surface.map(({ name }) => name.split(".").at(-1)));
  const entries = whole?.entries.filter(({ name }) => used.has(name) && listed.has(name)) ?? [];
  const request = { folder, examples, surface: whole && { ...whole, entries }, room: ROOM, guessesRuns: false };
  const withScripts = !scriptObstacle(work);
  return (await work.original.withSubject((subject) => corpusInputs(subject, { ...request, withScripts }))).inputs;
}
