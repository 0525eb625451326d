import { type Problem, problemIf } from "../artifacts/problems.js";
import type { CodeTree } from "../artifacts/progress.js";
import type { Snapshot, Work } from "../engine/snapshot.js";
import { generatedIn, generationsOf, usedTables } from "../engine/tables.js";
import { classify, isProgram } from "../source/file-kinds.js";
import { literalTables } from "../source/tables/find.js";
import { plural } from "../support/text.js";
import type { Mount } from "../wall/mounts.js";
import { readBlob } from "./restore.js";
import { hashIn } from "./tree.js";

const SAMPLE_CHARS = 100;
/** A generated file may hold many small tables. */
const LEAST_ENTRIES = 4;

/** What of a generated file is code, and so is held to the rules for code. */
export function logicOf(path: string, text: string): string {
  if (!isProgram(path)) return "";
  let [logic, from] = ["", 0];
  for (const { start, end } of literalTables(text, classify(path, "").language, LEAST_ENTRIES)) {
    logic += `${text.slice(from, start)}[]`;
    from = end;
  }
  return logic + text.slice(from);
}

/** Lets a mount of the code take in generated files, and show only their start. */
export function withGenerated(view: Snapshot, mount: Mount): Mount {
  if (usedTables(view).length === 0) return mount;
  let earlier: Set<string> | undefined;
  const fresh = new Set<string>();
  return {
    ...mount,
    recall(hash) {
      fresh.add(hash);
      return readBlob(view, hash);
    },
    render(path, text) {
      earlier ??= new Set(generationsOf(view).flatMap(({ files }) => Object.values(files)));
      const hash = mount.files.get(path) ?? "";
      if (text.length <= SAMPLE_CHARS || !(earlier.has(hash) || fresh.has(hash))) return text;
      const size = plural(text.length, "character");
      return `${text.slice(0, SAMPLE_CHARS).toWellFormed()}\n[Generated, with ${size}. The rest is not shown.]`;
    },
  };
}

/** The unit's tables must have been made, and each generated file by the generator that ships. */
export function tableProblems(work: Work, tree: CodeTree): Problem[] {
  const generated = [...generatedIn(work, tree)];
  const made = new Set(generated.flatMap(([, { tables }]) => tables.map(({ table_id }) => table_id)));
  const due = usedTables(work).filter(
    ({ origin, unit_id }) => origin !== "standard" && (work.lane.whole || unit_id === work.unit.unit_id),
  );
  return [
    ...due.flatMap(({ table_id }) =>
      problemIf(
        !made.has(table_id),
        "code/",
        `No file is as generate made it for the table ${table_id}. Call generate.`,
      ),
    ),
    ...generated.flatMap(([path, { generator }]) =>
      problemIf(
        generator && hashIn(tree, generator.path) !== generator.sha256,
        `code/${path}`,
        `Its generator, code/${generator?.path}, has changed or gone since. Call generate again, or delete this file.`,
      ),
    ),
  ];
}
