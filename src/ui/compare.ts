import { type CompareRequest, type Comparison, compare, type Difference, type Mismatch } from "../parity/compare.js";
import { describeInput } from "../parity/outcomes.js";
import { EXIT } from "../support/errors.js";
import { plural } from "../support/text.js";
import { type Line, MARKS, type Outcome, styled } from "./output.js";
import { visible } from "./visible.js";
import { watched } from "./watched.js";

const MAX_CASES = 20;
const MAX_DIFFERENCES = 5;

export function watchComparison(request: CompareRequest): Promise<Comparison> {
  return watched((signal, status) =>
    compare({ ...request, signal, onCase: (done, total) => status(`Case ${done + 1} of ${total}`) }),
  );
}

export function showComparison(result: Comparison): Outcome {
  const { total, matched, mismatches, mode, warnings } = result;
  const hidden = mismatches.length - MAX_CASES;
  const verdict = `${matched.toLocaleString("en-US")} of ${plural(total, "case")} matched (${mode}).`;
  return {
    json: result,
    exit: matched === total ? EXIT.done : EXIT.failed,
    lines: [
      ...mismatches.slice(0, MAX_CASES).flatMap(mismatchLines),
      ...(hidden > 0 ? [`${plural(hidden, "more case")} not shown. --json lists all.`] : []),
      ...warnings.map((warning) => [MARKS.warning, ` ${warning}`]),
      [matched === total ? MARKS.done : MARKS.failed, " ", styled("bold", verdict)],
    ],
  };
}

function mismatchLines(mismatch: Mismatch): Line[] {
  const { line, name, differences } = mismatch;
  const hidden = differences.length - MAX_DIFFERENCES;
  const complaints = (["original", "candidate"] as const).flatMap((side) => {
    const run = mismatch[side];
    const text = "exit_code" in run && run.exit_code !== 0 ? run.stderr.trim() : "";
    return text ? [styled("dim", `  the ${side}'s stderr ends: ${visible(text.slice(-200))}`)] : [];
  });
  const title = `Case on line ${line}${name ? ` (${visible(name.slice(0, 100))})` : ""}`;
  return [
    [MARKS.failed, " ", styled("bold", title), `: ${describeInput(mismatch)}`],
    ...differences.slice(0, MAX_DIFFERENCES).flatMap(differenceLines),
    ...(hidden > 0 ? [`  and ${plural(hidden, "more difference")}`] : []),
    ...(differences[0]?.kind === "exit_code" ? complaints : []),
    "",
  ];
}

function differenceLines({ kind, file, at, original, candidate }: Difference): Line[] {
  const subject = file === undefined ? kind.replace("_", " ") : `file ${file}`;
  const side = (text: string | null, colour: "red" | "green") => {
    return text === null ? styled("dim", "(nothing)") : styled(colour, visible(text));
  };
  return [
    `  ${visible(at ? `${subject}, ${at}` : subject)}`,
    ["    original   ", side(original, "green")],
    ["    candidate  ", side(candidate, "red")],
  ];
}
