import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { SourceIndex } from "../artifacts/source-index.js";
import { buildIndex } from "../source/build-index.js";
import { UserError } from "../support/errors.js";
import { expandPath, isInside, realPath } from "../support/paths.js";
import { plural, someOf } from "../support/text.js";
import { isFolder } from "../task/roots.js";
import { serialize } from "../task/store.js";
import { type Outcome, styled, table } from "./output.js";

export async function showIndex(folder: string, out?: string): Promise<Outcome> {
  const source = expandPath(folder);
  const file = out === undefined ? undefined : checkedOutput(source, expandPath(out));
  const index = await buildIndex([source]);
  if (file) writeFileAtomic.sync(file, serialize(index));
  const rows = Object.entries({ ...factsOf(index), "Written to": file });
  return {
    json: index,
    lines: [
      styled("bold", source),
      ...table(rows.flatMap(([label, fact]) => (fact ? [[styled("dim", label), fact]] : []))),
    ],
  };
}

function checkedOutput(source: string, file: string): string {
  const refusal = (fault: string) =>
    new UserError("BAD_OUTPUT", `--out names ${file}, ${fault}.`, {
      remedy: "Name a file in a folder that exists, outside the source.",
    });
  if (isInside(realPath(source), realPath(file))) throw refusal("inside the source, which is never written to");
  if (isFolder(file)) throw refusal("which is a folder");
  if (!isFolder(dirname(file))) throw refusal("whose folder does not exist");
  return file;
}

function factsOf({ files, aggregate_metrics: total, ...index }: SourceIndex): Record<string, string> {
  const exported = files.flatMap(({ category, exports }) => (category === "code" ? exports : []));
  return {
    Size: `${plural(total.files, "file")}, ${plural(total.lines, "line")}, about ${plural(total.estimated_tokens, "token")}`,
    Packages: someOf(index.package_names),
    Languages: tally(files.map(({ language }) => language)),
    Categories: tally(files.map(({ category }) => category)),
    "Public names": someOf([...new Set(exported)], 8),
    Batches: `${index.recommended_batches.length}, from ${plural(index.groups.length, "group")} of related files`,
    "Not parsed": someOf(files.flatMap(({ scanner, path }) => (scanner === "parse-failed" ? path : []))),
    Skipped: tally(index.skipped_entries.map(({ reason }) => reason)),
  };
}

function tally(values: string[]): string {
  const counts = new Map<string, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  const largestFirst = [...counts].sort(([, a], [, b]) => b - a);
  return someOf(
    largestFirst.map(([value, count]) => `${value} ${count}`),
    8,
  );
}
