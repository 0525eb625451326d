import { posix } from "node:path";
import { z } from "zod";
import type { Generation, TableOrigin } from "../artifacts/tables.js";
import { isScanned, runGenerator } from "../checks/generator.js";
import { isInLane, type Snapshot, takesAnyOriginal, type Work } from "../engine/snapshot.js";
import { approvalOf, generatedIn, membersOf, usedTables } from "../engine/tables.js";
import { dataMounts } from "../engine/transaction.js";
import { defineTool, failed, ok, type Tool, type ToolResult } from "../session/tool.js";
import { carriedForm } from "../source/tables/tables.js";
import { EXIT, UserError } from "../support/errors.js";
import { digestOf, sha256 } from "../support/hash.js";
import { plural, someOf } from "../support/text.js";
import { REFS } from "../task/layout.js";
import type { Mount, Mounts } from "../wall/mounts.js";
import { hashOfFile } from "../wall/safe-files.js";
import { keepBlob } from "../workspace/restore.js";
import { currentTree, hashIn } from "../workspace/tree.js";

const MAX_OUTPUTS = 200;
const MAX_WORD_CHARS = 200;

const ARGUMENTS = {
  tables: z.array(z.string()).min(1).describe("The ids of the tables that the outputs hold, from the brief."),
  outputs: z.array(z.string()).min(1).max(MAX_OUTPUTS).describe("The files to make, such as code/data/pairs.bin."),
  generator: z.string().optional().describe("Its main file, such as code/tools/train.py."),
  command: z.array(z.string().max(MAX_WORD_CHARS)).min(1).max(50).optional().describe("Its argv. It starts in code/."),
};
type Request = z.output<z.ZodObject<typeof ARGUMENTS>>;
type Made = Pick<Generation, "generator" | "data_digest"> & { files: Buffer[]; printed: string };

/** A task whose original has no tables has no such tool. */
export function generatingTools(view: Snapshot, mounts: Mounts): Tool[] {
  const isUndecided = view.state.manifest.units.length === 0 && takesAnyOriginal(view.state);
  if (usedTables(view).length === 0 && !isUndecided) return [];
  const description =
    "Run a generator of code/ in the sandbox, and copy the outputs that it writes into code/. " +
    "With no generator and no command, get the values of an exact table.";
  return [
    defineTool("generate", description, ARGUMENTS, (request) => {
      if (!isInLane(view)) throw new Error("Only a builder generates.");
      return generate(view, mounts, request);
    }),
  ];
}

async function generate(work: Work, mounts: Mounts, request: Request): Promise<ToolResult> {
  const known = usedTables(work);
  const tables = known.filter(({ table_id }) => request.tables.includes(table_id));
  if (tables.length < new Set(request.tables).size)
    return failed(
      `The tables are ${someOf(
        known.map(({ table_id }) => table_id),
        40,
      )}.`,
    );
  const outputs = request.outputs.map((path) => path.replace(/^\.\//, ""));
  if (!outputs.every((path) => path.startsWith("code/") && !path.endsWith("/")))
    return failed("Each output is a file, and its path starts with code/.");
  if (outputs.some((path, at) => outputs.some((other, to) => at !== to && `${other}/`.startsWith(`${path}/`))))
    return failed("Name each output once, and none inside another.");
  for (const path of outputs) mounts.checkPlace(path);

  const paths = outputs.map(inCode);
  const made =
    request.generator || request.command ? await run(work, tables, request, paths) : carry(work, tables, paths);
  if (typeof made === "string") return failed(made);
  const { files, printed, ...how } = made;
  for (const bytes of files) keepBlob(work, bytes);
  const hashes = files.map((bytes) => sha256(bytes));
  const writes = outputs.map((path, at) => mounts.stageKept(path, hashes[at] ?? ""));
  work.task.store.record({
    type: "code.generated",
    unit_id: work.unit.unit_id,
    tables: tables.map(({ table_id, origin }) => ({ table_id, origin })),
    files: Object.fromEntries(paths.map((path, at) => [path, hashes[at] ?? ""])),
    ...how,
  });
  const saved = outputs.map((path, at) => `Saved ${path} (${plural(files[at]?.length ?? 0, "byte")}).`);
  return { ...ok([...saved, printed].join("\n").trimEnd()), generated: writes };
}

function carry(work: Work, [table, ...others]: TableOrigin[], outputs: string[]): Made | string {
  if (!table || others.length > 0 || !approvalOf(work, table))
    return "Give a generator and its command. Only an exact table comes without, one at a time.";
  const members = membersOf(work, table);
  if (members.length !== outputs.length) return `${table.table_id} takes ${plural(members.length, "output")}.`;
  return { files: members.map((member) => carriedForm(work.read(REFS.index), member)), printed: "" };
}

async function run(work: Work, tables: TableOrigin[], request: Request, outputs: string[]): Promise<Made | string> {
  const { generator = "", command } = request;
  const [tree, path] = [currentTree(work), inCode(generator)];
  const hash = hashIn(tree, path);
  if (!command || !hash || tree.masked.includes(path)) return "Give the generator, a file in code/, and its command.";
  if (outputs.includes(path) || generatedIn(work, tree).has(path)) return "A generator is written, never generated.";
  if (!isScanned(path)) return "A generator is no test, doc or example. Put it in a folder such as code/tools/.";
  if (!startsFrom(command, path)) return `The command must name ${path}, its module or its folder.`;

  const data = tables.some(({ origin }) => origin === "trained") ? dataMounts(work) : [];
  for (const mount of data) requireUnchanged(mount);
  const result = await runGenerator(work, tree, { command, outputs, data });
  if ("failure" in result) return result.failure;
  return {
    ...result,
    generator: { path, sha256: hash, command },
    ...(data.length > 0 && { data_digest: digestOf(work.read(REFS.references).data) }),
  };
}

function startsFrom(command: string[], path: string): boolean {
  const { dir, name } = posix.parse(path);
  const names = [name, ...(dir ? [posix.basename(dir)] : [])];
  return command.some((word) => names.some((known) => word.includes(known)));
}

function requireUnchanged({ root, files }: Mount): void {
  const changed = [...files].find(([file, hash]) => hashOfFile(posix.join(root, file)) !== hash);
  if (!changed) return;
  throw new UserError("SOURCE_CHANGED", "The training data has changed since it was checked.", {
    remedy: "Put it back as it was, or run `cleanroom amend` to take in the change.",
    exit: EXIT.stopped,
  });
}

const inCode = (path: string) => path.replace(/^(\.\/)?code\//, "");
