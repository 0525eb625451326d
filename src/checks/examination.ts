import type { Examination, ExamPaper, Speed } from "../artifacts/examination.js";
import { specRefsOf } from "../engine/sight.js";
import type { Snapshot, Transaction } from "../engine/snapshot.js";
import { speedOf } from "../parity/speed.js";
import type { Subject } from "../parity/subject.js";
import { missingFrom } from "../parity/surface/missing.js";
import { readSurface } from "../parity/surface/read.js";
import { tallyOf } from "../parity/tally.js";
import { headAndTail } from "../support/text.js";
import { REFS } from "../task/layout.js";
import { currentTree, treeHash } from "../workspace/tree.js";
import { shippedSubject } from "./candidate.js";
import { caseSetOf, isOfCorpus, testPlanRefOf, unitsWithCases } from "./case-sets.js";
import { paperOf, sitPart } from "./exam.js";
import { inFreshCopy } from "./marking.js";
import { examinePort } from "./port/expected.js";
import { unmentioned } from "./surface.js";

/** What the whole package shows, as it ships. `byUnit` has the speed of each unit whose cases take long enough to tell. */
export interface Findings {
  examination: Omit<Examination, "rounds">;
  paper: ExamPaper | undefined;
  byUnit: Map<string, Speed>;
}

type Compared = Pick<Examination, "missing" | "unchecked"> & Pick<Findings, "byUnit">;

const MAX_MESSAGE_CHARS = 1500;
const CORPUS_UNUSED = "No file of the corpus became a case, since no unit's cases show a way to give the original one.";

/** Compares the surfaces and the speed, and sits the exam: at the `end`, its held-out part too. */
export async function examinePackage(view: Snapshot, when: "repair" | "end"): Promise<Findings> {
  const paper = await paperOf(view);
  const exam = paper ? await sit(view, paper, when) : null;
  const { byUnit, ...compared } = await inFreshCopy(view, () => compareShipped(view));
  const port = await examinePort(view);
  const examination = {
    tree_sha256: treeHash(currentTree(view)),
    ...compared,
    ...port,
    unchecked: [...compared.unchecked, ...port.unchecked, ...(isCorpusUnused(view) ? [CORPUS_UNUSED] : [])],
    unspecified: unspecifiedNames(view),
    speed: overall([...byUnit.values()]),
    exam,
  };
  return { examination, paper, byUnit };
}

/** The faults that a manager can turn into tickets. */
export function faultsIn({ missing, unspecified, lacking = [], exam }: Findings["examination"]): number {
  return (missing ?? unspecified).length + lacking.length + (exam?.failures.length ?? 0);
}

export function recordExamination(
  tx: Transaction,
  { examination, paper }: Findings,
  round?: Examination["rounds"][number],
): void {
  const { tree_sha256, missing, speed, exam } = examination;
  if (paper) tx.put(REFS.examPaper, paper);
  tx.put(REFS.examination, {
    ...examination,
    rounds: [...(tx.find(REFS.examination)?.rounds ?? []), ...(round ? [round] : [])],
  });
  tx.emit({
    type: "package.examined",
    tree_sha256,
    missing: missing?.length,
    speed_ratio: speed?.ratio,
    repair: exam?.repair,
    held_out: exam?.held_out ?? undefined,
  });
}

async function sit(view: Snapshot, paper: ExamPaper, when: "repair" | "end"): Promise<Examination["exam"]> {
  const results = await sitPart(view, paper, "repair");
  return {
    repair: tallyOf(results),
    held_out: when === "end" ? tallyOf(await sitPart(view, paper, "held-out")) : null,
    set_apart: paper.tests.filter(({ part }) => part === "set-apart").length,
    failures: results
      .filter(({ passed }) => !passed)
      .map(({ id, message }) => ({ id, message: headAndTail(message, MAX_MESSAGE_CHARS) })),
  };
}

async function compareShipped(view: Snapshot): Promise<Compared> {
  const wanted = view.original.strictness === "same-language" ? view.find(REFS.surface) : undefined;
  const shipped = await shippedSubject(view);
  if ("failure" in shipped) {
    const missing = wanted ? missingFrom(wanted, { ...wanted, entries: [] }).map(({ text }) => text) : null;
    return { missing, unchecked: [shipped.failure], byUnit: new Map() };
  }
  const { subject } = shipped;
  const offer = wanted && (await shipped.offer?.());
  const unchecked = [...shipped.unchecked, ...(offer && "unchecked" in offer ? offer.unchecked : [])];
  const byUnit = await speedByUnit(view, subject);
  if (!wanted) return { missing: null, unchecked, byUnit };
  const found = !offer
    ? await readSurface(subject)
    : "failure" in offer
      ? { not_loaded: offer.failure }
      : offer.surface;
  const isLoaded = !("not_loaded" in found);
  return {
    missing: missingFrom(wanted, isLoaded ? found : { ...wanted, entries: [] }).map(({ text }) => text),
    unchecked: isLoaded ? unchecked : [...unchecked, `The installed package does not load: ${found.not_loaded}`],
    byUnit,
  };
}

/** On the visible cases, so that a builder can be told which inputs are slow. */
async function speedByUnit(view: Snapshot, candidate: Subject): Promise<Map<string, Speed>> {
  const speeds = new Map<string, Speed>();
  if (await view.original.obstacle()) return speeds;
  for (const row of unitsWithCases(view)) {
    const inputs = view.read(testPlanRefOf(row)).cases.map(({ input }) => input);
    const speed = await view.original.withSubject((original) => speedOf(original, candidate, inputs));
    if (speed) speeds.set(row.unit_id, speed);
  }
  return speeds;
}

function isCorpusUnused(view: Snapshot): boolean {
  const hasFiles = ({ unit_id }: { unit_id: string }) => caseSetOf(view, unit_id).cases.some(isOfCorpus);
  return view.config.original.corpus !== undefined && !unitsWithCases(view).some(hasFiles);
}

function overall(speeds: Speed[]): Speed | null {
  const total = (field: keyof Speed) => speeds.reduce((sum, speed) => sum + speed[field], 0);
  const [original_ms, new_ms] = [total("original_ms"), total("new_ms")];
  return original_ms > 0 ? { cases: total("cases"), original_ms, new_ms, ratio: new_ms / original_ms } : null;
}

/** To be named among the non-goals is not to be specified. */
function unspecifiedNames(view: Snapshot): string[] {
  const specs = specRefsOf(view).map((ref) => ({ ...view.read(ref), non_goals: [], must_exist: [] }));
  return unmentioned(view.find(REFS.surface)?.entries ?? [], specs);
}
