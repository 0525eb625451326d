import { ROLE_NAMES } from "../artifacts/common.js";
import type { Asked } from "../artifacts/status.js";
import type { Stop, StopId, WaitingSeat } from "../artifacts/stops.js";
import { ModelError } from "../models/model.js";
import { UserError } from "../support/errors.js";
import type { Task } from "../task/task.js";
import { commandFor } from "./commands.js";

/** A stop as a step reports it. */
export interface Halt {
  id: StopId;
  message: string;
  /** The words of the command that goes on, where it is not the usual one for this id. */
  command?: string[];
  /** It holds for every lane, so no other step starts. */
  wide?: boolean;
  seats?: WaitingSeat[];
  asked?: Asked[];
}

const COMMANDS: Partial<Record<StopId, string[] | null>> = {
  "coverage-complete": null,
  "authorization-missing": ["amend", "--authorization", "<who allowed what>"],
  "preflight-invalid": ["amend"],
  "config-drift": ["amend"],
  "scope-change": ["amend"],
  "scope-too-large": ["amend"],
  "schema-validation-failed": ["refocus"],
  "checks-failed": ["refocus"],
  "replay-diverged": ["amend", "--model", "external"],
  "iteration-limit-reached": ["resume", "--max-iterations", "5"],
  "spec-slice-blocked": ["resume", "--unit", "<unit id>"],
};

/** `maxCostUsd` bound the invocation that stops. Whoever runs the printed command should not lose that bound. */
export function stopOf(task: Task, halt: Halt, maxCostUsd?: number): Stop {
  const { id, message, command = COMMANDS[id] ?? ["resume"], seats } = halt;
  const uncapped = command[0] === "resume" && !command.includes("--max-cost");
  const cap = maxCostUsd !== undefined && uncapped ? ["--max-cost", String(maxCostUsd)] : [];
  const next_command = COMMANDS[id] === null ? null : commandFor(task, ...command, ...cap);
  return { id, message, next_command, ...(seats?.[0] && { token: seats[0].token, seats }) };
}

const STOP_OF_ERROR: Record<string, StopId> = {
  ARTIFACT_DAMAGED: "schema-validation-failed",
  SOURCE_CHANGED: "scope-change",
  DATA_REFUSED: "leakage-scan-failed",
  SOURCE_UNREADABLE: "scope-change",
  SOURCE_TOO_LARGE: "scope-too-large",
  BRIEF_OVER_BUDGET: "scope-too-large",
  ROLE_FILE_REFUSED: "role-violation",
  SANDBOX_UNAVAILABLE: "sandbox-unavailable",
  SANDBOX_FAILED: "sandbox-unavailable",
  TOOLCHAIN_MISSING: "sandbox-unavailable",
  BAD_BASE_URL: "provider-unavailable",
};

/** The stop that an error stands for. Any other error is thrown on. */
export function haltFor(error: unknown, signal?: AbortSignal): Halt {
  if (signal?.aborted) return { id: "interrupted", message: "Interrupted. All that was finished is saved." };
  if (error instanceof ModelError) {
    const id = error.fault === "diverged" ? "replay-diverged" : "provider-unavailable";
    return { id, message: `${error.message}\n${error.remedy}` };
  }
  const id = error instanceof UserError && STOP_OF_ERROR[error.code];
  if (id) return { id, message: `${error.message}\n${error.remedy}` };
  throw error;
}

export function titleOf({ role, unit_id }: Pick<WaitingSeat, "role" | "unit_id">): string {
  return `The ${ROLE_NAMES[role].replace("polish", "polish reviewer")}${unit_id ? ` of ${unit_id}` : ""}`;
}

export function seatsHalt(seats: WaitingSeat[]): Halt {
  const [first] = seats;
  const message =
    first && seats.length === 1
      ? `${titleOf(first)} is an outside seat. Give its token to a fresh agent or a person, and resume once they submit.`
      : `${seats.length} outside seats wait. Give each token to a fresh agent or a person of its own, and resume when any has submitted.`;
  return { id: "seat-waiting", message, seats, command: ["seat", "brief", "--token", first?.token ?? ""] };
}
