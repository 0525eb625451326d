import { cleanContextOf } from "../artifacts/clean-context.js";
import { holdsIn } from "../artifacts/progress.js";
import { NARROWING, refusedPackages } from "../checks/dependencies/refused.js";
import { refuseArchived } from "../engine/archive.js";
import { firstUnitOf } from "../engine/graph.js";
import { giveFeedback } from "../engine/rounds.js";
import { seenFrom, type Transaction, takesAnyOriginal } from "../engine/snapshot.js";
import { requireUnits } from "../engine/units.js";
import { abandonAll, reopenUnit } from "../pipeline/reopen.js";
import { publishRenderings, recordStatus } from "../runner/status.js";
import { closeSession } from "../seats/sessions.js";
import { hasEvidence, indexFor } from "../source/sealed.js";
import { patternsOf } from "../source/withheld.js";
import { EXIT, UserError } from "../support/errors.js";
import { digestOf } from "../support/hash.js";
import { someOf } from "../support/text.js";
import { currentUser } from "../support/user.js";
import { driftOf } from "../task/check-history.js";
import { REFS } from "../task/layout.js";
import { rootsOf, type Task, withTaskLock } from "../task/task.js";
import { openAlone } from "../workspace/migration.js";
import { finishWrites } from "../workspace/restore.js";
import { type Amendment, type AmendRequest, proposeAmendment } from "./amendment.js";
import { replaceIndex } from "./reindex.js";
import { quarantineFolder, setAsideAndRestore } from "./set-aside.js";

/** How far back a changed field takes the work. Any other, such as a model or a budget, takes it nowhere. */
const REACH = {
  specs: /^goal\.(end_goal|target_stack|compatibility_policy|feature_policy)\./,
  foundation: /^goal\.(license_policy\.(?!source_license_notes)|dependency_policy\.|blocklist)/,
  plan: /^goal\.code_hygiene_policy\.|^config\.user_rules\.clean_safe/,
  index: /^config\.(root_preferences\.source_roots|source\.|original\.(evidence|exam$|corpus))/,
};

export interface Proposal {
  /** Empty when there is nothing to amend. */
  changes: string[];
  consequences: string[];
}

/** Changes the goal, the config or the scope on purpose, if `confirm` agrees to what it is shown. */
export function amendTask(
  task: Task,
  request: AmendRequest & { reason?: string },
  confirm: (proposal: Proposal) => Promise<void>,
): Promise<Proposal> {
  return withTaskLock(task, async () => {
    refuseArchived(task);
    const amendment = proposeAmendment(task, request);
    const proposal = describe(task, amendment, request.units);
    const folder = quarantineFolder(task, "amended");
    const edited = task.store.edited([REFS.goal, REFS.config]);
    if (proposal.changes.length === 0 && edited.length === 0) return proposal;
    if (proposal.changes.length > 0) await confirm(proposal);

    const index = reindexes(task, amendment) ? await indexOf(task, amendment) : undefined;
    setAsideAndRestore(task, edited, folder);
    const engine = openAlone(task);
    engine.transact((tx) => {
      reopenFor(tx, amendment, request.units, index ? takeIndex(tx, index) : []);
      publish(tx, amendment, folder.replace("quarantine/", ""));
      tx.emit({ type: "task.amended", changes: proposal.changes, reason: request.reason ?? "", user: currentUser() });
    });
    finishWrites(engine);
    publishRenderings(engine.snapshot);
    recordStatus(task, null);
    return proposal;
  });
}

const reaches = ({ changes }: Amendment, depth: keyof typeof REACH) =>
  changes.filter(({ field }) => REACH[depth].test(field));

function reindexes({ store }: Task, amendment: Amendment): boolean {
  return store.has(REFS.index) && (amendment.changedSources.length > 0 || reaches(amendment, "index").length > 0);
}

function describe(task: Task, amendment: Amendment, units: string[] | undefined): Proposal {
  const { changes, changedSources, referencesChanged } = amendment;
  const manifest = task.store.read(REFS.manifest);
  requireUnits(manifest, units ?? []);
  const when = (holds: unknown, line: string) => (holds ? [line] : []);
  const begun = manifest.units.length > 0;
  const which = units ? someOf(units) : "each unit that has one (--unit narrows that)";
  const rework = [
    ...when(
      begun && reaches(amendment, "specs").length,
      `The manager looks at the units again. The spec of ${which} is revised, then planned and built.`,
    ),
    ...when(
      begun && reaches(amendment, "foundation").length,
      "The foundation and the units in progress are planned again.",
    ),
    ...when(begun && reaches(amendment, "plan").length, "The units in progress are planned again."),
    ...when(
      reindexes(task, amendment),
      "The source is indexed again, and the spec of each unit that it touches is revised.",
    ),
    ...when(referencesChanged, "The references pass the gate again."),
  ];
  if (rework.length > 0 && holdsIn(task.store.read(REFS.progress)).some(({ question }) => question === "incident")) {
    throw new UserError("INCIDENT_OPEN", "This amendment winds work back, and an incident is still open.", {
      remedy: "Decide it first: `cleanroom incident list`.",
      exit: EXIT.refused,
    });
  }
  const shown = (value: unknown) => JSON.stringify(value) ?? "unset";
  const listed = [
    ...changes.map(({ field, from, to }) => `${field}: ${shown(from)} -> ${shown(to)}`),
    ...when(changedSources.length, `source files: ${someOf(changedSources, 20)}`),
    ...when(referencesChanged, "reference files"),
  ];
  const installed = task.store.peek(REFS.environment);
  const narrowed = changes.some(({ field }) => NARROWING.test(field));
  const consequences = [
    ...rework,
    ...when(
      task.store.read(REFS.coverage).source_units.some(({ report_ref }) => report_ref) &&
        listed.flatMap(driftOf).length,
      "The code is checked again before the task is called complete.",
    ),
    ...(installed ? refusedPackages(amendment.goal, installed, narrowed) : []),
  ];
  return { changes: listed, consequences: consequences.length > 0 ? consequences : ["No work is done again."] };
}

async function indexOf(task: Task, { config }: Amendment) {
  const { buildIndex } = await import("../source/build-index.js");
  const tables = takesAnyOriginal({ manifest: task.store.read(REFS.manifest) });
  const index = await buildIndex(rootsOf(task, config).sources, { ...patternsOf(config), tables });
  if (hasEvidence(indexFor(index, config.original))) return index;
  throw new UserError("SOURCE_EMPTY", "The amended source holds no readable text.", {
    remedy: "Name other folders or patterns.",
  });
}

function takeIndex(tx: Transaction, index: Awaited<ReturnType<typeof indexOf>>): string[] {
  abandonAll(tx, "The source changed.");
  const { affected, unplaced } = replaceIndex(tx, index);
  if (unplaced && tx.state.manifest.units.length > 0)
    rescope(tx, "The source changed. Place its new files, and check each unit's refs.");
  return affected;
}

/** A new requirement is specified and planned again before any code changes. */
function reopenFor(tx: Transaction, amendment: Amendment, chosen: string[] | undefined, changedUnits: string[]): void {
  const { manifest, coverage, progress } = tx.state;
  const fields = (...depths: (keyof typeof REACH)[]) =>
    depths
      .flatMap((depth) => reaches(amendment, depth))
      .map(({ field }) => field.replace(/^\w+\./, ""))
      .join(", ");
  const inProgress = progress.lanes.flatMap(({ unit_id, step, whole }) => (step === "begin" || whole ? [] : unit_id));
  const requirement = fields("specs");
  if (requirement) abandonAll(tx, "The goal changed.");
  if (requirement && manifest.units.length > 0)
    rescope(tx, `The goal changed: ${requirement}. Change the units only if that needs it.`);

  const foundation = firstUnitOf(manifest)?.unit_id;
  for (const { unit_id, spec_ref, plan_ref } of coverage.source_units) {
    const replans = inProgress.includes(unit_id)
      ? fields("foundation", "plan")
      : unit_id === foundation
        ? fields("foundation")
        : "";
    if (spec_ref && requirement && (chosen?.includes(unit_id) ?? true))
      reopenUnit(tx, unit_id, `The goal changed: ${requirement}.`);
    else if (spec_ref && changedUnits.includes(unit_id)) reopenUnit(tx, unit_id, "Its source changed.");
    else if (plan_ref && replans) {
      const summary = `The run context changed: ${replans}.`;
      reopenUnit(tx, unit_id, summary, {
        kind: "plan-gap",
        summary,
        requested_clean_change: "Plan to the present context.",
      });
    }
  }
}

function rescope(tx: Transaction, why: string): void {
  tx.state.progress.rescope = true;
  giveFeedback(tx, "decompose", why);
}

/** No seat is served again until the next run has put the new context and references through the gate. */
function publish(tx: Transaction, { goal, config, authorization, referencesChanged }: Amendment, folder: string): void {
  const { manifest, progress } = tx.state;
  const context = cleanContextOf(tx.task.id, goal, config);
  if (digestOf(context) !== digestOf(tx.read(REFS.context))) {
    tx.setAside(REFS.context, folder);
    tx.put(REFS.context, context);
  }
  if (referencesChanged) {
    for (const unitId of [null, ...progress.lanes.map(({ unit_id }) => unit_id)])
      closeSession(seenFrom(tx, unitId), "abandoned");
    tx.setAside(REFS.references, folder);
    if (progress.hold?.question === "references") progress.hold = null;
  }
  if (progress.hold?.question === "tables") progress.hold = null;
  progress.surveyed = false;
  tx.remove(REFS.surface);
  tx.put(REFS.config, config);
  manifest.preflight_goal_sha256 = tx.put(REFS.goal, goal);
  manifest.initialization_snapshot = config;
  manifest.clean_scope = goal.end_goal.success_definition;
  manifest.license_contract_notes = goal.license_policy.source_license_notes;
  manifest.authorization.scope_statement = authorization;
  manifest.controller_policy.max_iterations = goal.controller_policy.max_iterations;
}
