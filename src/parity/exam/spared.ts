import type { Sitting } from "./room.js";
import { type Run, runExam } from "./run.js";

/** What a test or a file says when it uses a name whose import was cut. */
const LACKS_NAME = /^(?:NameError: name '|ReferenceError: )([\w$]+)'? is not defined/;

interface Found {
  id: string;
  file?: string;
  /** False: it is set apart, however it fares with the cuts. */
  mayCount: boolean;
}

/**
 * Runs the exam with its cuts, and without the files in which no test can count. Those are `spared`, unless some other
 * test then fails for another cause than a cut: it may lean on them, so the whole exam is run after all.
 */
export async function runWithCuts(sitting: Sitting, found: Found[]): Promise<{ run: Run; spared: string[] }> {
  const open = found.filter(({ mayCount }) => mayCount);
  const needed = new Set(open.map(({ file }) => file));
  const spared = [...new Set(found.flatMap(({ file }) => (file && !needed.has(file) ? file : [])))].sort();
  if (spared.length > 0 && !sitting.exam.command && !needed.has(undefined)) {
    const run = await runExam({ ...sitting, spared });
    const cut = wordsCut(sitting);
    const standsAlone = ({ id, file = "" }: Found) => {
      const { outcome, message = run.problems.get(file) ?? "" } = run.results.get(id) ?? {};
      return outcome === "passed" || cut.has(LACKS_NAME.exec(message)?.[1] ?? "");
    };
    if (open.every(standsAlone)) return { run, spared };
  }
  return { run: await runExam(sitting), spared: [] };
}

function wordsCut({ contents, cuts = [] }: Sitting): Set<string> {
  const texts = cuts.map(({ file, start, end }) => contents.code.get(file)?.slice(start, end));
  return new Set(texts.join(" ").match(/[\w$]+/g));
}
