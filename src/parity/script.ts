import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Outcome, ScriptInput } from "../artifacts/cases.js";
import { packagePath } from "../support/paths.js";
import { makeWritable } from "../support/remove-tree.js";
import { runCompiledScripts } from "./languages/scripts.js";
import { runBatch } from "./program-batch.js";
import { driverScript, MAX_OUTPUT_BYTES, NOT_RUN, type Patience } from "./program-script.js";
import type { Library, Subject } from "./subject.js";

/** How the runners in `adapters/` start the reason for such a script's lack of an answer. */
export const BROKEN_SCRIPT = "The script has a syntax error";

/** An endless loop is ended by processor time, so that the clock can be generous and a busy machine changes no result. */
const PATIENCE: Patience = { seconds: 20, cpuSeconds: 5, mostTimeOuts: 5 };
/** The sandbox's time limit holds for each start. */
const SCRIPTS_PER_START = 200;

/** How one language runs scripts: its files in `adapters/`, and the shell code that starts them. */
interface Runner {
  files: string[];
  script: string;
  start(folder: string, numbers: number[]): string;
}

const RUNNERS: Record<string, Runner> = {
  python: {
    files: ["script.py"],
    script: "script.py",
    start: (folder) => `export PYTHONHASHSEED=0\nexec python3 ${folder}/script.py\n`,
  },
  node: {
    files: ["script-setup.mjs", "script-preload.cjs"],
    script: "script.js",
    start: (folder, numbers) =>
      `node --experimental-vm-modules ${folder}/script-setup.mjs || exit\n${driverScript(
        folder,
        ["node", "--require", `./${folder}/script-preload.cjs`],
        numbers.map((at) => [at, ["../script.js"]]),
        PATIENCE,
      )}`,
  },
};

/** One outcome per script, in order. Each has a process and a working folder of its own. */
export async function runScriptCases(subject: Subject, library: Library, inputs: ScriptInput[]): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  while (outcomes.length < inputs.length) {
    const some = inputs.slice(outcomes.length, outcomes.length + SCRIPTS_PER_START);
    outcomes.push(...(await runFromOneStart(subject, library, some)));
  }
  return outcomes;
}

async function runFromOneStart(subject: Subject, library: Library, inputs: ScriptInput[]): Promise<Outcome[]> {
  const { adapter, module, paths, scripts } = library;
  if (scripts) return runCompiledScripts(subject, scripts, inputs);
  const runner = typeof adapter === "string" ? RUNNERS[adapter] : undefined;
  if (!runner) return inputs.map(() => ({ no_answer: "Scripts run only against a Node or Python library." }));
  makeWritable(subject.scratch);
  const outcomes = await runBatch({ ...subject, thorough: true }, inputs, PATIENCE, (folder, cases) => {
    const top = join(subject.scratch, folder);
    for (const file of runner.files) copyFileSync(packagePath("adapters", file), join(top, file));
    for (const [at, { script }] of cases) {
      writeFileSync(join(top, `${at}`, runner.script), script);
      mkdirSync(join(top, `${at}`, "home"));
    }
    const listed = cases.map(([at, { env = {} }]) => ({ name: `${at}`, env }));
    const settings = {
      module,
      paths,
      cases: listed,
      seconds: PATIENCE.seconds,
      cpu_seconds: PATIENCE.cpuSeconds,
      most_time_outs: PATIENCE.mostTimeOuts,
      not_run: NOT_RUN,
      most_bytes: MAX_OUTPUT_BYTES,
    };
    writeFileSync(join(top, "settings.json"), JSON.stringify(settings));
    return runner.start(
      folder,
      cases.map(([at]) => at),
    );
  });
  return outcomes.map((outcome) =>
    "exit_code" in outcome ? { ...outcome, died_of: outcome.died_of ?? null } : outcome,
  );
}
