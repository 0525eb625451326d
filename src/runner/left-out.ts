import type { OpenSession } from "../artifacts/progress.js";
import type { Recording } from "../artifacts/recording.js";
import { sendBack } from "../engine/rounds.js";
import type { LaneTransaction } from "../engine/snapshot.js";
import { closeSession } from "../seats/sessions.js";
import { quarantineCode } from "../workspace/quarantine.js";

/** Ends a session that the recording leaves out, and leaves its lane as the session and its rebuild did. */
export function passOver(tx: LaneTransaction, { session_id, step }: OpenSession, recording: Recording): "again" {
  const { lane, covered } = tx;
  closeSession(tx, "left-out");
  if (!recording.rebuilt_after?.includes(session_id)) return "again";

  lane.failures = 0;
  delete lane.feedback[step];
  if (step === "implement") delete covered.report_ref;
  quarantineCode(tx, `set-aside/${session_id}`, "rebuilt in the recorded run");
  sendBack(tx, "implement");
  tx.emit({ type: "rebuild.replayed", unit_id: lane.unit_id, left_out: session_id });
  return "again";
}
