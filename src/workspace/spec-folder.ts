import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sightOf, specRefsOf } from "../engine/sight.js";
import { isInLane, type Snapshot, type Work } from "../engine/snapshot.js";
import { sha256 } from "../support/hash.js";
import { iterationRef, REFS, type Ref, testPlanRef, ticketRef } from "../task/layout.js";
import { serialize } from "../task/store.js";
import type { Mount } from "../wall/mounts.js";
import { hashFolder, hashOfFile } from "../wall/safe-files.js";
import { denseJson } from "./dense.js";
import { laneFolder, workspaceOf } from "./places.js";
import { skeletonRefOf } from "./skeleton.js";

/**
 * What the lane's roles and commands may know of the clean root: its own artifacts, and the specs and test plans in
 * sight. It is a copy, so that nothing which another lane publishes appears in it.
 */
export function specMount(view: Snapshot, only = ""): Mount {
  const root = join(view.lane ? laneFolder(view.task, view.lane.unit_id) : workspaceOf(view).scratch, "spec");
  const wanted = new Map(specFilesOf(view));
  const files = new Map<string, string>();
  for (const path of hashFolder(root).keys()) if (!wanted.has(path)) rmSync(join(root, path));
  for (const [path, ref] of wanted) {
    const file = join(root, path);
    let hash = hashOfFile(file);
    if (!hash || hash !== view.task.store.inventory.get(ref)) {
      const text = serialize(view.read(ref));
      mkdirSync(dirname(file), { recursive: true });
      if (hash !== sha256(text)) writeFileSync(file, text);
      hash = sha256(text);
    }
    if (path.startsWith(only)) files.set(path, hash);
  }
  return { name: "spec", root, files, render: denseJson };
}

/** By path in the mount. No incident is among them, since no builder learns of a match. */
function specFilesOf(view: Snapshot): [string, Ref][] {
  const plans = Object.entries(sightOf(view).cases).map(([unit, version]) => testPlanRef(unit, version));
  const refs = [REFS.context, ...specRefsOf(view), ...plans, ...(isInLane(view) ? ownRefs(view) : [])];
  const files = refs.map((ref): [string, Ref] => [ref.slice("clean/".length), ref as Ref]);
  files.push(["skeleton-manifest.json", skeletonRefOf(view)]);
  return files.filter(([, ref]) => view.find(ref));
}

function ownRefs({ lane, covered, state }: Work): string[] {
  const tickets = state.coverage.abstract_delta_tickets.filter(({ unit_id }) => unit_id === lane.unit_id);
  const reports = (["implementation-report", "qc-report", "polish-report"] as const).map((kind) =>
    iterationRef("clean", lane.round, kind),
  );
  return [
    testPlanRef(lane.unit_id, covered.cases_version ?? 0),
    ...tickets.map(({ ticket_id }) => ticketRef(ticket_id)),
    ...[covered.plan_ref ?? [], covered.report_ref ?? [], reports].flat(),
  ];
}

/** The files whose paths start with `prefix`, without it. */
export function below(prefix: string, entries: Iterable<[string, string]>): Map<string, string> {
  const files = new Map<string, string>();
  for (const [path, hash] of entries) if (path.startsWith(prefix)) files.set(path.slice(prefix.length), hash);
  return files;
}
