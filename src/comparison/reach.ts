import { join } from "node:path";
import type { CaseInput } from "../artifacts/cases.js";
import { namesIn } from "../parity/drafts.js";
import { Random } from "../parity/random.js";
import { type CodeFile, measureReach, unmeasured } from "../parity/reach/measure.js";
import { buildIndex } from "../source/build-index.js";
import type { Pair } from "./pair.js";
import type { Report } from "./report.js";
import type { Tree } from "./tree.js";

/** Under its coverage tool a case may take ten times as long. So of cases that take longer than this, only some are traced. */
const MOST_PLAIN_MS = 1500;
const SAMPLE = 200;

/** `plainMs` is how long the original took for the cases without a coverage tool. */
export function meterFor({ original }: Pair, plainMs: number): (inputs: CaseInput[]) => Promise<Report["reach"]> {
  return async (inputs) => {
    const traced = plainMs > MOST_PLAIN_MS ? sampleOf(inputs) : inputs;
    const { explained: _, ...reach } =
      traced.length === 0
        ? unmeasured("No case was compared.")
        : await original.withSubject(async (subject) => {
            // A library's lines are counted otherwise than a program's.
            const command = traced.some((input) => "argv" in input) ? subject.command : undefined;
            const library = original.surface.entries.every(({ kind }) => kind === "command")
              ? undefined
              : subject.library;
            return measureReach({ ...subject, command, library }, traced, await codeFilesIn(original));
          });
    return { ...reach, ...(traced.length < inputs.length && { sample: traced.length }) };
  };
}

/** Cases that spell the same names take turns with all others, so that a rare call is among them. */
function sampleOf(inputs: CaseInput[]): CaseInput[] {
  const random = new Random("reach");
  const seen = new Map<string, number>();
  const turns = inputs
    .map((input) => ({ input, lot: random.below(2 ** 30) }))
    .sort((a, b) => a.lot - b.lot)
    .map(({ input }) => {
      const kind = namesIn(input).join();
      const turn = seen.get(kind) ?? 0;
      seen.set(kind, turn + 1);
      return { input, turn };
    })
    .sort((a, b) => a.turn - b.turn);
  const chosen = new Set(turns.slice(0, SAMPLE).map(({ input }) => input));
  return inputs.filter((input) => chosen.has(input));
}

/** Of Python, only the package that is compared: its folder may hold others. */
async function codeFilesIn({ loadedFrom, setup: { library } }: Tree): Promise<CodeFile[]> {
  const { files } = await buildIndex([loadedFrom]);
  const code = files
    .filter(({ category }) => category === "code")
    .map(({ path }) => ({ path, host: join(loadedFrom, path) }));
  const isOwn = ({ path }: CodeFile) => path.split(/[/.]/, 2).includes(library?.module ?? "");
  const own = library?.adapter === "python" ? code.filter(isOwn) : [];
  return own.length > 0 ? own : code;
}
