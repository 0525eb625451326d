import { join } from "node:path";
import { numbered, type RoleId } from "../artifacts/common.js";
import type { Match } from "../artifacts/reports.js";
import type { Incident, IncidentDetail } from "../artifacts/status.js";
import { sendBack, setReportsAside } from "../engine/rounds.js";
import type { LaneTransaction, Work } from "../engine/snapshot.js";
import { holdForPerson, now } from "../engine/units.js";
import { beside, draftRef, incidentRef, iterationRef, type Ref } from "../task/layout.js";
import { workspaceOf } from "../workspace/places.js";
import { keepInQuarantine, quarantineCode } from "../workspace/quarantine.js";
import { restoreFiles } from "../workspace/restore.js";
import { currentTree, hashIn } from "../workspace/tree.js";

export interface Alarm {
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

/** Takes the lane's uncommitted code, and the reports on it, out of every builder's reach, and waits for a person. */
export function openIncident(tx: LaneTransaction, { cause, summary, role, matches = [], output }: Alarm): "again" {
  const { unit } = tx;
  const incident_id = numbered("incident", ++tx.state.progress.incidents);
  const folder = `incidents/${incident_id}`;
  const tree = currentTree(tx);
  const files = Object.fromEntries(Object.keys(tree.uncommitted).map((path) => [path, hashIn(tree, path)]));

  quarantineCode(tx, folder, cause);
  if (output !== undefined) keepInQuarantine(tx, join(folder, "command-output.txt"), output);
  tx.put(incidentRef("contaminated", incident_id, "incident-detail"), {
    incident_id,
    unit_id: unit.unit_id,
    cause,
    summary,
    matches,
    quarantine_folder: folder,
    files,
    artifacts: setReportsAside(tx, folder),
    decision: "open",
  });
  tx.put(incidentRef("clean", incident_id, "contamination-incident"), {
    incident_id,
    detected_at: now(),
    artifact: `The uncommitted work on ${unit.unit_id}`,
    blocked_material_type: MATERIAL[cause],
    action: "quarantined",
    clean_context_invalidated: true,
    reported_by_role: role ?? "controller",
    notes: "The details are kept on the contaminated side.",
  });
  tx.emit({ type: "incident.opened", incident_id, unit_id: unit.unit_id, cause });
  holdForPerson(
    tx,
    "contamination-suspected",
    `${incident_id}: ${summary}\nThe work is quarantined.`,
    "incident",
  ).incident_id = incident_id;
  return "again";
}

/** The incident that holds the lane. */
export function incidentOf({ lane, read }: Work): IncidentDetail {
  return read(incidentRef("contaminated", lane.hold?.incident_id ?? "", "incident-detail"));
}

/** The work is done again in fresh sessions, which are told nothing of why. */
export function rebuildAfterIncident(tx: LaneTransaction, reason?: string): void {
  const { cause, quarantine_folder } = close(tx, "rebuild", reason);
  if (cause !== "role-report" || tx.lane.whole) {
    sendBack(tx, "implement");
    return;
  }
  // A role saw source in its inputs, so those are made again too.
  const { covered, lane } = tx;
  if (covered.spec_ref) tx.setAside(beside(covered.spec_ref, "behavior-spec"), quarantine_folder);
  tx.setAside(iterationRef("clean", lane.round, "implementation-plan"), quarantine_folder);
  for (const stage of ["analysed", "sanitized"] as const) {
    tx.setAside(draftRef(lane.unit_id, stage, "spec-draft"), quarantine_folder);
  }
  tx.setAside(draftRef(lane.unit_id, "analysed", "analysis"), quarantine_folder);
  delete covered.spec_ref;
  delete covered.plan_ref;
  sendBack(tx, "analyse");
}

/** The work comes back from the quarantine as it was, and the run goes on where it stopped. */
export function acceptIncident(tx: LaneTransaction, reason: string): void {
  const { files, artifacts, matches, quarantine_folder } = close(tx, "accept", reason);
  const tree = currentTree(tx);
  for (const { path } of matches) {
    const hash = files[path];
    if (hash) tree.accepted[path] = hash;
  }
  if (tx.find(workspaceOf(tx).tree)) restoreFiles(tx, tree, files);
  for (const ref of artifacts as Ref[]) {
    tx.put(ref, tx.read(`quarantine/${quarantine_folder}/${ref}` as Ref));
    if (ref === beside(ref, "implementation-report")) tx.covered.report_ref = ref;
  }
}

function close(tx: LaneTransaction, decision: "rebuild" | "accept", reason?: string): IncidentDetail {
  const detail = incidentOf(tx);
  const { incident_id } = detail;
  const record = incidentRef("clean", incident_id, "contamination-incident");
  tx.put(incidentRef("contaminated", incident_id, "incident-detail"), { ...detail, decision, reason });
  tx.put(record, { ...tx.read(record), action: decision === "accept" ? "accepted" : "regenerated" });
  tx.emit({ type: "incident.closed", incident_id, decision, reason });
  return detail;
}
