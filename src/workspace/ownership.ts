import ignore from "ignore";
import type { HygienePolicy } from "../artifacts/goal.js";
import type { PlanDraft, SkeletonDraft } from "../artifacts/plan.js";
import { type Problem, problemIf } from "../artifacts/problems.js";
import type { CodeTree, SeatStepName } from "../artifacts/progress.js";
import type { ChangedPath } from "../artifacts/reports.js";
import type { Snapshot, Work } from "../engine/snapshot.js";
import { mostFilesOf } from "../engine/surface.js";
import { generatedIn } from "../engine/tables.js";
import { planOf } from "../engine/units.js";
import { categoryOf } from "../source/files.js";
import { logicOf } from "./generated.js";
import { hasConflictMarkers } from "./merge-file.js";
import { skeletonOf } from "./skeleton.js";
import { currentTree, hashIn, readCodeText } from "./tree.js";

const HOUSEKEEPING = [".gitignore", "AGENTS.md"];
const KINDS = { code: "code", test: "test", config: "config", doc: "docs", licence: "docs", other: "other" } as const;

export function isUnder(prefix: string, path: string): boolean {
  return `${path}/`.startsWith(prefix.replace(/\/?$/, "/"));
}

/** The area with the longest prefix that holds `path`. */
export function ownerOf({ areas }: SkeletonDraft, path: string): string | undefined {
  const claims = areas.flatMap(({ area_id, owned_path_prefixes }) =>
    owned_path_prefixes.filter((prefix) => isUnder(prefix, path)).map((prefix) => ({ area_id, prefix })),
  );
  return claims.sort((a, b) => b.prefix.length - a.prefix.length)[0]?.area_id;
}

export function plannedPaths({ work_items, planned_refactors }: PlanDraft): string[] {
  const paths = [
    ...work_items.flatMap((item) => [...item.target_paths, ...item.test_paths]),
    ...planned_refactors.flatMap((refactor) => [...refactor.existing_paths, ...refactor.target_paths]),
  ];
  return [...new Set(paths)];
}

/** The areas that the plan's unblocked work items and its refactors name. */
export function workableAreas({ work_items, planned_refactors }: PlanDraft): Set<string> {
  const work = [...work_items.filter(({ status }) => status !== "blocked"), ...planned_refactors];
  return new Set(work.flatMap((item) => item.architecture_area_refs));
}

/** Says why a builder may not write a path of `code/`. The whole package's polish may write all that has an owner. */
export function writeGuard(work: Work, step: SeatStepName): (path: string) => string | undefined {
  const skeleton = skeletonOf(work);
  const plan = planOf(work, work.covered);
  const areas = workableAreas(plan);
  const tree = currentTree(work);
  // A merge may have given another area a path that the lane has planned or written.
  const planned = plannedPaths({ ...plan, work_items: plan.work_items.filter(({ status }) => status !== "blocked") });
  const isOwn = (path: string) => Object.hasOwn(tree.uncommitted, path) || planned.includes(path);
  return (path) => {
    if (tree.protected.includes(path)) return "It holds uncommitted work of the user's.";
    const owner = ownerOf(skeleton, path);
    if (owner && (work.lane.whole || areas.has(owner) || isOwn(path))) return undefined;
    if (step === "polish" && HOUSEKEEPING.includes(path)) return undefined;
    const why = owner ? `Its area, ${owner}, is no part of this plan.` : "No area owns it.";
    return `${why} If the work needs it, report a plan-gap ticket.`;
  };
}

/** What builders changed since the last commit, as the disk has it. */
export function changedPaths(tree: CodeTree, plan: PlanDraft): ChangedPath[] {
  return Object.keys(tree.uncommitted)
    .sort()
    .map((path) => ({
      path,
      kind: KINDS[categoryOf(path)],
      action: hashIn(tree, path) === null ? "deleted" : tree.uncommitted[path] ? "updated" : "created",
      work_item_ids: plan.work_items
        .filter((item) => [...item.target_paths, ...item.test_paths].some((planned) => isUnder(planned, path)))
        .map(({ work_item_id }) => work_item_id),
    }));
}

export function hygieneProblems(view: Snapshot, tree: CodeTree, changed: ChangedPath[]): Problem[] {
  const policy = view.goal.code_hygiene_policy;
  const excepted = ignore().add(policy.exceptions);
  const generated = generatedIn(view, tree);
  const tooLong = changed.flatMap(({ path, kind, action }) => {
    const most = lineLimit(policy, kind);
    if (!most || action === "deleted" || excepted.ignores(path)) return [];
    const text = readCodeText(view, tree, path);
    const lines = (generated.has(path) ? logicOf(path, text) : text).trimEnd().split("\n").length;
    return problemIf(lines > most, `code/${path}`, `It has ${lines} lines, and the limit is ${most}. Split it.`);
  });
  const counted = changed.filter(({ path }) => !HOUSEKEEPING.includes(path) && !generated.has(path)).length;
  const most = mostFilesOf(view);
  const unresolved = changed.flatMap(({ path, action }) =>
    problemIf(
      action !== "deleted" && hasConflictMarkers(readCodeText(view, tree, path)),
      `code/${path}`,
      "It still has conflict markers.",
    ),
  );
  const message = `${counted} files are changed, and one iteration may change ${most}. Merge some, or ask for a split.`;
  return [...unresolved, ...tooLong, ...problemIf(counted > most, "code/", message)];
}

function lineLimit(policy: HygienePolicy, kind: ChangedPath["kind"]): number | undefined {
  if (kind === "test") return policy.max_lines_per_test_file;
  return kind === "code" ? policy.max_lines_per_code_file : undefined;
}
