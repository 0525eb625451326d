import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Outcome } from "../../artifacts/cases.js";
import { runBatch } from "../program-batch.js";
import { driverScript, type Patience } from "../program-script.js";
import type { Subject } from "../subject.js";
import type { ScriptKit, ScriptRun } from "./kit.js";

const PATIENCE: Patience = { seconds: 10, mostTimeOuts: 5 };
/** A case's working folder lies beside its program. */
const START = ["/bin/sh", "-c", 'exec ../program "$@"', "sh"];

/** One outcome for each script. One that is given several times is compiled once. */
export function runCompiledScripts(subject: Subject, kit: ScriptKit, inputs: ScriptRun[]): Promise<Outcome[]> {
  return runBatch({ ...subject, thorough: true }, inputs, PATIENCE, (folder, cases) => {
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
        PATIENCE,
      ),
    ].join("\n");
  });
}
