import type { CodeTree } from "../../artifacts/progress.js";
import type { VerificationResult } from "../../artifacts/reports.js";
import type { Snapshot } from "../../engine/snapshot.js";
import { headAndTail } from "../../support/text.js";
import type { CommandResult } from "../../wall/sandbox/sandbox.js";
import { currentTree, readCodeText, visibleFiles } from "../../workspace/tree.js";
import { warmScratch } from "../../workspace/warm-scratch.js";
import type { Customs, StyleTool } from "./customs.js";
import { customsOf } from "./port.js";

export const FORMAT = "port-format";
export const LINT = "port-lint";
const MOST_SHOWN_CHARS = 8000;
const NOT_OWN = /(^|\/)(vendor|testdata|node_modules)\//;
const GENERATED = /^.{0,500}?(Code generated .* DO NOT EDIT|@generated)/s;

/** The checks that a port has beside its plan's. */
export function styleChecks(view: Snapshot): [id: string, tool: StyleTool][] {
  const { formatter, linter } = customsOf(view) ?? {};
  return Object.entries({ [FORMAT]: formatter, [LINT]: linter }).flatMap(([id, tool]) => (tool ? [[id, tool]] : []));
}

/** Each result's summary holds what the tool printed, which has yet to pass the gate. */
export async function checkStyle(view: Snapshot, ids: string[]): Promise<VerificationResult[]> {
  const customs = customsOf(view);
  if (!customs) return [];
  const tree = currentTree(view);
  const results: VerificationResult[] = [];
  for (const [id, tool] of styleChecks(view).filter(([id]) => ids.includes(id))) {
    const verdict = await verdictOf(view, tree, tool, filesFor(view, tree, customs, id));
    const advice = id === FORMAT && verdict.status === "failed" ? "\nCall format_file on each of these." : "";
    results.push({
      command_id: id,
      command: [],
      status: verdict.status,
      tests_run: null,
      output_summary: verdict.says + advice,
    });
  }
  return results;
}

/** Why the tool cannot run, if it cannot. It is tried where none of the new code can stand in for it. */
export async function lackOf(view: Snapshot, { name, probe }: StyleTool): Promise<string | undefined> {
  const { commands } = view;
  const { exitCode } = await commands.inTrialFolder((folder) => commands.execute(["sh", "-c", probe], folder));
  return exitCode === 0 ? undefined : `The code was not checked with ${name}, which the sandbox's toolchain lacks.`;
}

/** Only what this iteration wrote need be formatted, since its builder may not write the rest. */
function filesFor(view: Snapshot, tree: CodeTree, { sources }: Customs, id: string): string[] {
  const own = Object.keys(visibleFiles(tree)).filter((path) => sources.test(path) && !NOT_OWN.test(path));
  if (id === LINT) return own;
  return own.filter((path) => Object.hasOwn(tree.uncommitted, path) && !GENERATED.test(readCodeText(view, tree, path)));
}

async function verdictOf(
  view: Snapshot,
  tree: CodeTree,
  tool: StyleTool,
  files: string[],
): Promise<{ status: VerificationResult["status"]; says: string }> {
  if (files.length === 0) return { status: "unchecked", says: `There is no file for ${tool.name} to check.` };
  const lack = await lackOf(view, tool);
  if (lack) return { status: "unchecked", says: lack };
  const argv = ["sh", "-c", tool.check, "sh", ...files.map((path) => `./${path}`)];
  const result = await view.commands.execute(argv, await warmScratch(view, tree), undefined, view.lane?.landing);
  if (result.exitCode === 0) return { status: "passed", says: `${tool.name} finds nothing.` };
  const found = headAndTail(result.output, MOST_SHOWN_CHARS).trim();
  if (isOfOthers(view, tree, result)) {
    return { status: "unchecked", says: `${tool.name} fails, and names no file of this iteration:\n${found}` };
  }
  return { status: "failed", says: `${tool.name} ${result.timedOut ? "ran out of time" : "finds"}:\n${found}` };
}

/** A project that was there before may have findings of its own. */
function isOfOthers({ goal }: Snapshot, tree: CodeTree, { output, timedOut }: CommandResult): boolean {
  const isNamed = Object.keys(tree.uncommitted).some((path) => output.includes(path));
  return goal.end_goal.destination_kind !== "new-project" && !timedOut && !isNamed;
}
