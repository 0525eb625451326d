import { cpSync, lstatSync, mkdtempSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { type LibraryInput, Outcome } from "../artifacts/cases.js";
import type { Classes } from "../artifacts/details.js";
import { packagePath } from "../support/paths.js";
import { makeWritable, removeTree } from "../support/remove-tree.js";
import { headAndTail, shellLine } from "../support/text.js";
import { hasRealFolders, readRegularFile } from "../wall/safe-files.js";
import type { CommandResult } from "../wall/sandbox/sandbox.js";
import { areSound } from "./details.js";
import { lastWordsIn } from "./languages/endings.js";
import { renamedCall } from "./mapping/renames.js";
import type { Library, Subject } from "./subject.js";
import { valueProblem } from "./values.js";

export const NOT_LOADED = "The library does not load";

const SHIPPED = { node: ["node", "main.mjs"], python: ["python3", "main.py"] } as const;
/** After how many the other cases are not run. Compiled code crashes more readily, and starts sooner. */
const PATIENCE = { usual: { starts: 25, timeOuts: 10 }, compiled: { starts: 200, timeOuts: 50 } };
const MOST_REPLY_CHARACTERS = 1_100_000;
const MOST_FILE_BYTES = 64 * 1024 * 1024;

type Line = Record<string, unknown>;
type Request = LibraryInput & { id: number; classes?: Classes };

/** One outcome per input, in order. A case that ends the adapter has no answer, and the rest go on in a new one. */
export async function runLibraryCases(subject: Subject, library: Library, inputs: LibraryInput[]): Promise<Outcome[]> {
  if (library.adapter.length === 0)
    return inputs.map(() => ({ no_answer: "Its language takes scripts, and no calls." }));
  const outcomes: Outcome[] = [];
  const requests = inputs.map(({ calls }, id) => ({
    id,
    calls,
    classes: library.classes?.get(JSON.stringify({ calls })),
  }));
  const withRest = (no_answer: string) => inputs.map((_, id) => outcomes[id] ?? { no_answer });
  const most = PATIENCE[library.scripts ? "compiled" : "usual"];
  let timeOuts = 0;
  for (let starts = 0; outcomes.length < inputs.length; starts++) {
    if (starts === most.starts || timeOuts >= most.timeOuts) {
      return withRest("Not run: too many earlier cases crashed or timed out.");
    }
    const pending = requests.slice(outcomes.length);
    const { lines, result } = await runAdapter(subject, library, pending);
    if (!lines.some((line) => line.loaded === true)) {
      const reason = lines.find((line) => typeof line.not_loaded === "string")?.not_loaded;
      return withRest(
        `${NOT_LOADED}: ${headAndTail(String(reason ?? `${endOf(result)} ${result.output}`), 1000).trim()}`,
      );
    }
    const replies = pending.map((): Line[] => []);
    for (const line of lines) if (typeof line.id === "number") replies[line.id - outcomes.length]?.push(line);
    const answered = replies.slice(0, replies.findLastIndex((found) => found.length > 0) + 1);
    for (const found of answered) outcomes.push(outcomeOf(found));
    if (answered.at(-1)?.[0]?.timed_out === true) timeOuts++;
    else if (answered.length > 0 && lines.at(-1)?.paused === true) starts--;
    else if (outcomes.length < inputs.length) {
      const lastWords = library.scripts && lastWordsIn(result.output);
      outcomes.push({ no_answer: lastWords ? `${endOf(result)} ${lastWords}` : endOf(result) });
    }
    // The sandbox's own limit is far longer than a case's, so it is waited for only twice.
    if (result.timedOut) timeOuts += most.timeOuts / 2;
  }
  return outcomes;
}

/** One start of the adapter. `lines` are its replies, unchecked. */
export async function runAdapter(
  subject: Subject,
  { adapter, module, paths, spelling, strict, timed, way, mapping }: Library,
  requests: Request[],
) {
  makeWritable(subject.scratch);
  const folder = mkdtempSync(join(subject.scratch, ".cleanroom-cases-"));
  const name = basename(folder);
  try {
    const own = mapping
      ? requests.map((one) => ({ ...one, calls: one.calls.map((call) => renamedCall(call, mapping)) }))
      : requests;
    const sent = [{ module, paths, spelling, strict: strict || undefined, timed, way, mapping }, ...own].map(
      (line) => `${JSON.stringify(line)}\n`,
    );
    writeFileSync(join(folder, "requests"), sent.join(""));
    const command = shellLine(typeof adapter === "string" ? copyAdapter(adapter, folder) : adapter);
    // `ulimit -f` counts in 512 or 1,024 bytes, depending on the shell. A fixed hash seed fixes Python's set order.
    const setUp = `ulimit -f ${MOST_FILE_BYTES / 1024}; export PYTHONHASHSEED=0`;
    const result = await subject.execute(["sh", "-c", `${setUp}; exec ${command} <${name}/requests >${name}/replies`]);
    return { result, lines: readLines(subject.scratch, `${name}/replies`) };
  } finally {
    makeWritable(subject.scratch);
    removeTree(folder);
  }
}

function copyAdapter(adapter: keyof typeof SHIPPED, folder: string): string[] {
  const [program, file] = SHIPPED[adapter];
  cpSync(packagePath("adapters", adapter), folder, { recursive: true });
  return [program, `${basename(folder)}/${file}`];
}

/** The lines that are JSON objects. The code under test could write this file, or put anything in its place. */
function readLines(scratch: string, file: string): Line[] {
  makeWritable(scratch);
  if (!hasRealFolders(scratch, file)) return [];
  const path = join(scratch, file);
  makeWritable(join(path, ".."));
  if ((lstatSync(path, { throwIfNoEntry: false })?.size ?? 0) > MOST_FILE_BYTES) return [];
  return (readRegularFile(path)?.toString().split("\n", 1_000_000) ?? []).flatMap((line) => {
    try {
      return line.startsWith("{") && line.length <= MOST_REPLY_CHARACTERS ? [JSON.parse(line)] : [];
    } catch {
      return [];
    }
  });
}

function outcomeOf([reply, repeated]: Line[]): Outcome {
  if (!reply) return { no_answer: "The adapter gave no reply." };
  if (repeated) return { no_answer: "The adapter replied more than once." };
  if (reply.timed_out === true) return { no_answer: "The case timed out." };
  const { id: _, ...rest } = reply;
  const { data } = Outcome.safeParse(rest);
  const sound = data && ("returns" in rest ? !valueProblem(rest.returns) : "raises" in data || "no_answer" in data);
  return sound && (!("details" in data) || areSound(data.details ?? {}))
    ? data
    : { no_answer: "The adapter's reply is malformed." };
}

function endOf({ timedOut, exitCode }: CommandResult): string {
  if (timedOut) return "The adapter timed out.";
  return `The adapter ended without a reply (${exitCode === null ? "killed" : `exit code ${exitCode}`}).`;
}
