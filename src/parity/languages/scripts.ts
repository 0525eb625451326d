import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Outcome } from "../../artifacts/cases.js";
import { ALL_TIME_RAN_OUT, runBatch } from "../program-batch.js";
import { driverScript, NOT_RUN, type Patience } from "../program-script.js";
import type { Subject } from "../subject.js";
import { withEnding } from "./endings.js";
import type { ScriptKit, ScriptRun } from "./kit.js";

const PATIENCE: Patience = { seconds: 10, mostTimeOuts: 5 };
/** For the cases after those that hung. Each is still run, and code that always hangs does not take hours. */
const HASTE: Patience = { seconds: 2, mostTimeOuts: Number.MAX_SAFE_INTEGER };
/** A case's working folder lies beside its program. */
const START = ["/bin/sh", "-c", 'exec ../program "$@"', "sh"];

/** One outcome for each script, which no other script's crash or hang decides. */
export async function runCompiledScripts(
  subject: Subject,
  kit: ScriptKit,
  inputs: ScriptRun[],
  patience = PATIENCE,
): Promise<Outcome[]> {
  const outcomes = (await runFromOneStart(subject, kit, inputs, patience)).map(withEnding);
  const reasons = outcomes.map((outcome) => ("no_answer" in outcome ? outcome.no_answer : ""));
  const isLeft = (at: number) => reasons[at] === NOT_RUN || reasons[at] === ALL_TIME_RAN_OUT;
  const left = inputs.filter((_, at) => isLeft(at));
  if (left.length === 0 || inputs.length === 1) return outcomes;

  // Where none was run, compiling took all the time.
  const parts = left.length < inputs.length ? [left] : [left.splice(0, left.length >> 1), left];
  const later: Outcome[] = [];
  for (const part of parts)
    later.push(...(await runCompiledScripts(subject, kit, part, reasons.includes(NOT_RUN) ? HASTE : patience)));
  return outcomes.map((outcome, at) => (isLeft(at) && later.shift()) || outcome);
}

/** A script that is given several times is compiled once. */
function runFromOneStart(subject: Subject, kit: ScriptKit, inputs: ScriptRun[], patience: Patience) {
  return runBatch({ ...subject, thorough: true }, inputs, { ...patience, keepsCrashes: true }, (folder, cases) => {
    const firsts = new Map(cases.toReversed().map(([at, { script }]) => [script, at]));
    for (const [script, at] of firsts) writeFileSync(join(subject.scratch, folder, `${at}`, kit.file), script);
    const share = cases.flatMap(([at, { script }]) => {
      const first = firsts.get(script);
      return first === at ? [] : `share ${first} ${at}`;
    });
    return [
      `(\n${kit.compile(folder, [...firsts.values()].reverse())}\n)`,
      `share() { ln -s ../$1/program ${folder}/$2/program; cp ${folder}/$1/refusal ${folder}/$2/ 2>/dev/null; }`,
      ...share,
      driverScript(
        folder,
        START,
        cases.map(([at, { args = [] }]) => [at, args]),
        patience,
      ),
    ].join("\n");
  });
}
