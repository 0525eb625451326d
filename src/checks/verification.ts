import { statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import type { Plan } from "../artifacts/plan.js";
import type { Observed, VerificationResult } from "../artifacts/reports.js";
import { gateOf } from "../engine/sight.js";
import type { Snapshot, Work } from "../engine/snapshot.js";
import { planOf } from "../engine/units.js";
import { EXIT, UserError } from "../support/errors.js";
import { headAndTail, shellLine } from "../support/text.js";
import { Mounts } from "../wall/mounts.js";
import { countTests } from "../wall/sandbox/test-count.js";
import { changedPaths } from "../workspace/ownership.js";
import { removeScratch } from "../workspace/scratch.js";
import { specMount } from "../workspace/spec-folder.js";
import { currentTree, readCodeText, treeHash, visibleFiles } from "../workspace/tree.js";
import { warmScratch } from "../workspace/warm-scratch.js";
import { visibleCases } from "./case-sets.js";
import { checkStyle, styleChecks } from "./port/style.js";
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
export async function observe(work: Work): Promise<Observed> {
  const { unit, covered } = work;
  const plan = planOf(work, covered);
  const tree = currentTree(work);
  const verification_results = await runChecks(work, checkIds(work), "fresh");
  const tree_sha256 = treeHash(tree);
  const { backend } = await work.commands.sandbox();
  const passed = noneFailed(verification_results);
  work.task.store.record({
    type: "code.verified",
    unit_id: unit.unit_id,
    tree_sha256,
    passed,
    backend,
    unlanded: true,
  });
  return { tree_sha256, changed_paths: changedPaths(tree, plan), verification_results };
}

/** The plan's commands. For the whole package, those of every plan, each once. */
export function commandsOf(work: Work): Plan["verification_strategy"] {
  if (!work.lane.whole) return planOf(work, work.covered).verification_strategy;
  const all = work.state.coverage.source_units.flatMap((row) =>
    row.plan_ref ? planOf(work, row).verification_strategy : [],
  );
  const distinct = [...new Map(all.map((check) => [shellLine(check.command), check])).values()];
  return distinct.map((check, at) => ({ ...check, command_id: `check-${at + 1}` }));
}

/** The plan's commands, a port's formatter and linter, and the visible cases where there are any. */
export function checkIds(work: Work): string[] {
  const commands = commandsOf(work).map(({ command_id }) => command_id);
  return [
    ...commands,
    ...styleChecks(work).map(([id]) => id),
    ...(visibleCases(work).length > 0 ? [VISIBLE_CASES] : []),
  ];
}

export async function runChecks(work: Work, ids: string[], copy: "fresh" | "incremental") {
  const commands = commandsOf(work).filter((c) => ids.includes(c.command_id));
  if (copy === "fresh") removeScratch(work);

  const results = await runCommands(work, commands);
  for (const result of await checkStyle(work, ids)) {
    guardOutput(work, result.output_summary);
    results.push(result);
  }
  if (ids.includes(VISIBLE_CASES)) {
    const { result, printed } = await checkVisibleCases(work);
    if (gateOf(work).outputLeaks(printed, () => readableText(work), { testCases: true })) throw new OutputLeak(printed);
    results.push(result);
  }
  return results;
}

export async function runCommands(
  view: Snapshot,
  commands: Plan["verification_strategy"],
): Promise<VerificationResult[]> {
  const tree = currentTree(view);
  const spec = specMount(view).root;
  const results: VerificationResult[] = [];
  for (const { command_id, command, run_type } of commands) {
    const { exitCode, output } = await view.commands.execute(
      command,
      await warmScratch(view, tree),
      spec,
      view.lane?.landing,
    );
    guardOutput(view, output);
    if (exitCode !== 0) checkRoom([view.task.dir, tmpdir()]);

    const tests_run = countTests(output) ?? null;
    const idle = exitCode === 0 && run_type === "test" && !tests_run;
    const passed = exitCode === 0 && !idle;
    const shown = headAndTail(output, passed ? PASSED_OUTPUT_CHARS : FAILED_OUTPUT_CHARS);
    const output_summary = idle ? `${shown}\n${NO_TESTS}` : shown;
    results.push({ command_id, command, status: passed ? "passed" : "failed", tests_run, output_summary });
  }
  return results;
}

export function guardOutput(view: Snapshot, output: string): void {
  refuseLeak(view, output);
}

/** Throws if a command printed text of the original that neither the builder's files nor those that it `made` hold. */
export function refuseLeak(view: Snapshot, output: string, made: string[] = []): void {
  if (gateOf(view).outputLeaks(output, () => [readableText(view), ...made].join("\n"))) throw new OutputLeak(output);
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

export function noneFailed(results: VerificationResult[]): boolean {
  return results.every(({ status }) => status !== "failed");
}

export function describeResults(results: VerificationResult[]): string {
  const describe = ({ command_id, command, status, output_summary }: VerificationResult) =>
    `${command_id} ${status}${command.length > 0 ? `: ${shellLine(command)}` : ""}\n${output_summary.trimEnd()}`;
  return results.map(describe).join("\n\n");
}

/** All of `code/` and `spec/`. */
function readableText(view: Snapshot): string {
  const tree = currentTree(view);
  const specs = new Mounts([specMount(view)]);
  return [
    ...Object.keys(visibleFiles(tree)).map((path) => readCodeText(view, tree, path)),
    ...specs.list("").map((path) => specs.read(path).toString().replaceAll("\\n", "\n")),
  ].join("\n");
}
