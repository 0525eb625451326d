import { opendirSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type {
  FileSegment,
  GuardedFile,
  Metrics,
  SkippedEntry,
  SourceIndex,
  SourceRoot,
} from "../artifacts/source-index.js";
import type { SourceTable } from "../artifacts/tables.js";
import { systemCode, UserError } from "../support/errors.js";
import { realPath } from "../support/paths.js";
import { groupFiles, packBatches } from "./batches.js";
import { linkCovers } from "./covers.js";
import { sourceDigest } from "./digest.js";
import { classify } from "./file-kinds.js";
import { readSourceText } from "./files.js";
import { resolveImports } from "./imports.js";
import { LIMITS } from "./limits.js";
import { packageOf } from "./packages.js";
import { readText } from "./read.js";
import { measure, segmentsOf } from "./segments.js";
import { selectFiles } from "./select.js";
import { isGap, orderSkipped } from "./skipped.js";
import { type Entry, SourceTree } from "./source-tree.js";
import { findTables } from "./tables/find.js";
import { FOLDED, foldTables, withoutFolded } from "./tables/fold.js";
import { binaryTablesOf } from "./tables/tables.js";
import { chooseBuilds } from "./twins.js";

interface IndexOptions extends Partial<SourceIndex["patterns"]> {
  onProgress?(progress: { done: number; total: number }): void;
  signal?: AbortSignal;
  /** Finds tables, and leaves their bulk out of all sizes but `bytes`. */
  tables?: boolean;
}

type Manifest = Pick<GuardedFile, "path" | "category"> & { name: string };

/** Indexes the folders, running nothing in them. The same files in the same place always give the same index. */
export async function buildIndex(roots: string[], options: IndexOptions = {}): Promise<SourceIndex> {
  const sourceRoots = checkRoots(roots);
  const { include = [], exclude = [], withheld } = options;
  const patterns = { include, exclude, ...(withheld && { withheld }) };
  const { entries, segments, skipped, guarded, manifests, tables } = await scanRoots(sourceRoots, patterns, options);

  const tree = new SourceTree(entries);
  for (const entry of entries) entry.file.imports = resolveImports(tree, entry);
  linkCovers(entries);

  const files = entries.map((entry) => entry.file);
  const groups = groupFiles(files);
  const sum = (key: keyof Metrics) => files.reduce((total, file) => total + file.metrics[key], 0);
  return {
    source_digest: sourceDigest(files),
    package_names: packageNames(manifests),
    source_roots: sourceRoots,
    patterns,
    limits: { ...LIMITS },
    aggregate_metrics: {
      files: files.length,
      bytes: sum("bytes"),
      lines: sum("lines"),
      estimated_tokens: sum("estimated_tokens"),
    },
    files,
    file_segments: segments,
    groups,
    recommended_batches: packBatches(groups, files, segments),
    skipped_entries: orderSkipped(skipped),
    guarded_files: guarded,
    ...(tables.length > 0 && { tables }),
  };
}

function checkRoots(folders: string[]): SourceRoot[] {
  const paths = folders.map(realPath);
  return paths.map((path, at) => {
    try {
      opendirSync(path).closeSync();
    } catch (cause) {
      throw new UserError(
        "SOURCE_UNREADABLE",
        `${JSON.stringify(path)} is not a readable folder (${systemCode(cause)}).`,
        {
          remedy: "Name the folder that holds the original.",
          cause,
        },
      );
    }
    if (paths.indexOf(path) !== at) {
      throw new UserError("SOURCE_REPEATED", `${JSON.stringify(path)} is named twice.`, { remedy: "Name it once." });
    }
    return { root_id: `root-${at + 1}`, path };
  });
}

async function scanRoots(roots: SourceRoot[], patterns: SourceIndex["patterns"], options: IndexOptions) {
  const { onProgress, signal } = options;
  const tables: SourceTable[] = [];
  const tablesOf = new Map<Entry, SourceTable[]>();
  const { found, skipped, rulesOf } = selectFiles(roots, patterns);
  const guarded: GuardedFile[] = [];
  const manifests: Manifest[] = [];
  const read: Entry[] = [];
  const machineMade = new Map<Entry, SkippedEntry["reason"]>();
  const entries: Entry[] = [];
  const segments: FileSegment[] = [];
  const scanner = new (await import("./scanner.js")).Scanner();
  try {
    for (const [done, { root, path, aside: byPath }] of found.entries()) {
      onProgress?.({ done, total: found.length });
      // Lets an interrupt or a progress display have its turn.
      await setImmediate();
      signal?.throwIfAborted();
      const reading = readText(root, path);
      if ("reason" in reading) {
        if (options.tables && !byPath && reading.reason === "binary-file") tables.push(...binaryTablesOf(root, path));
        if (!byPath || isGap(reading))
          skipped.push({ root_id: root.root_id, path, kind: "file", reason: reading.reason });
        continue;
      }
      const { text, sha256, bytes } = reading;
      const { language, category } = classify(path, text);
      const aside = byPath ?? rulesOf(root).byText(path, text);
      const declared = packageOf(path, text);
      // An excluded package is still part of the original, so the new code may not depend on it.
      if (declared && (!aside || aside.reason === "excluded")) manifests.push({ path, category, name: declared.name });
      const isMachineMade = aside && !byPath && (aside.reason === "generated" || aside.reason === "minified");
      if (aside && !isMachineMade) {
        if (!byPath) skipped.push({ root_id: root.root_id, ...aside });
        const isCode = category === "code";
        const declarations =
          isCode && aside.reason !== "minified" ? (await scanner.scan(path, language, text)).declarations : [];
        const pinned = isCode && aside.reason !== "gitignored";
        guarded.push({ root_id: root.root_id, path, category, declarations, ...(pinned && { sha256 }) });
        continue;
      }
      // Minified code is parsed only if it proves to be needed.
      const facts = await scanner.scan(path, aside?.reason === "minified" ? "text" : language, text);
      const { imports, namespaces, ...names } = facts;
      const identity = { file_id: "", root_id: root.root_id, path, language, category, sha256 };
      const file = { ...identity, metrics: { ...measure(text), bytes }, imports: [], ...names, covers: [] };
      const entry = { file, root, path: join(root.path, path), imports, namespaces, package: declared };
      read.push(entry);
      if (options.tables && aside?.reason !== "minified") {
        const place = { root_id: root.root_id, path, sha256 };
        tablesOf.set(
          entry,
          findTables(path, language, category, text).map((found) => ({ ...place, ...found })),
        );
      }
      if (aside) machineMade.set(entry, aside.reason);
    }

    const { twins, needed } = chooseBuilds(read, machineMade);
    for (const entry of read) {
      const { file, root } = entry;
      const { root_id, path, category, declarations, sha256 } = file;
      const isTwin = twins.has(entry) && !rulesOf(root).includes(path);
      const reason = isTwin ? "twin" : needed.has(entry) ? undefined : machineMade.get(entry);
      const own = isTwin ? [] : (tablesOf.get(entry) ?? []);
      for (const table of own) tables.push(table);
      if (reason) {
        skipped.push({ root_id, path, kind: "file", reason });
        guarded.push({ root_id, path, category, declarations, sha256 });
        continue;
      }
      file.file_id = `file-${String(entries.push(entry)).padStart(6, "0")}`;
      if (file.metrics.estimated_tokens <= LIMITS.max_batch_tokens && !needed.has(entry) && own.length === 0) continue;
      const text = readSourceText({ source_roots: roots }, file);
      const folded = foldTables(text, own);
      if (own.length > 0) file.metrics = { ...measure(withoutFolded(folded)), bytes: file.metrics.bytes };
      if (own.length === 0 || file.metrics.estimated_tokens > LIMITS.max_batch_tokens)
        segments.push(...segmentsOf(file.file_id, folded.replaceAll(FOLDED, "")));
      if (!needed.has(entry)) continue;
      const { imports, namespaces, ...names } = await scanner.scan(path, file.language, text);
      Object.assign(file, names);
      entry.imports = imports;
    }
  } finally {
    scanner.close();
  }
  onProgress?.({ done: found.length, total: found.length });
  return { entries, segments, skipped, guarded, manifests, tables };
}

/** Outermost first. A manifest among tests or examples names no package of the source. */
function packageNames(manifests: Manifest[]): string[] {
  const depth = ({ path }: Manifest) => path.split("/").length;
  const own = manifests.filter(
    ({ path, category }) => category !== "test" && !/(^|\/)(examples?|docs?|fixtures)\//.test(path),
  );
  return [...new Set(own.sort((a, b) => depth(a) - depth(b)).map(({ name }) => name))];
}
