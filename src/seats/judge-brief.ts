import type { SeatStepName } from "../artifacts/progress.js";
import { scriptObstacle } from "../checks/case-kinds.js";
import type { Snapshot } from "../engine/snapshot.js";
import { REFS } from "../task/layout.js";

const SCOPE =
  "It holds for results that rest on trained tables or statistics, which cannot equal the original's. All else is compared exactly.";
const TO_SPLIT = [
  "Put all that is statistical, the trained tables and the code that scores with them, into ONE unit, so that one builder owns the accuracy.",
];
const TO_CHECK = [
  "A judged result that differs from the original's is no gap, unless it is wrong by the rule. The method is the builder's own.",
  "An input that rests on trained tables is no counterexample.",
  "A ticket about accuracy names the kinds of input that go wrong, and never the original's method or values.",
];
const TO_DESCRIBE = [
  "For judged results, describe the interface, the ranges, the candidates and what counts as right.",
  "Never give the original's scoring formulas, tuned constants or thresholds, nor an exact judged value, even in a scenario.",
];
const TO_SCRIPT = [
  "Test a judged result with a `script`. It holds a realistic input of fair length (several natural sentences, if it is text) with its " +
    "known truth, and prints only whether the result is right by the rule. Never print or expect a confidence, a ranking or the guess itself.",
  "Cover each candidate that the spec names, with inputs that differ. The original must be right too: if it is not, " +
    "give a longer or more typical input. Never expect a wrong result, and do not insist.",
];
const NO_SCRIPTS = [
  "This task takes no scripts, so write no case for a judged result. A name that gives no other is `untestable`.",
];
const TO_WIDEN = [
  "An input whose result rests on trained tables is refused, even a script. List the lines that only such inputs reach under `explained`, with that reason.",
];
const TO_BUILD = [
  "The method for judged results is yours. Aim to be right on real inputs, not only on the cases: " +
    "measure that on a part of the data that you hold back from training.",
  "Be at least as fast as a plain implementation.",
];
const ADVICE: Record<SeatStepName, string[]> = {
  decompose: TO_SPLIT,
  analyse: TO_DESCRIBE,
  sanitize: ["Take out the original's scoring formulas, tuned constants and thresholds, and exact judged values."],
  cases: TO_SCRIPT,
  widen: TO_WIDEN,
  plan: TO_BUILD,
  implement: TO_BUILD,
  polish: [],
  verify: TO_CHECK,
  outline: [],
  appraise: [],
  diagnose: TO_CHECK,
};

/** The goal's rule for results that cannot be compared, as it crossed the wall, and what it means for this step. */
export function judgeSection(view: Snapshot, step: SeatStepName): string[] {
  const { judge } = view.read(REFS.context).goal_contract;
  if (!judge) return [];
  const advice = step === "cases" && scriptObstacle(view) ? NO_SCRIPTS : ADVICE[step];
  return [`The user's rule: ${JSON.stringify(judge)}`, SCOPE, ...advice];
}
