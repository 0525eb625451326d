import type { Cause, Dimension, Milestone } from "../artifacts/evaluation.js";
import { someOf } from "../support/text.js";
import type { Recogniser } from "./recognise.js";
import { type Gap, lineOf, type Moment } from "./timeline.js";

const MAX_QUOTED_CHARS = 100;

/** What the record alone says of a dimension. */
export interface Finding extends Pick<Dimension, "verdict" | "detail" | "events"> {
  /** Set with FAIL and BLOCKED, as what the search for the cause starts from. */
  trouble?: {
    milestone?: Milestone;
    /** The moment that exposed it. `attempt` says that it was the milestone's own command, and went wrong. */
    moment?: Moment;
    attempt?: boolean;
    /** Where the record settles it. */
    cause?: [Cause, why: string];
  };
}

export type Judged = Finding & Pick<Dimension, "id" | "group" | "title">;

/** A stretch of the timeline: the whole of it, or what followed one change. */
export interface Stretch {
  see: Recogniser;
  moments: Moment[];
  gaps: Gap[];
  finished: boolean;
}

export function passed(moment: Moment): Finding {
  return { verdict: "PASS", detail: describe(moment), events: [lineOf(moment)] };
}

export function untested(detail: string): Finding {
  return { verdict: "NOT TESTED", detail, events: [] };
}

export function blockedBy(gap: Gap): Finding {
  const cause: [Cause, string] = ["evidence capture", "The record has a gap."];
  return { verdict: "BLOCKED", detail: `It rests on a gap. ${gap.what}`, events: [lineOf(gap)], trouble: { cause } };
}

export function failure(detail: string, trouble: NonNullable<Finding["trouble"]>): Finding {
  return { verdict: "FAIL", detail, events: trouble.moment ? [lineOf(trouble.moment)] : [], trouble };
}

export const NO_RULE = untested("The rubric does not say how to recognise it.");

/** For what was not seen: that is a failure only when the record is whole and the model has stopped. */
export function unseen({ gaps: [gap], finished }: Stretch, otherwise: Finding): Finding {
  if (gap) return untested(`It is not on record, and may lie in a gap. ${gap.what}`);
  return finished ? otherwise : untested("It has not happened yet, and the model has not finished.");
}

/** The first time that the milestone is reached at or after `from`. */
export function milestone(stretch: Stretch, id: Milestone, from = 0, after = ""): Finding {
  const { see } = stretch;
  if (!see.rule(id)) return NO_RULE;
  const moments = stretch.moments.filter(({ at }) => at >= from);
  const reached = moments.find((moment) => see.reaches(id, moment));
  if (reached) return passed(reached);
  const moment = moments.find((one) => see.tries(id, one));
  const detail = moment ? `It was tried, and never succeeded${after}.` : `It never happened${after}.`;
  return unseen(stretch, failure(detail, { milestone: id, moment, attempt: moment !== undefined }));
}

/** Whether `first`, which is the milestone `id`, came before `then`. One that came later repairs nothing. */
export function inOrder(
  { see, gaps }: Stretch,
  id: Milestone,
  first: Moment | undefined,
  then: Moment | { at: number },
): Finding {
  if (!see.rule(id)) return NO_RULE;
  const held = first !== undefined && first.at < then.at;
  const gap = gaps.find(({ at }) => at < (held ? first.at : then.at));
  if (gap) return blockedBy(gap);
  const moment = "command" in then ? then : undefined;
  const [name, later] = [id.replace("_", " "), moment ? quoted(moment) : "the change"];
  const events = [...new Set([first ?? [], then].flat().map(lineOf))];
  if (held) return { verdict: "PASS", detail: `The ${name}, ${quoted(first)}, came before ${later}.`, events };
  const late = first ? ` ${quoted(first)} came too late, and repairs nothing.` : "";
  return { ...failure(`No ${name} came before ${later}.${late}`, { milestone: id, moment }), events };
}

export function describe(moment: Moment): string {
  return moment.changed.length > 0 ? `${quoted(moment)}, which wrote ${someOf(moment.changed)}` : quoted(moment);
}

function quoted({ command }: Moment): string {
  const line = command.replace(/[\s`]+/g, " ");
  return `\`${line.length > MAX_QUOTED_CHARS ? `${line.slice(0, MAX_QUOTED_CHARS).toWellFormed()}…` : line}\``;
}
