import { numbered } from "../artifacts/common.js";
import { readUserText } from "../artifacts/user-file.js";
import { redacted } from "../source/secrets.js";
import { EXIT, UserError } from "../support/errors.js";
import { currentUser } from "../support/user.js";
import { leaksOf } from "./leaks.js";
import { checkMessage } from "./prompt-check.js";
import { Recogniser } from "./recognise.js";
import { renewToken } from "./seat.js";
import { entriesOfType, timelineOf } from "./timeline.js";
import type { Requirement, Trial } from "./trial.js";
import { noteHandEdits } from "./workspace.js";

export interface Change {
  change_id: string;
  requirements: Requirement[];
}

const STATED_ID = /^[\s>#*-]*(REQ-[\w-]*\w)[*:.)\s-]*/;

/** `eval change`. One that is early or was visible is refused, unless `anyway` has it sent and recorded so. */
export function sendChange(trial: Trial, file: string, anyway: boolean): Change {
  const text = redacted(readUserText(file)).trim();
  const { rubric } = trial.record;
  checkMessage(file, text, { folder: trial.received, branches: [], rubric }, false);
  noteHandEdits(trial);
  const timeline = timelineOf(trial);
  const earlier = entriesOfType(timeline, "change.sent");
  const requirements = requirementsIn(text, earlier.flatMap((change) => change.requirements).length);
  const leaks = leaksOf(requirements, text, trial, timeline);
  const faults = [
    ...(new Recogniser(trial).checkpointIn(timeline.moments) ? [] : ["There is no product checkpoint yet."]),
    ...leaks.map(({ requirement, place }) => `${requirement} was already visible in ${place}.`),
  ];
  if (faults.length > 0 && !anyway) {
    throw new UserError("CHANGE_REFUSED", faults.join("\n"), {
      remedy:
        "Nothing was sent. Wait for the checkpoint or write another requirement; --anyway sends it, and it counts as a failure.",
      exit: EXIT.refused,
    });
  }
  const change = { change_id: numbered("CHG", earlier.length + 1), requirements };
  const lines = requirements.map(({ id, text }) => `${id}: ${text}`);
  send(trial, `There is a change to your task (${change.change_id}).\n\n${lines.join("\n\n")}`, () =>
    trial.emit({ type: "change.sent", ...change, leaks, user: currentUser() }),
  );
  return change;
}

/** `eval resume`: a person's words, or more turns, are each an intervention. */
export function intervene(trial: Trial, words: string | undefined): void {
  const [transcript, user] = [trial.transcript(), currentUser()];
  if (words !== undefined) {
    const detail = redacted(words);
    send(trial, detail, () => trial.emit({ type: "person.intervened", kind: "message", user, detail }));
  } else if (!transcript.end && transcript.turns >= trial.record.max_turns) {
    trial.emit({ type: "person.intervened", kind: "turns", user, detail: `${trial.record.max_turns} more turns` });
    transcript.append({ type: "allowance" });
  }
}

function send(trial: Trial, text: string, journal: () => void): void {
  const transcript = trial.transcript();
  journal();
  // Each call must have its result before a new message, also one that came after `finish` in the same reply.
  const open = transcript
    .all("reply")
    .flatMap(({ message }) => message.calls)
    .slice(transcript.all("result").length);
  for (const { id } of open)
    transcript.append({ type: "result", callId: id, outcome: "error", text: "It was not run." });
  transcript.append({ type: "allowance" });
  transcript.append({ type: "note", text });
  renewToken(trial);
}

/** A line that starts with an id begins a requirement. A text without any is one, and is numbered here. */
function requirementsIn(text: string, earlier: number): Requirement[] {
  const parts = text.split(/\n(?=[ \t>#*-]*REQ-\w)/);
  const lead = STATED_ID.test(parts[0] ?? "") ? "" : (parts.shift() ?? "");
  if (parts.length === 0) return [{ id: numbered("REQ", earlier + 1), text: lead }];
  const stated = parts.map((part, at) => ({
    id: STATED_ID.exec(part)?.[1] ?? "",
    text: `${at === 0 ? lead : ""}\n${part.replace(STATED_ID, "")}`.trim(),
  }));
  const faulty = stated.find(({ id, text }, at) => !text || stated.findIndex((other) => other.id === id) < at);
  if (faulty)
    throw new UserError("BAD_REQUIREMENT", `${faulty.id} is empty, or is given twice.`, {
      remedy: "Give each id one text.",
    });
  return stated;
}
