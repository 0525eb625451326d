import type { Dependency, PlanDraft, SkeletonDraft } from "../../artifacts/plan.js";
import { closest, inFile, type Problem, problemIf, repeatedIn } from "../../artifacts/problems.js";
import { obligationsOf } from "../../artifacts/spec.js";
import { entryProblems } from "../../checks/briefing.js";
import { planPolicyProblems } from "../../checks/dependencies/policy.js";
import { portProblems } from "../../checks/port/mapping-checks.js";
import { VISIBLE_CASES } from "../../checks/visible-check.js";
import type { Snapshot, Work } from "../../engine/snapshot.js";
import { mostFilesOf } from "../../engine/surface.js";
import { specOf } from "../../engine/units.js";
import { ownerOf, plannedPaths } from "../../workspace/ownership.js";

/** The file without which a project in that language is no package. */
const MANIFESTS: [RegExp, string[]][] = [
  [/^(java|type)script$|^[jt]s$|^node/i, ["package.json"]],
  [/^python/i, ["pyproject.toml", "setup.cfg", "setup.py"]],
  [/^rust$/i, ["Cargo.toml"]],
  [/^go(lang)?$/i, ["go.mod"]],
];

export async function planProblems(work: Work, skeleton: SkeletonDraft, plan: PlanDraft): Promise<Problem[]> {
  const { programs } = await work.commands.toolchain();
  return [
    ...inFile("skeleton-draft", [...skeletonProblems(work, skeleton), ...entryProblems(work, skeleton)]),
    ...portProblems(work, skeleton, plan),
    ...inFile("plan-draft", [
      ...pathProblems(work, skeleton, plan),
      ...obligationProblems(work, plan),
      ...commandProblems(plan, [...new Set([...programs, ...plan.dependencies.map(programOf)])]),
      ...(await planPolicyProblems(work, plan)),
      ...codeProblems(plan),
    ]),
  ];
}

export function skeletonProblems(view: Snapshot, skeleton: SkeletonDraft): Problem[] {
  return [...areaProblems(view, skeleton), ...codeProblems(skeleton)];
}

function areaProblems(view: Snapshot, skeleton: SkeletonDraft): Problem[] {
  const ids = skeleton.areas.map(({ area_id }) => area_id);
  const prefixes = skeleton.areas.flatMap((area) =>
    area.owned_path_prefixes.map((prefix) => prefix.replace(/\/$/, "")),
  );
  const { target_stack, end_goal } = view.goal;
  const manifests = MANIFESTS.find(([language]) => language.test(target_stack.language))?.[1] ?? [];
  const unowned = end_goal.destination_kind === "new-project" && !manifests.some((path) => ownerOf(skeleton, path));
  return [
    ...repeatedIn(ids, "$.areas"),
    ...repeatedIn(prefixes, "$.areas"),
    ...problemIf(unowned && manifests[0], "$.areas", `No area owns the package manifest, ${manifests[0]}.`),
    ...skeleton.areas.flatMap(({ allowed_area_dependencies }, at) =>
      allowed_area_dependencies.flatMap((id) =>
        problemIf(!ids.includes(id), `$.areas[${at}].allowed_area_dependencies`, `There is no area ${id}.`),
      ),
    ),
  ];
}

function pathProblems(view: Snapshot, skeleton: SkeletonDraft, plan: PlanDraft): Problem[] {
  const ids = skeleton.areas.map(({ area_id }) => area_id);
  const check = (at: string, areas: string[], paths: string[]) => [
    ...areas.flatMap((id) => problemIf(!ids.includes(id), `${at}.architecture_area_refs`, `There is no area ${id}.`)),
    ...paths.flatMap((path) => {
      const owner = ownerOf(skeleton, path);
      if (!owner) return { path: at, message: `No area owns ${path}. Add it to an area's owned_path_prefixes.` };
      return problemIf(!areas.includes(owner), at, `${path} belongs to ${owner}, which architecture_area_refs lacks.`);
    }),
  ];
  const [planned, most] = [plannedPaths(plan).length, mostFilesOf(view)];
  return [
    ...repeatedIn(
      plan.work_items.map(({ work_item_id }) => work_item_id),
      "$.work_items",
    ),
    ...plan.work_items.flatMap((item, at) =>
      check(`$.work_items[${at}]`, item.architecture_area_refs, [...item.target_paths, ...item.test_paths]),
    ),
    ...plan.planned_refactors.flatMap((move, at) =>
      check(`$.planned_refactors[${at}]`, move.architecture_area_refs, [...move.existing_paths, ...move.target_paths]),
    ),
    ...problemIf(planned > most, "$.work_items", `They name ${planned} files, and one iteration may change ${most}.`),
  ];
}

function obligationProblems(work: Work, { work_items }: PlanDraft): Problem[] {
  const spec = specOf(work, work.covered);
  const needed = obligationsOf(spec.spec_id, spec);
  const listed = new Set(work_items.flatMap((item) => item.public_contract_refs));
  return [
    ...needed.flatMap((ref) =>
      problemIf(!listed.has(ref), "$.work_items", `No work item has ${ref} in public_contract_refs.`),
    ),
    ...work_items.flatMap(({ public_contract_refs }, at) =>
      public_contract_refs.flatMap((ref) => {
        const message = `${ref} is no obligation of this unit. Did you mean ${closest(ref, needed) ?? "one that the brief lists"}?`;
        return problemIf(!needed.includes(ref), `$.work_items[${at}].public_contract_refs`, message);
      }),
    ),
  ];
}

function commandProblems({ verification_strategy: commands }: PlanDraft, programs: string[]): Problem[] {
  const outside = /(^|=)(\/(?!work\/|tmp\/|dev\/null)|~)|(^|[=/])\.\.(\/|$)/;
  return [
    ...repeatedIn([VISIBLE_CASES, ...commands.map(({ command_id }) => command_id)], "$.verification_strategy"),
    ...problemIf(
      !commands.some(({ run_type }) => run_type === "test"),
      "$.verification_strategy",
      "One command must run tests.",
    ),
    ...commands.flatMap(({ command: [program = "", ...args] }, at) => {
      const path = `$.verification_strategy[${at}].command`;
      const allowed = programs.includes(program) || /^\.\/(?!.*\.\.)/.test(program);
      return [
        ...problemIf(
          !allowed,
          path,
          `It must start with one of ${programs.join(", ")}, or with a ./ path.`,
          "violation",
        ),
        ...problemIf(
          args.some((arg) => outside.test(arg)),
          path,
          "It names a folder outside code/.",
          "violation",
        ),
      ];
    }),
  ];
}

/** The program that a package is expected to bring, once it is installed. */
function programOf({ name }: Dependency): string {
  return name === "typescript" ? "tsc" : name.replace(/.*[/:]/, "");
}

/** The architect writes no code, in a file or in a plan. */
function codeProblems(value: unknown, path = "$"): Problem[] {
  if (typeof value === "string") {
    const statements = value.split("\n").filter((line) => /[;{}]\s*$|^\s*(def|class|for|if)\b.*:\s*$/.test(line));
    return problemIf(
      value.includes("```") || statements.length >= 3,
      path,
      "This is code. Say what it must do.",
      "violation",
    );
  }
  return Object.entries(value ?? {}).flatMap(([key, child]) =>
    codeProblems(child, Array.isArray(value) ? `${path}[${key}]` : `${path}.${key}`),
  );
}
