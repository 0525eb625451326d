import { cpSync, lstatSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { execa } from "execa";
import { hasSecretName, holdsSecret, redacted } from "../source/secrets.js";
import { UserError } from "../support/errors.js";
import { digestOf } from "../support/hash.js";
import { expandPath } from "../support/paths.js";
import { removeTree } from "../support/remove-tree.js";
import { isFolder } from "../task/roots.js";
import { hashOfFile, hasRealFolders } from "../wall/safe-files.js";
import { Git } from "../workspace/git.js";
import { filesBelow, matcher, textsBelow } from "./files.js";

const GIT_URL = /^((https?|ssh|git|file):\/\/|\w[\w.-]*@[\w.-]+:)/;
const OWN_FILES = /^(run-record|scorecard|evaluation-recording)\.(json|html)$/;

export interface Received {
  origin: string;
  sha256: string;
  files: string[];
  withheld: string[];
  branches: string[];
}

/** Copies the project's public files to `into`, without its history. `hints` are the evaluator's own files. */
export async function receive(target: string, into: string, withhold: string[], hints: string[]): Promise<Received> {
  const clone = GIT_URL.test(target) ? `${into}.clone` : undefined;
  try {
    const folder = clone ? await cloned(target, clone) : expandPath(target);
    if (!isFolder(folder))
      throw badTarget(`${redacted(target)} is neither a folder nor a git URL.`, "Give --target one of those.");
    const git = new Git(folder);
    const tracked = await git.isInRepository();
    const listed = tracked ? await git.files() : [];
    // An enclosing repository may ignore the whole folder.
    const all = (listed.length > 0 ? listed : filesBelow(folder)).filter((path) => isPlainFile(folder, path)).sort();
    const withheld = new Set(all.filter(withholding(folder, all, withhold, hints)));
    const files = all.filter((path) => !withheld.has(path));
    if (files.length === 0)
      throw badTarget(`${redacted(target)} has no files to give.`, "Check the target, and the rubric's withhold.");
    for (const path of files) cpSync(join(folder, path), join(into, path), { verbatimSymlinks: true });
    return {
      origin: clone ? redacted(target) : folder,
      sha256: digestOf(files.map((path) => [path, hashOfFile(join(into, path))])),
      files,
      withheld: [...withheld],
      branches: tracked ? await git.branches() : [],
    };
  } finally {
    if (clone) removeTree(clone);
  }
}

/** Secrets, the prompt and the rubric under any name, and what earlier evaluations left. */
function withholding(folder: string, all: string[], patterns: string[], hints: string[]): (path: string) => boolean {
  const earlier = all
    .filter((path) => /^(run-record|evaluation-recording)\.json$/.test(basename(path)))
    .map((path) => `${dirname(path)}/`);
  const hashes = new Set(hints.flatMap((file) => hashOfFile(expandPath(file)) ?? []));
  const isNamed = matcher(patterns);
  return (path) =>
    isNamed(path) ||
    OWN_FILES.test(basename(path)) ||
    earlier.some((prefix) => path.startsWith(prefix)) ||
    hashes.has(hashOfFile(join(folder, path)) ?? "") ||
    hasSecretName(path) ||
    holdsSecret(textsBelow(folder, [path]).get(path) ?? "");
}

function isPlainFile(folder: string, path: string): boolean {
  const stats = hasRealFolders(folder, path) ? lstatSync(join(folder, path), { throwIfNoEntry: false }) : undefined;
  return Boolean(stats?.isFile() || stats?.isSymbolicLink());
}

async function cloned(url: string, folder: string): Promise<string> {
  const args = [
    "-c",
    "core.hooksPath=/dev/null",
    "clone",
    "--quiet",
    "--depth=1",
    "--no-single-branch",
    "--",
    url,
    folder,
  ];
  const { failed, stderr, shortMessage } = await execa("git", args, {
    env: { GIT_TERMINAL_PROMPT: "0" },
    stdin: "ignore",
    reject: false,
  });
  if (!failed) return folder;
  throw badTarget(
    redacted(`${url} cannot be cloned: ${stderr || shortMessage}`),
    "Check the URL and your access, or clone it and name the folder.",
  );
}

function badTarget(message: string, remedy: string): UserError {
  return new UserError("BAD_TARGET", message, { remedy });
}
