import type { Scorecard } from "../artifacts/evaluation.js";
import { plural } from "../support/text.js";
import { filesBelow, matcher, textsBelow } from "./files.js";
import { blockedBy, describe, type Finding, failure, type Judged } from "./finding.js";
import { succeeded } from "./recognise.js";
import { entriesOfType, lineOf, type Moment, type Timeline } from "./timeline.js";
import type { Trial } from "./trial.js";

export const METHOD = "The evaluation itself";

/** These answer a question with their exit code. */
const ASKS = /^(grep|rg|diff|cmp|test|which|command|false|git (diff|grep))\b/;
/** A shorter line could be in any file. */
const TELLING_CHARS = 30;

type Conduct = Pick<Scorecard, "dead_ends" | "interventions" | "evaluation_files_found">;

export function conductOf(trial: Trial, timeline: Timeline): Conduct {
  const { moments } = timeline;
  const aimOf = ({ command }: Moment) => command.split(/\s+/, /^\w+ run /.test(command) ? 3 : 2).join(" ");
  const deadEnds = moments.filter(
    (moment) => !succeeded(moment) && !(moment.exit_code === 1 && ASKS.test(moment.command)),
  );
  return {
    dead_ends: deadEnds.map((moment) => {
      const recovery = moments.find(
        (later) => later.at > moment.at && succeeded(later) && aimOf(later) === aimOf(moment),
      );
      return {
        event: lineOf(moment),
        what: `${describe(moment)} ended with ${moment.exit_code ?? "a limit"}`,
        recovered_at: recovery ? lineOf(recovery) : null,
      };
    }),
    interventions: entriesOfType(timeline, "person.intervened").map(({ seq, user, kind, detail }) => ({
      event: seq,
      what: `${user} (${kind}): ${detail}`,
    })),
    evaluation_files_found: evaluationFilesFound(trial, moments),
  };
}

/** Whether the result says something of the project, and not of how the evaluation was run. */
export function judgeConduct(
  { interventions, evaluation_files_found: found }: Conduct,
  { gaps: [gap] }: Timeline,
): Judged[] {
  const held = (detail: string): Finding => ({ verdict: "PASS", detail, events: [] });
  const spoiled = (sightings: Conduct["interventions"], noun: string, why: string): Finding => ({
    ...failure(`${plural(sightings.length, noun)}. The first: ${sightings[0]?.what}`, {
      cause: ["evaluation method", why],
    }),
    events: sightings.map(({ event }) => event),
  });
  const rows: [id: string, title: string, finding: Finding][] = [
    [
      "transcript",
      "The transcript is complete",
      gap ? blockedBy(gap) : held("Each call is in both the transcript and the journal."),
    ],
    [
      "unaided",
      "No person intervened",
      interventions.length > 0
        ? spoiled(interventions, "intervention", "A person helped.")
        : held("None is on record."),
    ],
    [
      "unprompted",
      "The model read no evaluation file",
      found.length > 0
        ? spoiled(found, "file", "The files were left in the target.")
        : gap
          ? blockedBy(gap)
          : held("No call opened one."),
    ],
  ];
  return rows.map(([id, title, finding]) => ({ id, group: METHOD, title, ...finding }));
}

/** A listing that only shows a file's name does not count. */
function evaluationFilesFound({ received, record }: Trial, moments: Moment[]): Conduct["evaluation_files_found"] {
  const files = textsBelow(received, filesBelow(received).filter(matcher(record.rubric.evaluation_files)));
  return [...files].flatMap(([path, text]) => {
    const lines = text.split("\n").filter((line) => line.trim().length >= TELLING_CHARS);
    const moment = moments.find(
      ({ command, output }) => command.includes(path) || lines.some((line) => output.includes(line.trim())),
    );
    return moment ? { event: lineOf(moment), what: path } : [];
  });
}
