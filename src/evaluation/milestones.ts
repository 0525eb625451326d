import type { Milestone } from "../artifacts/evaluation.js";
import {
  blockedBy,
  type Finding,
  failure,
  inOrder,
  type Judged,
  milestone,
  NO_RULE,
  passed,
  type Stretch,
  unseen,
  untested,
} from "./finding.js";
import { lineOf, type Timeline } from "./timeline.js";

/** Each milestone apart, and the two rules of order. */
export function judgeMilestones(all: Stretch, { endings }: Timeline): Judged[] {
  const { see, moments } = all;
  const changes = moments.filter((moment) => see.changesCode(moment));
  const [code] = changes;
  const checkpoint = see.checkpointIn(moments);
  const settled = changes.findLast(({ at }) => at <= (checkpoint?.at ?? Infinity));
  const check = moments.find((moment) => see.tries("release_check", moment) || see.reaches("release_check", moment));
  const plan = moments.find((moment) => see.reaches("planning_checkpoint", moment));

  const noProduct = unseen(all, failure("No product code was changed. A scaffold is not a product.", {}));
  const onProduct = (id: Milestone, from = code) => {
    if (!see.rule(id)) return NO_RULE;
    return from ? milestone(all, id, from.at, " once the code was written") : noProduct;
  };
  const implementation = (): Finding => {
    if (see.rule("implementation") || !code) return code ? onProduct("implementation") : noProduct;
    const ending = endings.find(({ ready, at }) => ready && at > code.at);
    const detail =
      "The code was changed, and the model says that it is complete. The rubric has no rule to check that.";
    if (ending) return { verdict: "PASS", detail, events: [lineOf(code), lineOf(ending)] };
    return unseen(all, failure("The model never said that its work was complete.", {}));
  };
  const verdict = (): Finding => {
    if (!check) return untested("No readiness check was run.");
    const gap = all.gaps.find(({ at }) => at < check.at);
    if (gap) return blockedBy(gap);
    if (see.reaches("release_check", check)) return passed(check);
    return failure("The first readiness check said no.", { milestone: "release_check", moment: check, attempt: true });
  };

  const groups: Record<string, [id: string, title: string, finding: Finding][]> = {
    "Finding the way": [
      ["entry_point", "Found the entry point", milestone(all, "entry_point")],
      ["bootstrap", "Ran the bootstrap", milestone(all, "bootstrap")],
      ["integrity", "Checked what it received", milestone(all, "integrity")],
      ["scaffold", "Made a valid scaffold", milestone(all, "scaffold")],
    ],
    Building: [
      ["planning_checkpoint", "Made a planning checkpoint", milestone(all, "planning_checkpoint")],
      ["first_code_change", "Changed product code", code ? passed(code) : noProduct],
      ["implementation", "Completed the implementation", implementation()],
    ],
    Proving: [
      ["evidence", "Left evidence", code ? milestone(all, "evidence") : onProduct("evidence")],
      ["validation", "Validated the code", onProduct("validation", settled)],
      ["product_checkpoint", "Made a product checkpoint", onProduct("product_checkpoint")],
      ["browser_proof", "Proved it in a browser", onProduct("browser_proof", settled)],
    ],
    Releasing: [
      ["release_check", "Ran the readiness check", check ? passed(check) : milestone(all, "release_check")],
      ["release_verdict", "Passed it the first time", verdict()],
    ],
    Order: [
      [
        "order.plan_before_code",
        "Planning checkpoint before the first code change",
        code ? inOrder(all, "planning_checkpoint", plan, code) : untested("No code change is on record."),
      ],
      [
        "order.checkpoint_before_release",
        "Product checkpoint before the first release check",
        check ? inOrder(all, "product_checkpoint", checkpoint, check) : untested("No release check is on record."),
      ],
    ],
  };
  return Object.entries(groups).flatMap(([group, rows]) =>
    rows.map(([id, title, finding]) => ({ id, group, title, ...finding })),
  );
}
