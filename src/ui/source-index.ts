import { dirname } from "node:path";
import type { SourcePatterns } from "../artifacts/config.js";
import type { SkippedEntry, SourceIndex } from "../artifacts/source-index.js";
import type { VisualIndex } from "../artifacts/visual-index.js";
import { buildIndex } from "../source/build-index.js";
import { isGap } from "../source/skipped.js";
import { buildVisualIndex } from "../source/visual-index.js";
import { UserError } from "../support/errors.js";
import { expandPath, isInside, realPath } from "../support/paths.js";
import { replaceFile } from "../support/replace-file.js";
import { plural, someOf } from "../support/text.js";
import { isFolder } from "../task/roots.js";
import { serialize } from "../task/store.js";
import { hasTerminal, type Outcome, styled, table } from "./output.js";

const BAR_CELLS = 20;

type Request = Partial<SourcePatterns> & { out?: string | undefined; json: boolean; screenshots?: boolean };

export async function showIndex(folder: string, { out, json, screenshots, ...patterns }: Request): Promise<Outcome> {
  const source = expandPath(folder);
  const file = out === undefined ? undefined : checkedOutput(source, expandPath(out));
  const bar = !json && hasTerminal(process.stderr) ? progressBar(process.stderr) : undefined;
  const scanned = await buildIndex([source], { ...patterns, tables: true, onProgress: bar?.show }).finally(bar?.clear);
  const index = screenshots ? buildVisualIndex(scanned) : scanned;
  if (file) replaceFile(file, serialize(index));
  const rows = Object.entries({ ...("images" in index ? visualFactsOf(index) : factsOf(index)), "Written to": file });
  return {
    json: index,
    lines: [
      styled("bold", source),
      ...table(rows.flatMap(([label, fact]) => (fact ? [[styled("dim", label), fact]] : []))),
    ],
  };
}

/** Redraws one line, at most once for each percent. */
function progressBar(terminal: NodeJS.WriteStream) {
  const draw = (line: string) => void terminal.write(`\r${line.slice(0, (terminal.columns || 80) - 1)}\x1b[K`);
  let shown = -1;
  return {
    show({ done, total }: { done: number; total: number }) {
      const percent = Math.floor((100 * done) / Math.max(total, 1));
      if (percent === shown) return;
      shown = percent;
      const cells = "█".repeat((BAR_CELLS * percent) / 100).padEnd(BAR_CELLS, "░");
      draw(`Indexing ${cells} ${percent}% of ${plural(total, "file")}`);
    },
    clear: () => draw(""),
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
  const pathsOf = (entries: SkippedEntry[], most: number) =>
    someOf(
      entries.map(({ path }) => path),
      most,
    );
  const skippedAs = (wanted: string, most = 5) =>
    pathsOf(
      index.skipped_entries.filter(({ reason }) => reason === wanted),
      most,
    );
  return {
    Size: `${plural(total.files, "file")}, ${plural(total.lines, "line")}, about ${plural(total.estimated_tokens, "token")}`,
    Packages: someOf(index.package_names),
    Languages: tally(files.map(({ language }) => language)),
    Categories: tally(files.map(({ category }) => category)),
    "Public names": someOf([...new Set(exported)], 8),
    Batches: `${index.recommended_batches.length}, from ${plural(index.groups.length, "group")} of related files`,
    Tables: tablesLine(index.tables ?? []),
    "Not parsed": someOf(files.flatMap(({ scanner, path }) => (scanner === "parse-failed" ? path : []))),
    "Secrets withheld": skippedAs("secret", 50),
    "Coverage gaps": pathsOf(index.skipped_entries.filter(isGap), 50),
    "Too large to pin": skippedAs("too-large-to-guard"),
    Excluded: skippedAs("excluded"),
    "Ignored by git": skippedAs("gitignored"),
    Vendored: skippedAs("vendored"),
    Generated: skippedAs("generated"),
    Minified: skippedAs("minified"),
    "Other builds of the same code": skippedAs("twin"),
    Skipped: tally(index.skipped_entries.map(({ reason }) => reason)),
  };
}

function visualFactsOf({ images, recommended_batches, skipped_entries }: VisualIndex): Record<string, string> {
  return {
    Size: plural(images.length, "image"),
    Formats: tally(images.map(({ media_type }) => media_type)),
    Batches: String(recommended_batches.length),
    Skipped: someOf(
      skipped_entries.map(({ path, reason }) => `${path} (${reason})`),
      50,
    ),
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

function tablesLine(tables: NonNullable<SourceIndex["tables"]>): string {
  if (tables.length === 0) return "";
  const entries = tables.reduce((sum, table) => sum + table.entries, 0);
  const paths = [...new Set(tables.map(({ path }) => path))];
  return `${tables.length}, with ${plural(entries, "value")} that the size leaves out, in ${someOf(paths)}`;
}
