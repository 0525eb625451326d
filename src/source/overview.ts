import type { Batch, FileSegment, SourceFile, SourceIndex } from "../artifacts/source-index.js";
import { mountPath } from "./files.js";
import { refOf } from "./refs.js";
import { isGap } from "./skipped.js";

const PAGE_CHARS = 38_000;
const LEADING_EXPORTS = 8;

/** Lines of a page, with the batches that they describe. */
interface Entry {
  text: string;
  first: string;
  last: string;
}

/**
 * Markdown pages by file name, from which a manager can split the source into units. They hold no host path.
 * If a line for each file would take more than `maxBytes`, they have only a line for each batch.
 */
export function renderOverview(index: SourceIndex, maxBytes = Number.POSITIVE_INFINITY): Record<string, string> {
  const files = new Map(index.files.map((file) => [file.file_id, file]));
  const segments = new Map(index.file_segments.map((segment) => [segment.segment_id, segment]));
  const batches = index.recommended_batches.map((batch) => describeBatch(index, batch, files, segments));
  const totals = renderTotals(index);
  const fits = (entries: Entry[]) => totals.length + textOf(entries).length <= PAGE_CHARS;

  const pages: Record<string, string> = {};
  const pageOf = new Map<Entry, string>();
  const moveToPages = (entries: Entry[]): Entry[] =>
    paginate(entries).map((page) => {
      const name = `source-overview-${String(Object.keys(pages).length + 1).padStart(3, "0")}.md`;
      const [first, last] = [page[0]?.first ?? "", page.at(-1)?.last ?? ""];
      pages[name] = `# Source overview: ${first} to ${last}\n${textOf(page)}`;
      for (const entry of page) pageOf.set(entry, name);
      return { text: `- ${name}: ${first} to ${last}`, first, last };
    });

  let front = batches.flatMap(({ heading, lines }) => [heading, ...lines]);
  if (Buffer.byteLength(textOf(front)) > maxBytes) {
    front = batches.map(({ heading, summary }) => ({ ...heading, text: `- ${summary}` }));
  } else if (!fits(front)) {
    moveToPages(front);
    front = batches.map(({ heading, summary }) => ({ ...heading, text: `- ${summary}; see ${pageOf.get(heading)}` }));
  }
  while (!fits(front)) front = moveToPages(front);
  return { "source-overview.md": `${totals}\n${textOf(front)}`, ...pages };
}

function renderTotals(index: SourceIndex): string {
  const { files, lines, estimated_tokens } = index.aggregate_metrics;
  const gaps = index.skipped_entries.filter(isGap);
  return [
    "# Source overview\n",
    `Files: ${files}. Lines: ${lines}. Tokens: about ${estimated_tokens}. Batches: ${index.recommended_batches.length}.\n`,
    `- Packages: ${leading(index.package_names.map(quote), 10)}`,
    `- Languages: ${tally(index.files.map((file) => file.language))}`,
    `- Categories: ${tally(index.files.map((file) => file.category))}`,
    `- Skipped: ${tally(index.skipped_entries.map((entry) => entry.reason))}`,
    `- Too large or unreadable, so not covered: ${leading(
      gaps.map((entry) => quote(mountPath(index, entry))),
      10,
    )}\n`,
    "Paths are under `source/`. A unit may name batches, files and segments by their refs.\n",
  ].join("\n");
}

function describeBatch(
  index: SourceIndex,
  batch: Batch,
  files: Map<string, SourceFile>,
  segments: Map<string, FileSegment>,
): { heading: Entry; lines: Entry[]; summary: string } {
  const entry = (text: string): Entry => ({ text, first: batch.batch_id, last: batch.batch_id });
  const folders = new Set<string>();
  const lines = [...batch.segment_ids, ...batch.file_ids].flatMap((id) => {
    const segment = segments.get(id);
    const file = files.get(segment?.file_id ?? id);
    if (!file) return [];
    const path = mountPath(index, file);
    folders.add(quote(path.slice(0, path.lastIndexOf("/") + 1) || "./"));
    const part = segment ? ` lines ${segment.start_line}-${segment.end_line} of ${refOf(file.file_id)}` : "";
    const size = `${file.category}, ${(segment ?? file).metrics.estimated_tokens} tokens`;
    const names = file.category === "code" && (segment?.ordinal ?? 1) === 1 ? file.exports.map(quote) : [];
    const exported = names.length > 0 ? `: ${leading(names, LEADING_EXPORTS)}` : "";
    return [entry(`- ${refOf(id)} ${quote(path)}${part} (${size})${exported}`)];
  });
  const title = `${refOf(batch.batch_id)} (${batch.estimated_tokens} tokens)`;
  return { heading: entry(`\n## ${title}`), lines, summary: `${title}: ${leading([...folders], 3)}` };
}

function paginate(entries: Entry[]): Entry[][] {
  const pages: Entry[][] = [];
  let room = 0;
  for (const entry of entries) {
    if (entry.text.length >= room) {
      pages.push([]);
      room = PAGE_CHARS;
    }
    pages.at(-1)?.push(entry);
    room -= entry.text.length + 1;
  }
  return pages;
}

function textOf(entries: Entry[]): string {
  return entries.map((entry) => `${entry.text}\n`).join("");
}

function tally(values: string[]): string {
  const counts = new Map<string, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  const largestFirst = [...counts].sort(([, a], [, b]) => b - a).map(([value, count]) => `${value} ${count}`);
  return leading(largestFirst, 12);
}

function leading(items: string[], count: number): string {
  const more = items.length > count ? ` and ${items.length - count} more` : "";
  return (items.slice(0, count).join(", ") || "none") + more;
}

/** Keeps a name from the source short and on one line, where it cannot pose as the page's own structure. */
function quote(name: string): string {
  const shown = name.length > 300 ? `${name.slice(0, 300)}…` : name;
  return `\`${shown.replace(/[`\p{Cc}\p{Zl}\p{Zp}]/gu, (character) => encodeURIComponent(character))}\``;
}
