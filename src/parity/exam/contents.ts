import { existsSync, lstatSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { RelativePath } from "../../artifacts/common.js";
import { categoryOf, classify, isProgram } from "../../source/file-kinds.js";
import { UserError } from "../../support/errors.js";
import { digestOf, sha256 } from "../../support/hash.js";
import { isInside, realPath } from "../../support/paths.js";
import { stringsIn } from "../../support/text.js";
import type { Examiner } from "../languages/examiner.js";
import { type Exam, inOrder, JAVASCRIPT } from "./exam.js";
import { entryOf, type Manifest, manifestIn } from "./manifest.js";

/** An exam, parted from the original. Its paths are in the tree: the folder where the tests run, laid out like the root. */
export interface Contents {
  /** What is copied to the tree, with its place on the host. None of it is the original's code. */
  carried: Map<string, string>;
  /** Those of them that the user named. */
  named: string[];
  /** The text of those that are code. */
  code: Map<string, string>;
  /** The original's own files, which stay behind, with their places on the host. */
  product: Map<string, string>;
  manifest: Manifest;
}

const PASSED_OVER = /^(\.(git|hg|venv|tox|nox|cleanroom.*|\w+_cache)|venv|node_modules|__pycache__|.*\.egg-info)$/;
const RUNNER_CONFIG =
  /^(package\.json|pyproject\.toml|setup\.cfg|tox\.ini|\.?pytest\.(ini|toml)|\.mocharc\..*|\.babelrc.*|(jest|babel)\.(config|setup)\.\w+|tsconfig.*\.json)$/;
const HOLDS_CODE = /\.(py[cdo]|so|dylib|node|wasm|map|whl|egg|zip|tgz|gz|tar)$/;
const COMPILED = /\.(o|a|rlib|class|jar|inc|inl|ipp|in)$|^(go\.(mod|sum)|Cargo\.\w+)$/;
const CODE_FOLDER = /^(src|lib|dist)\//;
const TEST_FOLDER = /^(.*\/)?_*(tests?|specs?)_*\//;
const DATA_FOLDER = /(^|\/)_*(fixtures?|snapshots|test_?data)_*\//;

export function contentsOf(exam: Exam): Contents {
  const { root, language, packages } = exam;
  const base = baseOf(exam);
  const inRoot = new Map(filesAt(root).map((host) => [relative(base, host), host]));
  const named = new Map(exam.paths.flatMap((path) => placed(path, isInside(root, path) ? base : undefined)));
  const manifest = language === "node" ? manifestIn(root) : {};
  refuseProduct(exam, named, manifest);

  const isHelper = helpersOf(
    exam,
    [...named.keys()],
    manifest,
    entryOf(manifest, (file) => inRoot.has(file)),
  );
  const carried = new Map([...[...inRoot].filter(([file, host]) => isHelper(file, host)), ...named]);
  const outside = exam.paths.filter((path) => !isInside(root, path) && statSync(path).isFile());
  for (const path of outside) for (const [file, host] of besideOutside(path)) carried.set(file, host);
  const code = textsOf(carried, exam.examiner?.code);

  const rest = new Map([...inRoot].filter(([file]) => !carried.has(file)));
  const mentions = [...code.values(), exam.command].join("\n");
  const ownCode = [
    ...textsOf(rest, exam.examiner?.code).values(),
    JSON.stringify([manifest.main, manifest.exports]),
  ].join("\n");
  const isOwn = (file: string, host: string) =>
    language === "python"
      ? packages.some(({ path }) => isInside(path, host)) && ownCode.includes(basename(file))
      : ownCode.includes(basename(file)) || ownCode.includes(`/${basename(file, ".json")}`);
  for (const [file, host] of rest) {
    if (exam.examiner && COMPILED.test(file)) continue;
    if (isData(file, host) && isMentioned(file, mentions) && !isOwn(file, host)) carried.set(file, host);
  }
  const product = new Map([...rest].filter(([file]) => !carried.has(file)));
  return { carried, named: [...named.keys()].sort(inOrder), code, product, manifest };
}

export function digestOfExam(exam: Exam, { named, carried } = contentsOf(exam)): string {
  return digestOf([exam.command ?? null, named.map((file) => [file, sha256(readFileSync(carried.get(file) ?? ""))])]);
}

/** The host folder that the tree stands for. A root that is itself a Python package keeps its name in the tree. */
export function baseOf({ root, language }: Exam): string {
  return language === "python" && existsSync(join(root, "__init__.py")) ? dirname(root) : root;
}

export function textsOf(files: Map<string, string>, compiled?: RegExp): Map<string, string> {
  const code = [...files].filter(([file]) => compiled?.test(file) ?? (JAVASCRIPT.test(file) || file.endsWith(".py")));
  return new Map(code.map(([file, host]) => [file, readFileSync(host, "utf8")]));
}

/** Its function tells what serves the tests without being named. A package may offer its users a `test` module too. */
function helpersOf(
  { language, packages, examiner }: Exam,
  named: string[],
  { exports }: Manifest,
  entry: string | undefined,
) {
  const testFolders = [...new Set(named.flatMap((file) => TEST_FOLDER.exec(file)?.[0] ?? []))];
  const isAmidCode = (file: string, host: string) =>
    language === "python"
      ? packages.some(({ path }) => isInside(path, host))
      : CODE_FOLDER.test(file) || file === entry || stringsIn(exports).includes(`./${file}`);
  return (file: string, host: string) => {
    if (examiner) {
      const isNear = testFolders.some((folder) => file.startsWith(folder)) || DATA_FOLDER.test(file);
      return examiner.isLent?.(file) || ((isNear || categoryOf(file) === "test") && !isOwnCode(examiner, file, host));
    }
    if (RUNNER_CONFIG.test(file) || basename(file) === "conftest.py" || file.endsWith(".snap")) return true;
    if (testFolders.some((folder) => file.startsWith(folder))) return true;
    return !isAmidCode(file, host) && (categoryOf(file) === "test" || DATA_FOLDER.test(file));
  };
}

/** Outside the root, a folder goes to the top of the tree, and a file to `test/`. */
function placed(path: string, base: string | undefined): [string, string][] {
  if (base === undefined && statSync(path).isFile()) return [[`test/${basename(path)}`, path]];
  return filesAt(path).map((host) => [relative(base ?? dirname(path), host), host]);
}

function besideOutside(path: string): [string, string][] {
  const [folder, text] = [dirname(path), readFileSync(path, "utf8")];
  return readdirSync(folder)
    .filter((name) => name === "conftest.py" || isMentioned(name, text))
    .flatMap((name) => filesAt(join(folder, name)))
    .map((host): [string, string] => [`test/${relative(folder, host)}`, host])
    .filter(([file, host]) => file === "test/conftest.py" || isData(file, host));
}

/** A link is followed only to data, since it could lead to the original's code. */
function filesAt(path: string): string[] {
  const stats = lstatSync(path);
  if (stats.isSymbolicLink()) return isLinkToData(path) ? [path] : [];
  if (!stats.isDirectory()) return stats.isFile() ? [path] : [];
  return readdirSync(path)
    .filter((name) => !PASSED_OVER.test(name) && RelativePath.safeParse(name).success)
    .sort(inOrder)
    .flatMap((name) => filesAt(join(path, name)));
}

function isLinkToData(path: string): boolean {
  const target = realPath(path);
  return (
    existsSync(target) &&
    statSync(target).isFile() &&
    isInside(dirname(dirname(path)), target) &&
    isData(target, target)
  );
}

function isData(file: string, host: string): boolean {
  if (isProgram(file) && !/\.(sql|css|html?)$/.test(file)) return false;
  if (HOLDS_CODE.test(file)) return false;
  return basename(file).includes(".") || classify(file, readFileSync(host, "latin1").slice(0, 200)).language === "text";
}

/** By its own name, or by that of a folder that it lies in. */
function isMentioned(file: string, text: string): boolean {
  const names = [...file.split("/"), basename(file, ".json")];
  return names.some((name) =>
    ['"', "'", "`", "/"].some((mark) => ['"', "'", "`", "/"].some((end) => text.includes(mark + name + end))),
  );
}

function isOwnCode(examiner: Examiner, file: string, host: string): boolean {
  return examiner.code.test(file) && examiner.isOwn(file, readFileSync(host, "utf8"));
}

function refuseProduct({ language, packages, examiner }: Exam, named: Map<string, string>, manifest: Manifest): void {
  const main = packages[0]?.path ?? "";
  const isPlainCode = (file: string) =>
    CODE_FOLDER.test(file) && JAVASCRIPT.test(file) && categoryOf(file) !== "test" && !DATA_FOLDER.test(file);
  const own = examiner
    ? [...named].find(([file, host]) => isOwnCode(examiner, file, host))?.[0]
    : language === "python"
      ? [...named].find(([, host]) => host === main || host === join(main, "__init__.py"))?.[0]
      : (entryOf(manifest, (file) => named.has(file)) ?? [...named.keys()].find(isPlainCode));
  if (own === undefined) return;
  throw new UserError(
    "BAD_EXAM",
    `The exam holds ${own}, which is the original's own code. Its tests would run that.`,
    {
      remedy: "Give --exam only the files and folders of the tests.",
    },
  );
}
