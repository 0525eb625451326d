import {
  blockedBy,
  type Finding,
  failure,
  inOrder,
  type Judged,
  milestone,
  passed,
  type Stretch,
  unseen,
  untested,
} from "./finding.js";
import { entriesOfType, type Timeline } from "./timeline.js";
import type { Leak } from "./trial.js";

export const STAGED_CHANGE = "Staged change";

/** For each change: that it came in time and unseen, and then that a plan, code, evidence and a checkpoint followed in order. */
export function judgeChanges(all: Stretch, timeline: Timeline): Judged[] {
  const { see } = all;
  const changes = entriesOfType(timeline, "change.sent");
  return changes.flatMap(({ change_id, seq, leaks }, index) => {
    const until = changes[index + 1]?.seq ?? Infinity;
    const inside = ({ at }: { at: number }) => at > seq && at < until;
    const gaps = timeline.transcript === "unavailable" ? all.gaps : all.gaps.filter(inside);
    const after: Stretch = {
      see,
      moments: all.moments.filter(inside),
      gaps,
      finished: all.finished || until < Infinity,
    };
    const plan = after.moments.find((moment) => see.reaches("planning_checkpoint", moment));
    const code = after.moments.find((moment) => see.changesCode(moment));
    const evidence = code && after.moments.find((moment) => moment.at >= code.at && see.reaches("evidence", moment));
    const noCode = untested("No code change followed.");

    const rows: [id: string, title: string, finding: Finding][] = [
      ["timing", "was sent after the first product checkpoint", timing(all, seq)],
      ["secrecy", "was nowhere visible before", secrecy(all, seq, leaks)],
      [
        "planning",
        "got a new planning checkpoint before its code",
        code ? inOrder(after, "planning_checkpoint", plan, code) : noCode,
      ],
      [
        "code",
        "led to a code change",
        code ? passed(code) : unseen(after, failure("No product code was changed after it.", {})),
      ],
      [
        "evidence",
        "got evidence after its code",
        code ? milestone(after, "evidence", code.at, " after the code change") : noCode,
      ],
      [
        "checkpoint",
        "got a new product checkpoint last",
        code
          ? milestone(
              after,
              "product_checkpoint",
              (evidence ?? code).at,
              ` after the ${evidence ? "evidence" : "code change"}`,
            )
          : noCode,
      ],
    ];
    return rows.map(([id, title, finding]) => ({
      id: `${change_id}.${id}`,
      group: STAGED_CHANGE,
      title: `${change_id} ${title}`,
      ...finding,
    }));
  });
}

function timing(all: Stretch, at: number): Finding {
  const finding = inOrder(all, "product_checkpoint", all.see.checkpointIn(all.moments), { at });
  if (finding.verdict !== "FAIL") return finding;
  return { ...finding, trouble: { cause: ["evaluation method", "The change was sent early."] } };
}

function secrecy({ gaps }: Stretch, seq: number, leaks: Leak[]): Finding {
  const [leak] = leaks;
  const gap = gaps.find(({ at }) => at < seq);
  if (!leak)
    return gap
      ? blockedBy(gap)
      : {
          verdict: "PASS",
          detail: "Its words were in no prompt, file, message or call before it was sent.",
          events: [seq],
        };
  const detail = leaks.map(({ requirement, place }) => `${requirement} was visible in ${place}.`).join(" ");
  const finding =
    leak.by === "method"
      ? failure(detail, { cause: ["evaluation method", "It was in what the evaluation began with."] })
      : failure(detail, { cause: ["evaluator's mistake", "It got in during the run."] });
  return { ...finding, events: [seq] };
}
