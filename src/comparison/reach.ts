import { join } from "node:path";
import type { CaseInput } from "../artifacts/cases.js";
import type { Coverage } from "../parity/reach/coverage.js";
import type { CodeFile } from "../parity/reach/meter.js";
import { categoryOf } from "../source/files.js";
import { selectFiles } from "../source/select.js";
import type { Pair } from "./pair.js";
import type { Report } from "./report.js";
import { sampleOf } from "./sample.js";
import type { Tree } from "./tree.js";

/** Under its coverage tool a case may take ten times as long. So of cases that take longer than this, only some are traced. */
const MOST_PLAIN_MS = 1500;
const NO_CASES = { lines: null, obstacle: "No case was compared.", files: [] };

/** `plainMs` is how long the original took for the cases without a coverage tool. */
type Measure = (inputs: CaseInput[], plainMs: number) => Promise<Report["reach"]>;

/** Lends `work` a way to measure the reach of some of `all`. It gets ready meanwhile, since its parser is slow to load. */
export function withMeter<T>({ original }: Pair, all: CaseInput[], work: (measure: Measure) => Promise<T>): Promise<T> {
  if (all.length === 0) return work(async () => NO_CASES);
  return original.withSubject(async (subject) => {
    // A library's lines are counted otherwise than a program's.
    const command = all.some((input) => "argv" in input) ? subject.command : undefined;
    const isCompiled = subject.library?.coverage !== undefined;
    const isProgram = !isCompiled && original.surface.entries.every(({ kind }) => kind === "command");
    const library = isProgram ? undefined : subject.library;
    const meter = import("../parity/reach/measure.js").then(async ({ meterOf }) =>
      meterOf({ ...subject, command, library }, await codeFilesIn(original, library?.coverage)),
    );
    const measure: Measure = async (inputs, plainMs) => {
      if (inputs.length === 0) return NO_CASES;
      const traced = plainMs > MOST_PLAIN_MS ? sampleOf(inputs) : inputs;
      const { explained: _, ...reach } = await (await meter)(traced);
      return { ...reach, ...(traced.length < inputs.length && { sample: traced.length }) };
    };
    return (await Promise.all([work(measure), meter]))[0];
  });
}

async function codeFilesIn({ loadedFrom, setup: { library } }: Tree, coverage?: Coverage): Promise<CodeFile[]> {
  if (coverage) return coverage.files().map((path) => ({ path, host: join(coverage.folder, path) }));
  const paths =
    library?.adapter === "python" ? pythonCodeIn(loadedFrom, library.module) : await indexedCodeIn(loadedFrom);
  return paths.map((path) => ({ path, host: join(loadedFrom, path) }));
}

/** Only the package that is compared: its folder may hold others. */
function pythonCodeIn(folder: string, module: string): string[] {
  const { found } = selectFiles([{ root_id: "root", path: folder }], { include: [], exclude: [] });
  const code = found.filter(({ path, aside }) => !aside && categoryOf(path) === "code").map(({ path }) => path);
  const own = code.filter((path) => path.split(/[/.]/, 2).includes(module));
  return own.length > 0 ? own : code;
}

/** A Node package may hold its code in several builds. The index, which is slow to make, takes one. */
async function indexedCodeIn(folder: string): Promise<string[]> {
  const { buildIndex } = await import("../source/build-index.js");
  const { files } = await buildIndex([folder]);
  return files.filter(({ category }) => category === "code").map(({ path }) => path);
}
