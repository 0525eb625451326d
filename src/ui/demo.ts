import { createDemoTask } from "../admin/replay.js";
import { demoEvidence } from "../report/demo-evidence.js";
import { EXIT } from "../support/errors.js";
import { shellLine } from "../support/text.js";
import { type Line, MARKS, note, type Outcome, styled, table } from "./output.js";
import { showRun } from "./run.js";
import { nextLine } from "./summary.js";

const OPENING = [
  "This is a replay of a recorded run, which rebuilds the npm package bytes 3.1.2.",
  "No model is called. The tools, the wall, the sandbox, the tests and git really run.",
];
const CLOSING = [
  "",
  "That was a replay of a recorded run that rebuilds the npm package bytes 3.1.2.",
  "Only the models' side was recorded: tools, wall, sandbox, tests and git run for real.",
];

export async function showDemo(
  request: { base?: string; play?: string; model?: string; jobs?: number },
  asJson: boolean,
): Promise<Outcome> {
  const { base, play, model } = request;
  const task = createDemoTask({ base, play, ...(model && { model }) });
  const [opening, closing] = model ? [[], []] : [OPENING, CLOSING];
  const outcome = await showRun(
    task,
    { mode: "unattended", jobs: request.jobs },
    { interactive: false, opening, closing },
  );
  if (asJson) note(...closing);
  if (outcome.exit !== EXIT.done) return outcome;

  const evidence = await demoEvidence(task);
  const signed = evidence.verified ? "signed with a throwaway key, and verified" : "it fails its own check";
  const lines: Line[] = [
    "",
    ...table([
      [MARKS.done, "Report", evidence.report, styled("dim", "for counsel; open it in a browser")],
      [evidence.verified ? MARKS.done : MARKS.failed, "Package", evidence.package, styled("dim", signed)],
    ]),
    "",
    nextLine(shellLine(["cleanroom", "audit", "verify", evidence.package])),
  ];
  return {
    json: { ...outcome.json, evidence },
    lines: [...outcome.lines, ...lines],
    exit: evidence.verified ? EXIT.done : EXIT.refused,
  };
}
