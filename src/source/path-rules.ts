import { createRequire } from "node:module";
import { posix } from "node:path";
import type { Ignore } from "ignore";
import type { SourcePatterns } from "../artifacts/config.js";
import type { SkippedEntry, SourceRoot } from "../artifacts/source-index.js";
import { originByName, originByText } from "./origin.js";
import { readText } from "./read.js";
import { hasSecretName, holdsSecret } from "./secrets.js";

/** Why a file is kept from the models. `path` is its own, or that of the outermost folder to which the reason applies. */
export type Aside = Pick<SkippedEntry, "path" | "kind" | "reason">;

/** Decides which files of one root are set aside. What is withheld goes first, then a secret, then `exclude`, then `include`, then the rest. */
export class PathRules {
  readonly #root: SourceRoot;
  readonly #include: Ignore;
  readonly #exclude: Ignore;
  readonly #withheld: Set<string>;
  readonly #spelledOut: Set<string>;
  readonly #namedFolders: Set<string>;
  readonly #gitignores = new Map<string, Ignore>();

  constructor(root: SourceRoot, { include, exclude }: SourcePatterns, withheld: string[]) {
    this.#root = root;
    this.#withheld = new Set(withheld.map((host) => posix.relative(root.path, host)));
    this.#include = matcher(include);
    this.#exclude = matcher(exclude);
    this.#spelledOut = new Set(include.map((pattern) => pattern.normalize().replace(/^\.?\//, "")));
    this.#namedFolders = new Set(include.flatMap((pattern) => pattern.split("/")));
  }

  /** Whether `include` names a folder of dependencies or build output, which is otherwise not entered. */
  opens(name: string): boolean {
    return this.#namedFolders.has(name);
  }

  includes(path: string): boolean {
    return this.#include.ignores(path.normalize());
  }

  byPath(path: string): Aside | undefined {
    const steps = [...[...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1)), path];
    const withheld = outermost(steps, (step) => (this.#withheld.has(step.replace(/\/$/, "")) ? "excluded" : undefined));
    if (withheld) return withheld;
    if (hasSecretName(path) && !this.#spelledOut.has(path.normalize())) return { path, kind: "file", reason: "secret" };
    const excluded = outermost(steps, (step) => (this.#exclude.ignores(step.normalize()) ? "excluded" : undefined));
    if (excluded || this.includes(path)) return excluded;
    return outermost(steps, (step) =>
      this.#gitignoreIn(posix.dirname(step)).ignores(step.normalize())
        ? "gitignored"
        : originByName(this.#root.path, step),
    );
  }

  byText(path: string, text: string): Aside | undefined {
    if (!this.#spelledOut.has(path.normalize()) && holdsSecret(text)) return { path, kind: "file", reason: "secret" };
    const reason = this.includes(path) ? undefined : originByText(path, text);
    return reason && { path, kind: "file", reason };
  }

  /** The rules of the folder's `.gitignore`, after those of the folders between it and the root. */
  #gitignoreIn(folder: string): Ignore {
    let rules = this.#gitignores.get(folder);
    if (!rules) {
      rules = folder === "." ? matcher([]) : this.#gitignoreIn(posix.dirname(folder));
      const own = readText(this.#root, `${folder}/.gitignore`);
      if ("text" in own) rules = matcher([]).add(rules).add(rebased(own.text.normalize(), folder.normalize()));
      this.#gitignores.set(folder, rules);
    }
    return rules;
  }
}

function outermost(steps: string[], reasonOf: (step: string) => Aside["reason"] | undefined): Aside | undefined {
  for (const step of steps) {
    const reason = reasonOf(step);
    if (reason) return { path: step.replace(/\/$/, ""), kind: step.endsWith("/") ? "directory" : "file", reason };
  }
  return undefined;
}

/** A shell completes a path as `./a`, which as a pattern would match nothing. */
function matcher(patterns: string[]): Ignore {
  const ignore: (options: object) => Ignore = createRequire(import.meta.url)("ignore");
  const anchored = patterns.map((pattern) => pattern.normalize().replace(/^(!?)\.\//, "$1/"));
  return ignore({ ignorecase: false, allowRelativePaths: true }).add(anchored);
}

/** The patterns of a nested `.gitignore`, as they would be written at the root. */
function rebased(text: string, folder: string): string[] {
  const lines = text.split(/\r?\n/).filter((line) => line.trim() && !line.startsWith("#"));
  if (folder === ".") return lines;
  const base = folder.replace(/[\\*[\]]/g, "\\$&");
  return lines.map((line) => {
    const pattern = line.replace(/^!/, "");
    const below = /\/./.test(pattern.trimEnd()) ? pattern.replace(/^\//, "") : `**/${pattern}`;
    return `${pattern === line ? "" : "!"}/${base}/${below}`;
  });
}
