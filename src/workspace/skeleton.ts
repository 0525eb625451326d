import type { Skeleton } from "../artifacts/plan.js";
import type { LaneTransaction, Snapshot } from "../engine/snapshot.js";
import { digestOf } from "../support/hash.js";
import { laneRef, REFS, type Ref } from "../task/layout.js";
import { workspaceOf } from "./places.js";

type Area = Skeleton["areas"][number];

/** A lane that builds has its own skeleton once its architect has changed it, and until then the one that it began from. */
export function skeletonRefOf(view: Snapshot): Ref<"skeleton-manifest"> {
  if (!view.lane || !view.find(workspaceOf(view).tree)) return REFS.skeleton;
  const own = laneRef("clean", view.lane.unit_id, "skeleton-manifest");
  return view.find(own) ? own : laneRef("contaminated", view.lane.unit_id, "skeleton-manifest");
}

export function findSkeleton(view: Snapshot): Skeleton | undefined {
  return view.find(skeletonRefOf(view));
}

export function skeletonOf(view: Snapshot): Skeleton {
  return view.read(skeletonRefOf(view));
}

/** Brings into the lane's skeleton what other lanes have landed since it began. */
export function mergeSkeleton(tx: LaneTransaction): void {
  const [ownRef, baseRef] = (["clean", "contaminated"] as const).map((side) =>
    laneRef(side, tx.lane.unit_id, "skeleton-manifest"),
  );
  const landed = tx.find(REFS.skeleton);
  if (!landed || !ownRef || !baseRef || digestOf(landed) === digestOf(tx.find(baseRef) ?? null)) return;
  const own = tx.find(ownRef);
  if (own) tx.put(ownRef, mergeSkeletons(tx.find(baseRef), own, landed));
  tx.put(baseRef, landed);
}

/** By area. Where both changed one, it has the entries of both; a path that both claim stays with the area that landed. */
function mergeSkeletons(base: Skeleton | undefined, own: Skeleton, landed: Skeleton): Skeleton {
  const ids = new Set([...landed.areas, ...own.areas].map(({ area_id }) => area_id));
  const claimed = new Set<string>();
  const areas = [...ids].flatMap((id): Area[] => {
    const [was, ours, theirs] = [base, own, landed].map((one) => one?.areas.find(({ area_id }) => area_id === id));
    const area = ours && theirs ? mergeFields(was, ours, theirs) : pick(was, ours, theirs, () => ours ?? theirs);
    const free =
      area?.owned_path_prefixes.filter((prefix) => claimed.size < claimed.add(prefix.replace(/\/$/, "")).size) ?? [];
    return area && free.length > 0 ? [{ ...area, owned_path_prefixes: free }] : [];
  });
  const isArea = (id: string) => areas.some(({ area_id }) => area_id === id);
  const { mapping } = landed;
  const renames = { ...own.mapping?.names.renames, ...mapping?.names.renames };
  return {
    ...mergeFields(base, own, landed),
    ...(mapping && { mapping: { ...mapping, names: { ...mapping.names, renames } } }),
    areas: areas.map((area) => ({ ...area, allowed_area_dependencies: area.allowed_area_dependencies.filter(isArea) })),
  };
}

function mergeFields<T extends object>(was: T | undefined, ours: T, theirs: T): T {
  const keys = Object.keys({ ...theirs, ...ours }) as (keyof T)[];
  const both = (a: unknown, b: unknown) =>
    Array.isArray(a) && Array.isArray(b) ? [...new Set([...a, ...b])] : (a ?? b);
  const fields = keys.map((key) => [
    key,
    pick<unknown>(was?.[key], ours[key], theirs[key], () => both(theirs[key], ours[key])),
  ]);
  return Object.fromEntries(fields);
}

/** The side that changed it, or `both`. */
function pick<T>(was: T, ours: T, theirs: T, both: () => T): T {
  const isAsItWas = (value: T) => digestOf([value]) === digestOf([was]);
  return isAsItWas(ours) ? theirs : isAsItWas(theirs) ? ours : both();
}
