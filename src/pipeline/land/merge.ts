import { sightOf } from "../../engine/sight.js";
import { digestOf } from "../../support/hash.js";
import { usersOwnFiles } from "../../workspace/hand-edits.js";
import { skeletonOf } from "../../workspace/skeleton.js";
import { currentTree, treeHash } from "../../workspace/tree.js";
import { blockedBy, takeInLanded } from "../build/branch.js";
import type { Step } from "../step.js";

/** Merges what has landed since the lane branched. From here until it has settled, other lanes wait to land. */
export const merge: Step = async (work) => {
  const usersOwn = await usersOwnFiles(work);
  return (tx) => {
    const { lane } = tx;
    const inTheWay = usersOwn.filter((path) => Object.hasOwn(currentTree(tx).uncommitted, path));
    lane.landing = inTheWay.length === 0;
    if (!lane.landing) return blockedBy(inTheWay);

    const checked = () => digestOf([treeHash(currentTree(tx)), sightOf(tx).cases, skeletonOf(tx).entry]);
    const before = checked();
    const conflicts = takeInLanded(tx, usersOwn);
    if (conflicts.length === 0 && checked() === before) return "done";
    tx.emit({ type: "code.merged", unit_id: lane.unit_id, tree_sha256: treeHash(currentTree(tx)), conflicts });
    return conflicts.length > 0 ? "conflict" : "merged";
  };
};
