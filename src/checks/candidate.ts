import { existsSync } from "node:fs";
import { join } from "node:path";
import type { CaseInput, Outcome } from "../artifacts/cases.js";
import type { SkeletonDraft } from "../artifacts/plan.js";
import { isThorough, type Snapshot } from "../engine/snapshot.js";
import { guidedBy } from "../parity/details.js";
import { manifestIn } from "../parity/exam/manifest.js";
import { describeOutcome } from "../parity/outcomes.js";
import { runCases, UNANSWERED } from "../parity/run-cases.js";
import { rebuiltService } from "../parity/service/service.js";
import { type Shipped, ship } from "../parity/shipping/ship.js";
import type { Library, Subject } from "../parity/subject.js";
import { leadsElsewhere, loadedBy, WAYS, type Way } from "../parity/ways.js";
import { headAndTail } from "../support/text.js";
import { REFS } from "../task/layout.js";
import { stackOf } from "../wall/sandbox/stacks.js";
import { skeletonOf } from "../workspace/skeleton.js";
import { specMount } from "../workspace/spec-folder.js";
import { currentTree } from "../workspace/tree.js";
import { warmScratch } from "../workspace/warm-scratch.js";
import { type BuiltCode, compiledDropIn, isCompiledDropIn } from "./compiled-candidate.js";
import { usesDrivers } from "./drivers.js";
import { agreementOf, customsOf, mappingOf } from "./port/port.js";
import { buildTypedPort, typedPortOf } from "./port/typed-port.js";

const NO_SUCH_NAME = /^The name ".*" is not there\.$/;

/** Runs the new code on each input, and compares here, outside its sandbox. A case that it skips has failed. */
export type Marker = <T extends { input: CaseInput; expected: Outcome }>(
  cases: T[],
) => Promise<(T & { actual: Outcome; passed: boolean })[]>;

/** The new code, ready for cases, or why it is not. */
export type Candidate =
  (Omit<Shipped, "subject"> & { subject: Subject; offer?: BuiltCode["offer"] }) | { failure: string };

export async function prepareCandidate(view: Snapshot): Promise<Marker> {
  return markerOf(view, await shippedSubject(view));
}

/** The new code is given inputs, and the names of the fields to read, but never what they should give. */
export function markerOf(view: Snapshot, candidate: Candidate): Marker {
  if ("failure" in candidate) {
    return async (cases) =>
      cases.map((entry) => ({ ...entry, actual: { no_answer: candidate.failure }, passed: false }));
  }
  const { subject } = candidate;
  const { strictness } = view.original;
  const agrees = agreementOf(view);
  const outcomesOf = (side: Subject, cases: Parameters<Marker>[0]) =>
    runCases(
      guidedBy(side, cases),
      cases.map(({ input }) => input),
    );
  return async (cases) => {
    const outcomes = await outcomesOf(subject, cases);
    const marked = cases.map((entry, at) => {
      const actual = outcomes[at] ?? UNANSWERED;
      return { ...entry, actual, passed: agrees(entry.expected, actual) };
    });
    for (const way of otherWays(view, subject)) {
      const calls = marked.filter(({ input }) => "calls" in input);
      const again = await outcomesOf(loadedBy(way, subject), calls);
      for (const [at, entry] of calls.entries()) {
        const actual = again[at] ?? UNANSWERED;
        // The original too may have a name by one way alone, and the surface tells whether it does.
        const isExcused =
          strictness === "same-language" && "no_answer" in actual && NO_SUCH_NAME.test(actual.no_answer);
        if (!entry.passed || isExcused || agrees(entry.expected, actual)) continue;
        const loaded = `When the package is loaded by \`${way}\`, for which its \`exports\` name another file:`;
        Object.assign(entry, { actual: { no_answer: `${loaded} ${describeOutcome(actual)}` }, passed: false });
      }
    }
    return marked;
  };
}

/** Those by which users get other files than calls load at first. A call must pass by each. */
function otherWays(view: Snapshot, { library, scratch }: Subject): Way[] {
  if (!isThorough(view.state) || library?.adapter !== "node") return [];
  const { exports } = manifestIn(join(scratch, library.module));
  return WAYS.filter((way) => leadsElsewhere(exports, way));
}

/** Builds the new code in the builders' sandbox. A thorough task then packs and installs it, and loads that copy. */
export async function shippedSubject(view: Snapshot): Promise<Candidate> {
  if (isCompiledDropIn(view)) return compiledDropIn(view);
  const { entry = {} } = skeletonOf(view);
  const typed = !entry.adapter && typedPortOf(view);
  if (typed) return buildTypedPort(view, typed, entry);
  const scratch = await warmScratch(view, currentTree(view));
  const spec = specMount(view).root;
  const execute = (argv: string[]) => view.commands.execute(argv, scratch, spec, view.lane?.landing);
  const built = entry.build && (await execute(entry.build));
  if (built && built.exitCode !== 0) return { failure: `The build fails: ${headAndTail(built.output, 500)}` };
  const { service } = view.config.original;
  if (service)
    return {
      subject: { scratch, execute, command: entry.command, service: rebuiltService(service) },
      unchecked: [],
      leftOut: [],
    };
  const subject: Subject = { scratch, execute, command: entry.command, library: libraryOf(view, entry) };
  if (usesDrivers(view)) subject.thorough = true;
  if (!isThorough(view.state)) return { subject, unchecked: [], leftOut: [] };
  const name = view.original.strictness === "same-language" ? view.find(REFS.surface)?.name : undefined;
  return ship(throughManifest(view, subject), name);
}

/** Users load a Node package by its manifest, whichever file the skeleton names. */
function throughManifest(view: Snapshot, subject: Subject): Subject {
  const { library, scratch } = subject;
  const standsForFile = /\.[cm]?js$/.test(view.original.setup?.library?.module ?? "");
  const isPackage = library?.adapter === "node" && !standsForFile && existsSync(join(scratch, "package.json"));
  return isPackage ? { ...subject, library: { ...library, module: "." } } : subject;
}

/** The field of the skeleton's `entry` without which cases of this kind cannot reach the code. */
export function entryNeeded(view: Snapshot, input: CaseInput): "command" | "module" | "adapter" | undefined {
  if (isCompiledDropIn(view)) return undefined;
  if ("argv" in input || "requests" in input) return "command";
  if (typedPortOf(view)) return customsOf(view)?.needsModule ? "module" : undefined;
  const adapter = shippedAdapter(view);
  if (adapter === "node") return undefined;
  return adapter ? "module" : "adapter";
}

function libraryOf(view: Snapshot, entry: NonNullable<SkeletonDraft["entry"]>): Library | undefined {
  const adapter = entry.adapter ?? shippedAdapter(view);
  const spelling = view.original.strictness === "same-language" ? "same" : "native";
  const paths = adapter === "python" ? [".", "src"] : [];
  return (
    adapter && {
      adapter,
      module: entry.module ?? ".",
      paths,
      spelling,
      mapping: mappingOf(view),
      strict: view.original.isStrict,
    }
  );
}

export function shippedAdapter({ goal }: Snapshot): "node" | "python" | undefined {
  const name = stackOf(goal.target_stack)?.name.toLowerCase();
  return name === "node" || name === "python" ? name : undefined;
}
