import type { Unit } from "../../artifacts/manifest.js";
import { inFile, problemIf, unless } from "../../artifacts/problems.js";
import { excerptsFor } from "../../checks/exam.js";
import { portForDiagnosis } from "../../checks/port/port-brief.js";
import { sectionsOf } from "../../engine/question.js";
import { gateOf } from "../../engine/sight.js";
import { type Snapshot, unitOf } from "../../engine/snapshot.js";
import { raiseTicket } from "../../engine/tickets.js";
import { inSpecMount, markUnit, planOf } from "../../engine/units.js";
import { tallyWords } from "../../parity/tally.js";
import type { Outputs, SeatStep } from "../../seats/seat-step.js";
import { someOf } from "../../support/text.js";
import { REFS, refTo } from "../../task/layout.js";
import { workableAreas } from "../../workspace/ownership.js";
import { skeletonOf } from "../../workspace/skeleton.js";
import { goalInput, userRules } from "../ledger-inputs.js";
import { sendBackSlowUnits } from "./examine.js";

const MAX_LISTED = 200;
const MAX_TESTS_SHOWN = 120;
const FAILURES = "ledgers/failed-tests.md";

/** The manager turns what the examination found into tickets. It is shown no test but those that failed, and none that is held out. */
export const diagnose: SeatStep<Outputs<"diagnosis">, Outputs<"diagnosis">, Snapshot> = {
  role: "contaminated-manager-verifier",

  async assign(view) {
    const { missing, unspecified, lacking = [], unchecked, exam } = view.read(REFS.examination);
    const failures = spreadOver(exam?.failures ?? [], MAX_TESTS_SHOWN);
    const excerpts = await excerptsFor(
      view,
      failures.map(({ id }) => id),
    );
    const tests = failures.map(({ id, message }, at) => {
      const isRepeat = excerpts[at] && excerpts[at] === excerpts[at - 1];
      return `# ${id}\n\n${isRepeat ? "The same code as above." : excerpts[at]}\n\nOn the new code:\n${message}\n`;
    });
    return {
      nextAction: "Your job: turn the faults of the whole package into tickets.",
      sections: sectionsOf({
        "The units, and where their builders may write": view.state.manifest.units.map((unit) => unitLine(view, unit)),
        "Missing from the installed package": missing?.slice(0, MAX_LISTED) ?? [],
        "Public names of which no spec speaks": missing ? [] : unspecified.slice(0, MAX_LISTED),
        "This is a port": unspecified.length > 0 ? portForDiagnosis(view) : [],
        "The port lacks what its language's users expect. Raise an implementation-gap": lacking,
        "Not checked": unchecked,
        "The original's own tests":
          exam && tests.length > 0
            ? [`The new code passes ${tallyWords(exam.repair)}. ${FAILURES} has ${tests.length} that fail.`]
            : [],
        "The user's rules": userRules(view),
      }),
      readFirst: ["ledgers/goal.json", ...(tests.length > 0 ? [FAILURES] : [])],
      inputs: { ...goalInput(view), ...(tests.length > 0 && { [FAILURES]: tests.join("\n") }) },
      outputs: ["diagnosis"],
    };
  },

  async review(view, outputs) {
    const { tickets, summary } = outputs.diagnosis;
    const units = view.state.manifest.units.map(({ unit_id }) => unit_id);
    const problems = [
      ...tickets.flatMap(({ unit_id, kind }, at) => [
        ...problemIf(!units.includes(unit_id), `$.tickets[${at}].unit_id`, `Name one of ${someOf(units, 40)}.`),
        ...problemIf(kind === "split-required", `$.tickets[${at}].kind`, "A unit that is built is not split."),
      ]),
      ...gateOf(view).problems({ tickets }, "source-reading"),
      ...gateOf(view).quotations({ summary }),
    ];
    return unless(inFile("diagnosis", problems), outputs);
  },

  accept(tx, { diagnosis }) {
    tx.put(refTo(`contaminated/examinations/${tx.read(REFS.examination).rounds.length}`, "diagnosis"), diagnosis);
    for (const { unit_id, ...ticket } of diagnosis.tickets) {
      raiseTicket(tx, unit_id, ticket, this.role);
      markUnit(tx, unit_id, "gap");
    }
    sendBackSlowUnits(tx);
    tx.state.progress.examination = "settled";
    return "done";
  },
};

/** So that one file's failures do not hide another's. */
function spreadOver<T>(items: T[], most: number): T[] {
  const share = Math.min(1, most / items.length);
  return items.filter((_, at) => Math.floor(at * share) > Math.floor((at - 1) * share));
}

function unitLine(view: Snapshot, { unit_id, intent }: Unit): string {
  const { covered } = unitOf(view, unit_id);
  const workable = covered.plan_ref ? workableAreas(planOf(view, covered)) : new Set();
  const areas = skeletonOf(view).areas.filter(({ area_id }) => workable.has(area_id));
  const paths = areas.flatMap((area) => area.owned_path_prefixes).join(", ");
  return `${unit_id}: ${intent} Its spec: ${inSpecMount(covered.spec_ref)}. Below code/: ${paths}`;
}
