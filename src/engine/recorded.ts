import { join } from "node:path";
import { RoleId } from "../artifacts/common.js";
import { modelFor } from "../artifacts/config.js";
import type { Recording } from "../artifacts/recording.js";
import { readRecorded } from "../models/replay.js";
import { parseSeat } from "../models/seat.js";
import type { Snapshot } from "./snapshot.js";

/** The recording that the task replays, if it replays one. */
export function recordingOf({ config }: Snapshot): Recording | undefined {
  const seats = RoleId.options.map((role) => parseSeat(modelFor(config, role)));
  const folder = seats.find((seat) => seat.kind === "replay")?.folder;
  return folder ? readRecorded("recording", join(folder, "recording.json")) : undefined;
}
