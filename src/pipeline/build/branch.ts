import { giveFeedback } from "../../engine/rounds.js";
import { lookAgain } from "../../engine/sight.js";
import type { LaneTransaction } from "../../engine/snapshot.js";
import { planOf } from "../../engine/units.js";
import { someOf } from "../../support/text.js";
import { usersOwnFiles } from "../../workspace/hand-edits.js";
import { catchUp } from "../../workspace/lanes.js";
import { isUnder, plannedPaths } from "../../workspace/ownership.js";
import { currentTree } from "../../workspace/tree.js";
import type { Ending, Step } from "../step.js";

/** Gives the lane a folder with the code that has landed, or brings the one that it has up to that. */
export const branch: Step = async (work) => {
  const usersOwn = await usersOwnFiles(work);
  return (tx) => {
    takeInLanded(tx, usersOwn);
    return "done";
  };
};

/** Returns the files in conflict, of which the next builder is told. */
export function takeInLanded(tx: LaneTransaction, usersOwn: string[]): string[] {
  const conflicts = catchUp(tx, usersOwn);
  lookAgain(tx, true);
  if (conflicts.length > 0) {
    giveFeedback(
      tx,
      "implement",
      `Other units have landed, and are merged into code/. They changed these files too: ${conflicts.join(", ")}. ` +
        "Make each serve both units. Where the changes overlap, the lines stand between markers that begin with <<<<<<<<<: remove those. Change nothing else.",
    );
  }
  return conflicts;
}

/** No builder is paid to change a file that holds the user's own uncommitted work. */
export function checkPaths(tx: LaneTransaction): Ending {
  const planned = plannedPaths(planOf(tx, tx.covered));
  const inTheWay = currentTree(tx).protected.filter((path) => planned.some((prefix) => isUnder(prefix, path)));
  return inTheWay.length > 0 ? blockedBy(inTheWay) : "done";
}

export function blockedBy(usersOwn: string[]): Ending {
  const message = `The plan changes ${someOf(usersOwn)}, where you have uncommitted work. Commit or stash it first.`;
  return { result: "moved", halt: { id: "unit-blocked", message } };
}
