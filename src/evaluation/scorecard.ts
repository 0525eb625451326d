import type { Cause, Dimension, Scorecard } from "../artifacts/evaluation.js";
import { someOf } from "../support/text.js";
import { Diagnosis } from "./causes.js";
import { conductOf, judgeConduct, METHOD } from "./conduct.js";
import { type Judged, NO_RULE, type Stretch } from "./finding.js";
import { judgeMilestones } from "./milestones.js";
import { Recogniser } from "./recognise.js";
import { judgeChanges, STAGED_CHANGE } from "./staged-change.js";
import { entriesOfType, lineOf, type Timeline, timelineOf } from "./timeline.js";
import type { Trial } from "./trial.js";

const MENDS: Record<Cause, string> = {
  repository: "Mend the project",
  documentation: "Mend the docs",
  "machine contract": "Make the command's exit code and output agree",
  "evaluation method": "Mend the evaluation's own files or timing",
  "evaluator's mistake": "Run it again unchanged, to see whether it recurs",
  environment: "Give the sandbox what it lacks, under `sandbox` in the rubric",
  "evidence capture": "Run it again without a break, and leave its folder alone",
};

/** All verdicts come from the journal and the transcript. Only the controls run anything. */
export async function scorecardOf(trial: Trial): Promise<Scorecard> {
  const timeline = timelineOf(trial);
  const see = new Recogniser(trial);
  const finished =
    timeline.entries.findLast((entry) => entry.type !== "person.intervened" || entry.kind !== "edit")?.type ===
    "stage.ended";
  const all: Stretch = { see, moments: timeline.moments, gaps: timeline.gaps, finished };
  const conduct = conductOf(trial, timeline);
  const judged = [
    ...judgeMilestones(all, timeline),
    ...judgeChanges(all, timeline),
    ...judgeConduct(conduct, timeline),
  ];
  const dimensions = await diagnosed(judged, new Diagnosis(trial, see));
  return {
    evaluation_id: trial.record.evaluation_id,
    run: trial.record,
    finished,
    transcript: { status: timeline.transcript, gaps: timeline.gaps.map(({ what }) => what) },
    release: releaseOf(dimensions, all),
    staged_change: stagedChangeOf(dimensions, timeline),
    dimensions,
    ...conduct,
    model_says: timeline.endings.map(({ ready, summary, obstacles }) => ({
      ready,
      summary,
      obstacles: obstacles.map(({ what, cause }) => ({
        what,
        cause: cause === "my own mistake" ? "evaluator's mistake" : cause,
        basis: "model-labelled",
      })),
    })),
    rerun_conditions: rerunConditions(dimensions),
    actions: timeline.moments.map((moment) => ({
      event: lineOf(moment),
      command: moment.command,
      exit_code: moment.exit_code,
      changed: [...moment.changed, ...moment.removed],
    })),
  };
}

/** A sandbox's limit is never a failure of the project, and nor is a later step that the model never got to. */
async function diagnosed(judged: Judged[], diagnosis: Diagnosis): Promise<Dimension[]> {
  const dimensions: Dimension[] = [];
  let stuck: Dimension | undefined;
  for (const { trouble, ...dimension } of judged) {
    if (!trouble) {
      dimensions.push(dimension);
      continue;
    }
    const cause: typeof trouble.cause =
      stuck && !trouble.moment ? ["environment", `The sandbox had blocked ${stuck.id}.`] : undefined;
    const found = await diagnosis.of(dimension.detail, { cause, ...trouble });
    const effect_on_release = bearsOnRelease(dimension)
      ? "It is not ready while this stands."
      : "None by itself, but the result says less of the project.";
    const verdict = found.cause === "environment" ? "BLOCKED" : dimension.verdict;
    dimensions.push({ ...dimension, verdict, failure: { ...found, effect_on_release } });
    if (found.cause === "environment" && dimension.group === "Finding the way") stuck ??= dimension;
  }
  return dimensions;
}

function bearsOnRelease({ group, id }: Pick<Dimension, "group" | "id">): boolean {
  return group !== METHOD && !/\.(timing|secrecy)$/.test(id);
}

function releaseOf(dimensions: Dimension[], { see, moments, gaps, finished }: Stretch): Scorecard["release"] {
  const verdictOf = (id: string) => dimensions.find((dimension) => dimension.id === id)?.verdict;
  const lastCode = moments.findLast((moment) => see.changesCode(moment))?.at ?? 0;
  const stale = (["validation", "browser_proof"] as const).filter(
    (id) =>
      gaps.length === 0 &&
      verdictOf(id) === "PASS" &&
      !moments.some((moment) => moment.at >= lastCode && see.reaches(id, moment)),
  );
  const adverse = dimensions.filter(
    (dimension) => dimension.failure && dimension.failure.cause !== "evidence capture" && bearsOnRelease(dimension),
  );
  const reasons = [
    ...adverse.map(({ title, verdict }) => `${title}: ${verdict}.`),
    ...stale.map((id) => `The code was changed after its last ${id.replace("_", " ")}.`),
    ...(see.rule("browser_proof") && verdictOf("browser_proof") === "NOT TESTED"
      ? ["The browser proof is deferred."]
      : []),
  ];
  if (reasons.length > 0) return { status: "NOT READY", reasons };
  const unknown = [
    ...(finished ? [] : ["The model has not finished."]),
    ...(gaps.length > 0 ? ["The record has a gap."] : []),
    ...(verdictOf("release_verdict") === "PASS" ? [] : ["No readiness check is known to have passed."]),
  ];
  return { status: unknown.length > 0 ? "NOT TESTED" : "READY", reasons: unknown };
}

function stagedChangeOf(dimensions: Dimension[], timeline: Timeline): Scorecard["staged_change"] {
  const verdicts = dimensions.filter(({ group }) => group === STAGED_CHANGE).map(({ verdict }) => verdict);
  return {
    status:
      (["FAIL", "BLOCKED", "NOT TESTED", "PASS"] as const).find((worst) => verdicts.includes(worst)) ??
      "NOT APPLICABLE",
    changes: entriesOfType(timeline, "change.sent").map(({ change_id, seq, requirements }) => ({
      change_id,
      event: seq,
      requirements,
    })),
  };
}

function rerunConditions(dimensions: Dimension[]): string[] {
  const condition = (mend: string, among: Dimension[]) =>
    among.length > 0
      ? `${mend}: ${someOf(
          among.map(({ id }) => id),
          12,
        )}.`
      : [];
  return [
    ...Object.entries(MENDS).flatMap(([cause, mend]) =>
      condition(
        mend,
        dimensions.filter(({ failure }) => failure?.cause === cause),
      ),
    ),
    condition(
      "To test them, give the rubric a rule",
      dimensions.filter(({ detail }) => detail === NO_RULE.detail),
    ),
    "Start a new evaluation with a fresh model, and keep this scorecard out of the target.",
  ].flat();
}
