import { type Dirent, readdirSync, statSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import type { GuardedFile, SourceFile, SourceIndex } from "../artifacts/source-index.js";
import { readSourceText } from "../source/files.js";
import { decodeText } from "../support/encoding.js";
import { digestOf, sha256 } from "../support/hash.js";
import { builtCopyTest } from "./built-copies.js";
import { readRegularFile } from "./safe-files.js";

/** Folders whose entries are packages. */
const SHELF =
  /^(node_modules|nodejs|javascript|(site|dist)-packages|_?vendor(ed)?|extern(al)?|third[-_]?party|gems|.*crates\.io.*|registry)$/;
const ARCHIVE = /\.(tgz|tar\.gz|whl|egg|zip|crate|jar|gem)$/;
/** What follows a package's name in the name of its folder or archive. */
const SUFFIX = /([-@_]v?\d.*|\.(py|js|rb|egg-info|tgz|tar\.gz|zip|jar))$/;
/** Shorter lines and smaller files are alike by chance. */
const TELLING_LINE_CHARS = 24;
const TELLING_FILE_BYTES = 200;
const SHARED_LINES = 5;
const SHARED_PART = 0.4;
const MAX_FILE_BYTES = 5_000_000;

/** Knows other copies of the original by package name and by content, whatever their version. */
export class CopyFinder {
  /** Two finders with the same digest find the same. */
  readonly digest: string;
  private readonly index: SourceIndex;
  private readonly names: Set<string>;
  private readonly fileNames: Map<string, (SourceFile | GuardedFile)[]>;
  private readonly extensions: Set<string>;
  private readonly sizes: Set<number>;
  private readonly hashes: Set<string>;
  private readonly isBuiltCopy: (path: string) => boolean;
  private readonly lines = new Map<string, Set<string>>();

  constructor(index: SourceIndex, blocklist: string[]) {
    this.index = index;
    this.isBuiltCopy = builtCopyTest(index);
    const indexed = index.files.filter(
      ({ category, metrics }) => category === "code" && metrics.bytes >= TELLING_FILE_BYTES,
    );
    // Code that no model reads is still the original. It is known by its name and lines alone.
    const code = [...indexed, ...index.guarded_files.filter((file) => file.category === "code" && file.sha256)];
    this.names = new Set([...index.package_names, ...importNames(index), ...blocklist].map(normalName));
    this.fileNames = new Map();
    for (const file of code) {
      const namesakes = this.fileNames.get(basename(file.path)) ?? [];
      this.fileNames.set(basename(file.path), namesakes);
      namesakes.push(file);
    }
    this.extensions = new Set(code.map(({ path }) => extname(path)));
    this.sizes = new Set(indexed.map(({ metrics }) => metrics.bytes));
    this.hashes = new Set(indexed.map((file) => file.sha256));
    this.digest = digestOf([[...this.names], code.map((file) => [file.path, file.sha256])]);
  }

  /** The copies below a host path. Links are not followed: what they lead to is found where it lies. */
  findIn(place: string): string[] {
    const found: string[] = [];
    const folders = [place];
    for (let folder = folders.pop(); folder !== undefined; folder = folders.pop()) {
      const isNamedCopy = this.namedCopiesIn(folder);
      for (const entry of entriesOf(folder)) {
        if (entry.isSymbolicLink()) continue;
        const path = `${folder}/${entry.name}`;
        if (
          isNamedCopy(entry.name) ||
          (entry.isFile() && (this.hasSameContent(path, entry.name) || this.isBuiltCopy(path)))
        ) {
          found.push(path, ...compiledForms(path));
        } else if (entry.isDirectory()) folders.push(path);
      }
    }
    return found.sort();
  }

  /** Whether a relative path is, or lies in, a vendored copy by its name. A drop-in's own package is on no shelf. */
  isVendored(path: string): boolean {
    const names = path.split("/");
    return names.some((name, depth) => this.namedCopiesIn(names.slice(0, depth).join("/"))(name));
  }

  /** The test for the names in one folder. */
  private namedCopiesIn(folder: string): (name: string) => boolean {
    const parent = folder.slice(folder.lastIndexOf("/") + 1);
    if (parent.startsWith("@")) return (name) => this.names.has(normalName(`${parent}/${name.replace(SUFFIX, "")}`));
    const isShelf = SHELF.test(parent);
    return (name) => {
      const isModule = name.includes("@v");
      if (!isShelf && !isModule && !ARCHIVE.test(name)) return false;
      const bare = name.replace(SUFFIX, "");
      if (this.names.has(normalName(bare))) return true;
      // A Go module is named by its whole path.
      return isModule && [...this.names].some((own) => normalName(`${folder}/${bare}`).endsWith(`/${own}`));
    };
  }

  /** The same bytes under any name, or many of the same lines under the same name. */
  private hasSameContent(path: string, name: string): boolean {
    if (!this.extensions.has(extname(name))) return false;
    const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    const own = this.linesOfNamesakes(name);
    if (size < TELLING_FILE_BYTES || size > MAX_FILE_BYTES || !(own.size > 0 || this.sizes.has(size))) return false;
    const bytes = readRegularFile(path) ?? Buffer.of();
    if (this.hashes.has(sha256(bytes))) return true;
    const theirs = [...new Set(tellingLines(decodeText(bytes)?.text ?? ""))];
    const shared = theirs.filter((line) => own.has(line)).length;
    return shared >= SHARED_LINES && shared >= SHARED_PART * Math.min(own.size, theirs.length);
  }

  private linesOfNamesakes(name: string): Set<string> {
    const namesakes = this.fileNames.get(name);
    if (!namesakes) return new Set();
    const lines =
      this.lines.get(name) ?? new Set(namesakes.flatMap((file) => tellingLines(readSourceText(this.index, file))));
    this.lines.set(name, lines);
    return lines;
  }
}

/** A Python distribution is installed under the names of its top packages, which may differ from its own. */
function importNames({ files, source_roots }: SourceIndex): string[] {
  return files.flatMap(({ path, root_id, category }) => {
    if (path === "__init__.py") return basename(source_roots.find((root) => root.root_id === root_id)?.path ?? "");
    return (category === "code" && /^(?:src\/|lib\/)?([^/]+)\/__init__\.py$/.exec(path)?.[1]) || [];
  });
}

function normalName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, "-");
}

/** Comments are left out, since licence headers are shared by strangers. */
function tellingLines(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.replace(/[\s;]+/g, "").replaceAll('"', "'"))
    .filter((line) => line.length >= TELLING_LINE_CHARS && !/^(#|\/[/*]|\*|import|from)/.test(line));
}

function compiledForms(path: string): string[] {
  if (extname(path) !== ".py") return [];
  const cache = join(dirname(path), "__pycache__");
  const compiled = entriesOf(cache).filter(({ name }) => name.startsWith(`${basename(path, ".py")}.`));
  return compiled.map(({ name }) => join(cache, name));
}

/** None for a file. What this user cannot list, a command that runs as this user cannot list either. */
function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
