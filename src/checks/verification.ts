import { statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import type { Plan } from "../artifacts/plan.js";
import type { Observed, VerificationResult } from "../artifacts/reports.js";
import type { Run } from "../engine/snapshot.js";
import { planOf, workOf } from "../engine/units.js";
import { EXIT, UserError } from "../support/errors.js";
import { headAndTail, shellLine } from "../support/text.js";
import { Mounts } from "../wall/mounts.js";
import { countTests } from "../wall/sandbox/test-count.js";
import { changedPaths } from "../workspace/ownership.js";
import { removeScratch, syncScratch } from "../workspace/scratch.js";
import { specMount } from "../workspace/spec-folder.js";
import { currentTree, readCodeText, treeHash, visibleFiles } from "../workspace/tree.js";
import { visibleCases } from "./case-sets.js";
import { checkVisibleCases, VISIBLE_CASES } from "./visible-check.js";

const FAILED_OUTPUT_CHARS = 12_000;
const PASSED_OUTPUT_CHARS = 1200;
const LEAST_FREE_BYTES = 1 << 20;

/** A command printed text of the original. */
export class OutputLeak extends Error {
  readonly output: string;

  constructor(output: string) {
    super("A command printed text of the original.");
    this.output = output;
  }
}

/** The controller's own run of the plan's commands, on a fresh copy, so that nothing left by an earlier run counts. */
export async function observe(run: Run): Promise<Observed> {
  const { unit, covered } = workOf(run);
  const plan = planOf(run, covered);
  const tree = currentTree(run);
  const verification_results = await runChecks(run, checkIds(run), "fresh");
  const tree_sha256 = treeHash(tree);
  const { backend } = await run.commands.sandbox();
  const passed = allPassed(verification_results);
  run.task.store.record({ type: "code.verified", unit_id: unit.unit_id, tree_sha256, passed, backend });
  return { tree_sha256, changed_paths: changedPaths(tree, plan), verification_results };
}

/** The plan's commands, and the visible cases where there are any. */
export function checkIds(run: Run): string[] {
  const commands = planOf(run, workOf(run).covered).verification_strategy.map(({ command_id }) => command_id);
  return [...commands, ...(visibleCases(run).length > 0 ? [VISIBLE_CASES] : [])];
}

export async function runChecks(run: Run, ids: string[], copy: "fresh" | "incremental") {
  const commands = planOf(run, workOf(run).covered).verification_strategy.filter((c) => ids.includes(c.command_id));
  if (copy === "fresh") removeScratch(run);

  const results = await runCommands(run, commands);
  if (ids.includes(VISIBLE_CASES)) {
    const { result, printed } = await checkVisibleCases(run);
    if (run.wall.gate.outputLeaks(printed, () => readableText(run), { testCases: true })) throw new OutputLeak(printed);
    results.push(result);
  }
  return results;
}

export async function runCommands(run: Run, commands: Plan["verification_strategy"]): Promise<VerificationResult[]> {
  const tree = currentTree(run);
  const results: VerificationResult[] = [];
  for (const { command_id, command, run_type } of commands) {
    const { exitCode, output } = await run.commands.execute(command, syncScratch(run, tree));
    if (run.wall.gate.outputLeaks(output, () => readableText(run))) throw new OutputLeak(output);
    if (exitCode !== 0) checkRoom([run.task.dir, tmpdir()]);

    const tests_run = countTests(output) ?? null;
    const idle = exitCode === 0 && run_type === "test" && !tests_run;
    const passed = exitCode === 0 && !idle;
    const shown = headAndTail(output, passed ? PASSED_OUTPUT_CHARS : FAILED_OUTPUT_CHARS);
    const output_summary = idle ? `${shown}\n${NO_TESTS}` : shown;
    results.push({ command_id, command, status: passed ? "passed" : "failed", tests_run, output_summary });
  }
  return results;
}

/** A command that fails on a full disk says nothing about the code. */
function checkRoom(folders: string[]): void {
  for (const folder of folders) {
    const { blocks, bavail, bsize } = statfsSync(folder);
    if (blocks === 0 || bavail * bsize >= LEAST_FREE_BYTES) continue;
    throw new UserError("DISK_FULL", `A check failed while the disk of ${folder} was full, so it does not count.`, {
      remedy: "Free some disk space, then run `cleanroom resume`.",
      exit: EXIT.failed,
    });
  }
}

const NO_TESTS =
  "[No test ran, so this counts as failed. A runner of your own must end with a line such as `3 passed, 0 failed`.]";

export function allPassed(results: VerificationResult[]): boolean {
  return results.every(({ status }) => status === "passed");
}

export function describeResults(results: VerificationResult[]): string {
  const describe = ({ command_id, command, status, output_summary }: VerificationResult) =>
    `${command_id} ${status}${command.length > 0 ? `: ${shellLine(command)}` : ""}\n${output_summary.trimEnd()}`;
  return results.map(describe).join("\n\n");
}

/** All of `code/` and `spec/`. */
function readableText(run: Run): string {
  const tree = currentTree(run);
  const specs = new Mounts([specMount(run)]);
  return [
    ...Object.keys(visibleFiles(tree)).map((path) => readCodeText(run, tree, path)),
    ...specs.list("").map((path) => specs.read(path).toString().replaceAll("\\n", "\n")),
  ].join("\n");
}
