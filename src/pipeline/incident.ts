import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { numbered, type RoleId } from "../artifacts/common.js";
import type { Match } from "../artifacts/reports.js";
import type { Incident, IncidentDetail } from "../artifacts/status.js";
import { setReportsAside, windBack } from "../engine/rounds.js";
import type { Run } from "../engine/snapshot.js";
import { holdForPerson, now, workOf } from "../engine/units.js";
import { beside, draftRef, incidentRef, iterationRef, REFS, type Ref } from "../task/layout.js";
import { restoreFiles } from "../workspace/restore.js";
import { currentTree, hashIn, readCode } from "../workspace/tree.js";

interface Alarm {
  cause: IncidentDetail["cause"];
  summary: string;
  role?: RoleId;
  matches?: Match[];
  /** What a command printed. */
  output?: string;
}

const MATERIAL: Record<Alarm["cause"], Incident["blocked_material_type"]> = {
  "code-match": "source_excerpt",
  "command-output": "source_excerpt",
  resemblance: "source_shaped_pseudocode",
  "role-report": "other",
};

/** Takes all uncommitted code, and the reports on it, out of every builder's reach, and waits for a person. */
export function openIncident(run: Run, { cause, summary, role, matches = [], output }: Alarm): void {
  const { unit } = workOf(run);
  const incident_id = numbered("incident", ++run.state.progress.incidents);
  const folder = `incidents/${incident_id}`;
  const tree = currentTree(run);
  const files = Object.fromEntries(Object.keys(tree.uncommitted).map((path) => [path, hashIn(tree, path)]));

  quarantineCode(run, folder, cause);
  if (output !== undefined) keepInQuarantine(run, join(folder, "command-output.txt"), output);
  run.put(incidentRef("contaminated", incident_id, "incident-detail"), {
    incident_id,
    unit_id: unit.unit_id,
    cause,
    summary,
    matches,
    quarantine_folder: folder,
    files,
    artifacts: setReportsAside(run, folder),
    decision: "open",
  });
  run.put(incidentRef("clean", incident_id, "contamination-incident"), {
    incident_id,
    detected_at: now(),
    artifact: `The uncommitted work on ${unit.unit_id}`,
    blocked_material_type: MATERIAL[cause],
    action: "quarantined",
    clean_context_invalidated: true,
    reported_by_role: role ?? "controller",
    notes: "The details are kept on the contaminated side.",
  });
  run.emit({ type: "incident.opened", incident_id, unit_id: unit.unit_id, cause });
  holdForPerson(run, "contamination-suspected", `${incident_id}: ${summary}\nThe work is quarantined.`, "incident");
}

/** Copies what builders changed since the last commit to the quarantine, and takes those changes back. */
export function quarantineCode(run: Run, folder: string, reason: string): void {
  const tree = currentTree(run);
  const changed = Object.keys(tree.uncommitted);
  if (changed.length === 0) return;
  for (const path of changed.filter((path) => hashIn(tree, path))) {
    keepInQuarantine(run, join(folder, "code", path), readCode(run, tree, path));
  }
  restoreFiles(run, tree, { ...tree.uncommitted });
  run.emit({ type: "work.quarantined", folder: `quarantine/${folder}`, reason });
}

function keepInQuarantine(run: Run, path: string, content: string | Buffer): void {
  const file = join(run.roots.quarantine, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content, { flush: true });
}

/** Incidents are answered one at a time, so an open one is the latest. */
export function latestIncident(run: Run): IncidentDetail {
  return run.read(incidentRef("contaminated", numbered("incident", run.state.progress.incidents), "incident-detail"));
}

/** The work is done again in fresh sessions, which are told nothing of why. */
export function rebuildAfterIncident(run: Run, reason?: string): void {
  const { cause, quarantine_folder } = close(run, "rebuild", reason);
  if (cause !== "role-report") {
    windBack(run, "implement");
    return;
  }
  // A role saw source in its inputs, so those are made again too.
  const { covered, iteration } = workOf(run);
  if (covered.spec_ref) run.setAside(beside(covered.spec_ref, "behavior-spec"), quarantine_folder);
  run.setAside(iterationRef("clean", iteration.number, "implementation-plan"), quarantine_folder);
  for (const stage of ["analysed", "sanitized"] as const) {
    run.setAside(draftRef(iteration.unit_id, stage, "spec-draft"), quarantine_folder);
  }
  run.setAside(draftRef(iteration.unit_id, "analysed", "analysis"), quarantine_folder);
  delete covered.spec_ref;
  delete covered.plan_ref;
  windBack(run, "analyse");
}

/** The work comes back from the quarantine as it was, and the run goes on where it stopped. */
export function acceptIncident(run: Run, reason: string): void {
  const { files, artifacts, matches, quarantine_folder } = close(run, "accept", reason);
  const tree = currentTree(run);
  for (const { path } of matches) {
    const hash = files[path];
    if (hash) tree.accepted[path] = hash;
  }
  if (run.find(REFS.codeTree)) restoreFiles(run, tree, files);
  for (const ref of artifacts as Ref[]) {
    run.put(ref, run.read(`quarantine/${quarantine_folder}/${ref}` as Ref));
    if (ref === beside(ref, "implementation-report")) workOf(run).covered.report_ref = ref;
  }
}

function close(run: Run, decision: "rebuild" | "accept", reason?: string): IncidentDetail {
  const detail = latestIncident(run);
  const { incident_id } = detail;
  const record = incidentRef("clean", incident_id, "contamination-incident");
  run.put(incidentRef("contaminated", incident_id, "incident-detail"), { ...detail, decision, reason });
  run.put(record, { ...run.read(record), action: decision === "accept" ? "accepted" : "regenerated" });
  run.emit({ type: "incident.closed", incident_id, decision, reason });
  return detail;
}
