import type { CaseInput, Outcome } from "../artifacts/cases.js";
import type { SkeletonDraft } from "../artifacts/plan.js";
import type { Snapshot } from "../engine/snapshot.js";
import { guidedBy } from "../parity/details.js";
import { agrees } from "../parity/outcomes.js";
import { runCases, UNANSWERED } from "../parity/run-cases.js";
import type { Library, Subject } from "../parity/subject.js";
import { headAndTail } from "../support/text.js";
import { stackOf } from "../wall/sandbox/stacks.js";
import { syncScratch } from "../workspace/scratch.js";
import { skeletonOf } from "../workspace/skeleton.js";
import { specMount } from "../workspace/spec-folder.js";
import { currentTree } from "../workspace/tree.js";

/** Runs the new code on each input, and compares here, outside its sandbox. A case that it skips has failed. */
export type Marker = <T extends { input: CaseInput; expected: Outcome }>(
  cases: T[],
) => Promise<(T & { actual: Outcome; passed: boolean })[]>;

/** Builds the new code in the builders' sandbox. It is given inputs, and the names of the fields to read, but never what they should give. */
export async function prepareCandidate(view: Snapshot): Promise<Marker> {
  const answer = await build(view);
  return async (cases) => {
    const outcomes = await answer(cases);
    return cases.map((entry, at) => {
      const actual = outcomes[at] ?? UNANSWERED;
      return { ...entry, actual, passed: agrees(entry.expected, actual, view.original.strictness) };
    });
  };
}

async function build(
  view: Snapshot,
): Promise<(cases: { input: CaseInput; expected: Outcome }[]) => Promise<Outcome[]>> {
  const { entry = {} } = skeletonOf(view);
  const scratch = syncScratch(view, currentTree(view));
  const spec = specMount(view).root;
  const execute = (argv: string[]) => view.commands.execute(argv, scratch, spec, view.lane?.landing);
  const built = entry.build && (await execute(entry.build));
  if (built && built.exitCode !== 0) {
    return async (cases) => cases.map(() => ({ no_answer: `The build fails: ${headAndTail(built.output, 500)}` }));
  }
  const subject: Subject = { scratch, execute, command: entry.command, library: libraryOf(view, entry) };
  return (cases) =>
    runCases(
      guidedBy(subject, cases),
      cases.map(({ input }) => input),
    );
}

/** The field of the skeleton's `entry` without which cases of this kind cannot reach the code. */
export function entryNeeded(view: Snapshot, input: CaseInput): "command" | "module" | "adapter" | undefined {
  if ("argv" in input) return "command";
  const adapter = shippedAdapter(view);
  if (adapter === "node") return undefined;
  return adapter ? "module" : "adapter";
}

function libraryOf(view: Snapshot, entry: NonNullable<SkeletonDraft["entry"]>): Library | undefined {
  const adapter = entry.adapter ?? shippedAdapter(view);
  const spelling = view.original.strictness === "same-language" ? "same" : "native";
  const paths = adapter === "python" ? [".", "src"] : [];
  return adapter && { adapter, module: entry.module ?? ".", paths, spelling, strict: view.original.isStrict };
}

function shippedAdapter({ goal }: Snapshot): "node" | "python" | undefined {
  const name = stackOf(goal.target_stack)?.name.toLowerCase();
  return name === "node" || name === "python" ? name : undefined;
}

// PLACEHOLDER
export async function shippedSubject(
  _view: Snapshot,
): Promise<{ subject: Subject; unchecked: string[] } | { failure: string }> {
  return { failure: "Shipping is not built yet." };
}
