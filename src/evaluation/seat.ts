import { randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Stop } from "../artifacts/stops.js";
import { haltFor } from "../engine/stops.js";
import { dearestCostOf } from "../models/prices.js";
import { spentToken, withoutDetail } from "../runner/outside-seat.js";
import { handover, toolManual } from "../session/handover.js";
import { occupy } from "../session/occupy.js";
import { callFromOutside, type Session } from "../session/session.js";
import { EXIT, UserError } from "../support/errors.js";
import { isSameSecret } from "../support/hash.js";
import { replaceFile } from "../support/replace-file.js";
import { shellLine } from "../support/text.js";
import { baseFolder } from "../task/task.js";
import { Mounts } from "../wall/mounts.js";
import { openSandbox } from "../wall/sandbox/open.js";
import { recordedModel } from "./recording.js";
import { newcomerTools } from "./tools.js";
import { Trial, trialFolders } from "./trial.js";

export type TrialStop = Omit<Stop, "id"> & { id: Stop["id"] | "finished" };

export interface Bounds {
  maxCostUsd?: number;
  signal?: AbortSignal;
}

const LOCK_WAIT_SECONDS = 600;
const HOW_TO_CALL = `You act through one command, run as you ran \`seat brief\`, with the same token and flags:

    cleanroom seat call shell --token <token> --stdin command <<'END'
    ls
    END
    cleanroom seat call finish --token <token> --args '{"ready": false, "summary": "..."}'

Use nothing else: no other command, no file read directly, no web.`;

/** Lets the model work until it finishes or must stop. The caller holds the lock. */
export async function proceed(trial: Trial, { maxCostUsd, signal }: Bounds): Promise<TrialStop> {
  const session = sessionOf(trial, signal);
  const spent = () =>
    session.transcript.billings.reduce((sum, { costUsd, usage }) => sum + (costUsd ?? dearestCostOf(usage)), 0);
  const spentBefore = spent();
  const resume = trial.command("resume", ...(maxCostUsd ? ["--max-cost", String(maxCostUsd)] : []));
  try {
    const outcome = await occupy(session, trial.record.model, {
      models: { base_url: trial.record.base_url, prices: {} },
      replay: recordedModel,
      agentWalls: async () => {
        const { sandbox } = trial.record.rubric;
        return { sandbox: await openSandbox(sandbox), settings: sandbox.agent, roots: [trial.dir], hiddenIn: () => [] };
      },
      overBudget: () =>
        maxCostUsd && spent() - spentBefore >= maxCostUsd ? `The cost cap of $${maxCostUsd} is reached.` : undefined,
      signal,
    });
    if (outcome.kind === "waiting") return waiting(trial);
    if (outcome.kind === "over-budget")
      return { id: "budget-exhausted", message: outcome.message, next_command: resume };
    endStage(trial, outcome.kind);
    if (outcome.kind === "out-of-turns")
      return {
        id: "budget-exhausted",
        message: `The model has used its ${session.maxTurns} turns. More count as an intervention.`,
        next_command: resume,
      };
    return {
      id: "finished",
      message: outcome.kind === "submitted" ? "The model has finished." : "The model gave out.",
      next_command: trial.command("report"),
    };
  } catch (error) {
    const { id, message } = haltFor(error, signal);
    return { id, message, next_command: resume };
  }
}

/** Whoever held the old token would not see a new message, so each message comes with a new token. */
export function renewToken({ dir }: Trial): void {
  replaceFile(join(dir, "token"), `eval-${randomBytes(16).toString("hex")}`);
}

export function trialBrief(
  base: string | undefined,
  token: string,
): Promise<{ session_id: string; role: string; text: string }> {
  return inTrialSeat(base, token, async (_trial, { id, transcript }) => ({
    session_id: id,
    role: "newcomer",
    text: [handover(transcript), `# Your tools\n${HOW_TO_CALL}`, ...toolManual(transcript)].join("\n\n"),
  }));
}

export function trialCall(base: string | undefined, token: string, tool: string, args: string) {
  return inTrialSeat(base, token, async (trial, session) => {
    if (session.transcript.turns >= session.maxTurns) {
      endStage(trial, "out-of-turns");
      throw new UserError("OUT_OF_TURNS", `You have used all ${session.maxTurns} of your calls.`, {
        remedy: "Stop here.",
        exit: EXIT.stopped,
      });
    }
    const { text, outcome, end } = await callFromOutside(session, tool, args);
    if (end) endStage(trial, end.kind);
    return { text, outcome, ended: end !== undefined };
  });
}

async function inTrialSeat<T>(
  base: string | undefined,
  token: string,
  work: (trial: Trial, session: Session) => Promise<T>,
): Promise<T> {
  const opens = (dir: string) => isSameSecret(tokenIn(dir), token);
  try {
    const dir = trialFolders(base).find(opens);
    if (!dir) throw spentToken();
    const trial = new Trial(dir);
    const seated = () => {
      const session = sessionOf(trial);
      if (!opens(dir) || trial.record.model !== "external" || session.transcript.end) throw spentToken();
      return work(trial, session);
    };
    return await trial.locked(seated, LOCK_WAIT_SECONDS);
  } catch (error) {
    throw withoutDetail(error);
  }
}

function sessionOf(trial: Trial, signal?: AbortSignal): Session {
  return {
    id: trial.record.evaluation_id,
    transcript: trial.transcript(),
    mounts: new Mounts([]),
    tools: newcomerTools(() => trial, signal),
    maxTurns: trial.record.max_turns,
    emit: (event) => trial.emit(event),
  };
}

function endStage(trial: Trial, outcome: string): void {
  if ([...trial.entries()].at(-1)?.type !== "stage.ended") trial.emit({ type: "stage.ended", outcome });
}

function waiting({ dir }: Trial): TrialStop {
  const [token, base] = [tokenIn(dir), join(dir, "..", "..")];
  return {
    id: "seat-waiting",
    message: "The seat is an outside one. Give its token to a fresh agent that knows nothing of the project.",
    next_command: shellLine([
      "cleanroom",
      "seat",
      "brief",
      "--token",
      token,
      ...(base === baseFolder() ? [] : ["--base", base]),
    ]),
    token,
  };
}

function tokenIn(dir: string): string {
  return existsSync(join(dir, "token")) ? readFileSync(join(dir, "token"), "utf8") : "";
}
