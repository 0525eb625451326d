import { join } from "node:path";
import { referenceMount } from "../artifacts/clean-context.js";
import { type Hold, SeatStepName } from "../artifacts/progress.js";
import { isLegalQuestion } from "../artifacts/stops.js";
import { sectionsOf } from "../engine/question.js";
import { giveFeedback, windBack } from "../engine/rounds.js";
import type { Run } from "../engine/snapshot.js";
import { markUnit, unitOf } from "../engine/units.js";
import { acceptIncident, latestIncident, quarantineCode, rebuildAfterIncident } from "../pipeline/incident.js";
import { UserError } from "../support/errors.js";
import { REFS } from "../task/layout.js";
import { adoptEdits, handEdits } from "../workspace/hand-edits.js";
import { installing } from "./installing.js";
import type { Pause } from "./pause.js";

const MAX_LISTED = 40;

/** The stops that wait for a person's judgement, in any mode. */
export function pauseFor(hold: Hold): Pause {
  if (hold.question === "blocked") return blocked(hold);
  return { incident, references, "code-edits": codeEdits, dependencies: installing }[hold.question];
}

function blocked({ id, message, unit_id }: Hold): Pause {
  const legal = isLegalQuestion(id);
  return {
    describe: ({ roots }) => ({
      title: `${unit_id ?? "The task"} cannot go on: ${id}`,
      sections: sectionsOf({ Why: message.split("\n") }),
      files: [join(roots.contaminated, "sessions")],
      onApprove: legal
        ? "Work goes on in a fresh session. Your reason is journaled, and no model sees it."
        : "Work goes on in a fresh session. A reason, if you give one, goes to a role that may read the source.",
      onReject: unit_id ? "The unit is set aside, and its uncommitted code is quarantined." : "The task stays stopped.",
      reasonNeeded: legal,
      subject: null,
    }),

    approve(run, { reason }) {
      const { progress } = run.state;
      const step = unit_id ? progress.iteration?.todo[0] : "decompose";
      progress.failures = 0;
      progress.stalled_unit = null;
      if (progress.iteration) progress.iteration.redrafts = 0;
      if (legal) {
        const seatStep = SeatStepName.safeParse(step).data;
        if (seatStep)
          giveFeedback(run, seatStep, "A person weighed the legal question of an earlier session. Work goes on.");
      } else if (reason) passOn(run, step, unit_id, `A person says: ${reason}`, message);
    },

    reject(run) {
      if (!unit_id)
        throw nothingToReject("There is no unit to set aside yet.", "Approve with guidance, or use `cleanroom amend`.");
      const { progress } = run.state;
      quarantineCode(run, `set-aside/${unit_id}.${run.task.store.journal.length}`, "A person set the unit aside.");
      markUnit(run, unit_id, "blocked");
      Object.assign(progress, { iteration: null, failures: 0, stalled_unit: null, rescope: false, feedback: {} });
    },
  };
}

/** Guidance never goes to a source-denied role. It reaches the clean side through a revised spec. */
function passOn(run: Run, step: string | undefined, unitId: string | null, guidance: string, trouble: string): void {
  const { progress } = run.state;
  if (progress.rescope || step === "decompose") giveFeedback(run, "decompose", guidance);
  else if (step === "verify" || step === "appraise") giveFeedback(run, step, guidance);
  else {
    giveFeedback(run, "analyse", `The work had stopped. ${trouble}`, guidance);
    if (progress.iteration) windBack(run, "analyse");
    else if (unitId) unitOf(run, unitId).covered.stale_spec = true;
  }
}

const incident: Pause = {
  describe(run) {
    const { incident_id, summary, matches, files, quarantine_folder } = latestIncident(run);
    const places = matches.map(
      ({ path, line, kind, length, source }) =>
        `${path}:${line} (${kind}, ${length})${source ? ` matches ${source.path}:${source.line}` : ""}`,
    );
    return {
      title: `${incident_id}: contamination is suspected`,
      sections: sectionsOf({ Why: [summary], Matches: places.slice(0, MAX_LISTED), Quarantined: Object.keys(files) }),
      files: [join(run.roots.quarantine, quarantine_folder)],
      onApprove: "The work comes back as it is, and your reason goes on record.",
      onReject: "The work is done again in a fresh session, which is told nothing.",
      reasonNeeded: true,
      subject: files,
    };
  },
  approve: (run, { reason = "" }) => acceptIncident(run, reason),
  reject: (run, { reason }) => rebuildAfterIncident(run, reason),
};

const references: Pause = {
  describe(run) {
    const index = run.read(REFS.references);
    const places = index.overlaps.map(
      (o) => `${o.path}:${o.line} (${o.kind})${o.source_path ? ` matches ${o.source_path}` : ""}`,
    );
    return {
      title: "The references share text with the source",
      sections: sectionsOf({
        Folders: run.roots.references.map((root, at) => `${referenceMount(at)} is ${root}`),
        Overlaps: places.slice(0, MAX_LISTED),
      }),
      files: [run.task.store.pathOf(REFS.references)],
      onApprove: "Clean roles may read them, and what they contain is exempt from the leak check.",
      onReject: "The files that overlap are left out of the references.",
      subject: index,
    };
  },
  approve: () => undefined,
  reject(run) {
    const { roots, overlaps } = run.read(REFS.references);
    const refused = new Set(overlaps.map(({ path }) => path));
    const kept = roots.map(({ files }, at) => ({
      files: Object.fromEntries(
        Object.entries(files).filter(([file]) => !refused.has(`${referenceMount(at)}/${file}`)),
      ),
    }));
    run.put(REFS.references, { roots: kept, overlaps: [] });
  },
};

const codeEdits: Pause = {
  async describe(run) {
    const edits = [...(await handEdits(run))];
    return {
      title: "The implementation was edited outside cleanroom",
      sections: sectionsOf({
        Files: edits.slice(0, MAX_LISTED).map(([path, hash]) => (hash ? path : `${path} (deleted)`)),
      }),
      files: [run.roots.implementation],
      onApprove: "The edits are journaled as a person's, and pass the gate before any clean role sees them.",
      onReject: "Nothing: cleanroom never undoes your edits. Undo them yourself, then resume.",
      subject: edits,
    };
  },
  approve: adoptEdits,
  reject: () => undefined,
};

function nothingToReject(message: string, remedy: string): UserError {
  return new UserError("NOTHING_TO_REJECT", message, { remedy });
}
