import { Trial } from "../artifacts/parity.js";
import { LEAST_REACH } from "../artifacts/reach.js";
import { scoreWords, tallyWords } from "../parity/tally.js";
import { plural, someOf } from "../support/text.js";
import type { SessionRef, TaskEvent } from "../task/events.js";
import { examinedWords, isFlawless } from "../views/examined.js";
import { type Line, MARKS, type Span, styled } from "./output.js";

export const ACTOR_WIDTH = 12;

/** The log's lines for an event outside any session. `unit` is the lane that they are about. */
export function taskLines(event: Exclude<TaskEvent, SessionRef>, unit: string | null): Line[] {
  const inLane = (mark: Span, actor: string, text: string, aside?: string) =>
    row(mark, actor, about(text, unit), aside);
  const { done, warning, failed } = MARKS;
  switch (event.type) {
    case "run.started":
      return (event.budget_notes ?? []).map((text) => row(warning, "budget", text));
    case "sandbox.ready":
      return [
        event.backend === "none"
          ? row(warning, "sandbox", "none: commands run with your rights")
          : row(done, "sandbox", "passed its self-test", event.backend),
      ];
    case "runner.proven": {
      const masked = event.masked.length > 0 ? `hides ${plural(event.masked.length, "path")} with the original` : "";
      return [row(done, "sandbox", "starts the test runner", masked)];
    }
    case "source.indexed":
      return [row(done, "source", `indexed ${plural(event.files, "file")}`)];
    case "iteration.started":
      return ["", styled("bold", `Iteration ${event.number}: ${event.unit_id}`)];
    case "iteration.ended":
      if (event.covered) return [row(done, "coverage", `${event.unit_id} is covered`)];
      return [
        row(warning, "coverage", `${event.unit_id} has ${plural(event.gaps.length, "gap")}`),
        ...event.gaps.slice(0, 5).map((gap) => row(" ", "", `- ${gap}`)),
      ];
    case "gate.crossed":
      return [inLane(done, "wall", `let ${plural(Object.keys(event.files).length, "file")} cross to the clean side`)];
    case "ticket.raised":
      return [inLane(warning, "ticket", `${event.ticket_id} was raised`, event.kind)];
    case "code.adopted":
      return [row(done, "code", `took in ${plural(event.paths.length, "file")} that no role wrote`)];
    case "code.verified":
      return [event.passed ? inLane(done, "checks", "passed") : inLane(failed, "checks", "failed")];
    case "code.screened":
      if (event.verdict === "block") return [inLane(failed, "leak check", "the code matches the original")];
      // A final polish often changes nothing.
      if (event.verdict === "nothing-read" && event.unit_id && !unit)
        return [row(" ", "leak check", "had no changed text to compare")];
      if (event.verdict === "nothing-read") return [inLane(warning, "leak check", "had no text to compare")];
      if (event.verdict === "clear") return [inLane(done, "leak check", "found no match in the code")];
      return [inLane(warning, "leak check", "found something in the code to review")];
    case "cases.written": {
      const tiers = Object.entries(event.tiers).map(([tier, count]) => `${count} ${tier}`);
      return event.obstacle
        ? [
            inLane(
              warning,
              "cases",
              `are unconfirmed, since the original cannot be run. ${event.obstacle}`,
              tiers.join(" · "),
            ),
          ]
        : [inLane(done, "cases", "were confirmed on the original", tiers.join(" · "))];
    }
    case "reach.measured": {
      const { lines, obstacle, added } = event;
      if (!lines) return [inLane(warning, "reach", `was not measured. ${obstacle}`)];
      const mark = lines.reached >= lines.total * LEAST_REACH ? done : warning;
      const words = `${lines.reached} of the original's ${plural(lines.total, "line")}`;
      return [inLane(mark, "reach", added === undefined ? words : `${words}, with ${plural(added, "new case")}`)];
    }
    case "code.generated":
      return [inLane(done, "tables", `generated ${plural(Object.keys(event.files).length, "file")}`)];
    case "cases.revealed":
      return [inLane(warning, "cases", `${plural(event.case_ids.length, "failed case")} will become visible`)];
    case "code.scored": {
      const flawless = Trial.options.every((trial) => event[trial].passed === event[trial].total);
      return [inLane(flawless ? done : warning, "parity", scoreWords(event))];
    }
    case "package.examined":
      return ["", row(isFlawless(event) ? done : warning, "package", examinedWords(event))];
    case "holdout.scored":
      return ["", row(event.passed === event.total ? done : warning, "holdout", tallyWords(event))];
    case "code.committed":
      return [inLane(done, "git", `committed ${plural(event.paths.length, "file")}`, event.commit.slice(0, 7))];
    case "verdict.derived":
      return [inLane(done, "verdict", "came from the checks alone")];
    case "code.merged":
      return event.conflicts.length > 0
        ? [inLane(warning, "merge", `sent ${someOf(event.conflicts)} back to the builder`)]
        : [inLane(done, "merge", "took in the code of other units")];
    case "code.landed":
      return [row(done, "code", `${event.whole ? "the polish" : event.unit_id} has landed`)];
    case "dependencies.installed":
      return [row(done, "packages", `installed ${someOf(event.packages)}`)];
    case "work.quarantined":
      return [row(warning, "quarantine", event.reason, event.folder)];
    case "rebuild.replayed":
      return [inLane(warning, "recording", `leaves out ${event.left_out}, whose work matched the original`)];
    case "incident.opened":
      return [inLane(failed, "incident", `${event.incident_id}: ${event.cause}`)];
    default:
      return [];
  }
}

export function about(text: string, unit: string | null): string {
  return unit ? `${text} (${unit})` : text;
}

export function row(mark: Span, actor: string, text: string, aside = ""): Line {
  const oneLine = text.replace(/\s*\n\s*/g, " ");
  return [mark, ` ${actor.padEnd(ACTOR_WIDTH)} ${oneLine}`, ...(aside ? [styled("dim", `  ${aside}`)] : [])];
}
