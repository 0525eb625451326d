import { join } from "node:path";
import { dataMount, referenceMount } from "../artifacts/clean-context.js";
import { type Hold, SeatStepName } from "../artifacts/progress.js";
import { isLegalQuestion } from "../artifacts/stops.js";
import { sectionsOf } from "../engine/question.js";
import { giveFeedback, judgeAgain, sendBack } from "../engine/rounds.js";
import { isInLane, stationOf, type Transaction, type Work } from "../engine/snapshot.js";
import { openTickets } from "../engine/tickets.js";
import { dataMounts, referenceMounts } from "../engine/transaction.js";
import { markUnit } from "../engine/units.js";
import { acceptIncident, incidentOf, rebuildAfterIncident } from "../pipeline/incident.js";
import { endLane } from "../pipeline/reopen.js";
import { UserError } from "../support/errors.js";
import { REFS } from "../task/layout.js";
import { adoptEdits, handEdits } from "../workspace/hand-edits.js";
import { workspaceOf } from "../workspace/places.js";
import { exactTables } from "./exact-tables.js";
import { installing } from "./installing.js";
import { goOn, type Pause } from "./pause.js";

const MAX_LISTED = 40;

/** The stops that wait for a person's judgement, in any mode. */
export function pauseFor(hold: Hold): Pause {
  if (hold.question === "blocked") return blocked(hold);
  return { incident, references, "code-edits": codeEdits, dependencies: installing, tables: exactTables }[
    hold.question
  ] as Pause;
}

function blocked({ id, message, unit_id }: Hold): Pause {
  const legal = isLegalQuestion(id);
  return {
    describe: ({ roots, lane }) => ({
      title: `${unit_id ?? "The task"} cannot go on: ${id}`,
      sections: sectionsOf({ Why: message.split("\n") }),
      files: [join(roots.contaminated, "sessions")],
      onApprove: legal
        ? "Work goes on in a fresh session. Your reason is journaled, and no model sees it."
        : "Work goes on in a fresh session. A reason, if you give one, goes to a role that may read the source.",
      onReject: lane?.whole
        ? "The package goes without its polish."
        : unit_id
          ? "The unit is set aside, and its uncommitted code is quarantined."
          : "The task stays stopped.",
      reasonNeeded: legal,
      subject: null,
    }),

    approve:
      (_view, { reason }) =>
      (tx) => {
        const step = tx.lane?.step ?? seatStepOfTask(tx);
        stationOf(tx).failures = 0;
        if (tx.lane) Object.assign(tx.lane, { redrafts: 0, stalled: false });
        if (legal) {
          const seatStep = SeatStepName.safeParse(step).data;
          if (seatStep)
            giveFeedback(tx, seatStep, "A person weighed the legal question of an earlier session. Work goes on.");
        } else if (reason) passOn(tx, `A person says: ${reason}`, message);
      },

    reject(tx) {
      if (!isInLane(tx))
        throw nothingToReject("There is no unit to set aside yet.", "Approve with guidance, or use `cleanroom amend`.");
      const { progress } = tx.state;
      endLane(tx, `A person set the ${tx.lane.whole ? "polish" : "unit"} aside.`);
      if (tx.lane.whole) progress.polished = true;
      else markUnit(tx, tx.unit.unit_id, "blocked");
      if (openTickets(tx, tx.unit.unit_id).some(({ kind }) => kind === "split-required")) progress.rescope = false;
    },
  };
}

/** Guidance never goes to a source-denied role. It reaches the clean side through a revised spec. */
function passOn(tx: Transaction, guidance: string, trouble: string): void {
  if (!isInLane(tx) || tx.state.progress.rescope) giveFeedback(tx, seatStepOfTask(tx), guidance);
  else if (tx.lane.step === "verify" || tx.lane.step === "appraise" || tx.lane.step === "widen")
    giveFeedback(tx, tx.lane.step, guidance);
  else if (!tx.lane.whole) {
    giveFeedback(tx, "analyse", `The work had stopped. ${trouble}`, guidance);
    if (tx.lane.step === "begin") tx.covered.stale_spec = true;
    else sendBack(tx, "analyse");
  }
}

const incident: Pause<Work> = {
  describe(view) {
    const { incident_id, summary, matches, files, quarantine_folder } = incidentOf(view);
    const places = matches.map(
      ({ path, line, kind, length, source }) =>
        `${path}:${line} (${kind}, ${length})${source ? ` matches ${source.path}:${source.line}` : ""}`,
    );
    return {
      title: `${incident_id}: contamination is suspected`,
      sections: sectionsOf({ Why: [summary], Matches: places.slice(0, MAX_LISTED), Quarantined: Object.keys(files) }),
      files: [join(view.roots.quarantine, quarantine_folder)],
      onApprove: "The work comes back as it is, and your reason goes on record.",
      onReject: "The work is done again in a fresh session, which is told nothing.",
      reasonNeeded: true,
      subject: files,
    };
  },
  approve:
    (_work, { reason = "" }) =>
    (tx) =>
      acceptIncident(tx, reason),
  reject: (tx, { reason }) => rebuildAfterIncident(tx, reason),
};

const references: Pause = {
  describe(view) {
    const index = view.read(REFS.references);
    const places = index.overlaps.map(
      (o) => `${o.path}:${o.line} (${o.kind})${o.source_path ? ` matches ${o.source_path}` : ""}`,
    );
    return {
      title: "The references share text with the source",
      sections: sectionsOf({
        Folders: [...referenceMounts(view), ...dataMounts(view)].map(({ name, root }) => `${name} is ${root}`),
        Overlaps: places.slice(0, MAX_LISTED),
      }),
      files: [view.task.store.pathOf(REFS.references)],
      onApprove: `Clean roles may read them, and what they contain is exempt from the leak check${index.data ? ", unless it is training data" : ""}.`,
      onReject: "The files that overlap are left out of the references.",
      subject: index,
    };
  },
  approve: goOn,
  reject(tx) {
    const { roots, data, overlaps } = tx.read(REFS.references);
    const refused = new Set(overlaps.map(({ path }) => path));
    const kept = (folders: typeof roots, mountOf: typeof dataMount) =>
      folders.map(({ files }, at) => ({
        files: Object.fromEntries(Object.entries(files).filter(([file]) => !refused.has(`${mountOf(at)}/${file}`))),
      }));
    tx.put(REFS.references, { roots: kept(roots, referenceMount), data: data && kept(data, dataMount), overlaps: [] });
  },
};

const codeEdits: Pause = {
  async describe(view) {
    const edits = [...(await handEdits(view))];
    return {
      title: `${view.lane ? `The folder of ${view.lane.unit_id}` : "The implementation"} was edited outside cleanroom`,
      sections: sectionsOf({
        Files: edits.slice(0, MAX_LISTED).map(([path, hash]) => (hash ? path : `${path} (deleted)`)),
      }),
      files: [workspaceOf(view).root],
      onApprove: "The edits are journaled as a person's, and pass the gate before any clean role sees them.",
      onReject: "Nothing: cleanroom never undoes your edits. Undo them yourself, then resume.",
      subject: edits,
    };
  },
  async approve(view) {
    const edits = await handEdits(view);
    return (tx) => {
      adoptEdits(tx, edits);
      if (isInLane(tx)) judgeAgain(tx);
    };
  },
  reject: () => undefined,
};

function nothingToReject(message: string, remedy: string): UserError {
  return new UserError("NOTHING_TO_REJECT", message, { remedy });
}

function seatStepOfTask({ state: { progress } }: Transaction): "decompose" | "diagnose" {
  return progress.examination === "faulty" && !progress.rescope ? "diagnose" : "decompose";
}
