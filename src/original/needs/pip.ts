import { spawnSync } from "node:child_process";
import { join, relative } from "node:path";
import { parse } from "smol-toml";
import { z } from "zod";
import { INSTALLERS } from "../../wall/dependencies/installers/installers.js";
import { settingsIn } from "../../wall/dependencies/manifests/python.js";
import { ARCHIVE, canonicalName } from "../../wall/dependencies/names.js";
import { type Need, textIn } from "../../wall/dependencies/need.js";
import { entries } from "../../wall/sandbox/system.js";
import { declaredName } from "../python-imports.js";

/** A name with extras, versions and a marker. pip would take anything else for an option, a path or an address. */
const FROM_REGISTRY = /^\w[\w.-]*\s*(\[[\w\s,.-]*\])?\s*([<>=!~(][\w\s<>=!~(),.*+]*)?(;[^/\\@\n]*)?$/;
const FOR_TESTS = ["test", "tests", "testing"];
const TEST_FILE = /test.*\.py$/;
const DEVELOPERS_LIST = /^(requirements[-_](dev|test)\w*|(dev|test)\w*[-_]requirements)\.txt$/;

const Lines = z.array(z.string()).default([]);
const Constraints = z.record(z.string(), z.unknown()).default({});
const Poetry = z.object({
  dependencies: Constraints,
  "dev-dependencies": Constraints,
  group: z.record(z.string(), z.object({ dependencies: Constraints })).default({}),
});
const Pyproject = z.object({
  "dependency-groups": z.record(z.string(), z.array(z.unknown())).default({}),
  project: z
    .object({ dependencies: Lines, "optional-dependencies": z.record(z.string(), Lines).default({}) })
    .prefault({}),
  tool: z.object({ poetry: Poetry.prefault({}) }).prefault({}),
});

/** The first of these that names any is believed. `setup.py` is code, so only a list that it spells out is read. */
const READERS: ((root: string) => string[])[] = [
  (root) => pyprojectOf(root).project.dependencies,
  (root) =>
    [...textIn(root, "PKG-INFO").matchAll(/^Requires-Dist: (?!.*\bextra\b)(.+)/gm)].map(([, line = ""]) => line),
  (root) => settingsIn(textIn(root, "setup.cfg")).get("options.install_requires")?.split("\n") ?? [],
  eggRequirements,
  (root) => {
    const list = /install_requires\s*=\s*\[((?:"[^"]*"|'[^']*'|[^\]"'])*)\]/.exec(
      textIn(root, "setup.py").replace(/#.*/g, ""),
    );
    return [...(list?.[1] ?? "").matchAll(/(["'])(.+?)\1/g)].map(([, , line = ""]) => line);
  },
  (root) => fromPoetry(pyprojectOf(root).tool.poetry.dependencies),
  (root) => textIn(root, "requirements.txt").split("\n"),
];

export function pipNeedOf(root: string, withTests: boolean): Need | undefined {
  const own = READERS.map((read) => usable(() => read(root))).find((lines) => lines.length > 0) ?? [];
  const packages = [...own, ...(withTests ? forTests(root) : [])];
  if (packages.length === 0) return undefined;
  const plain = (name = "") => canonicalName("pip", name);
  const wanted = packages.map((name) => ({ name }));
  return {
    packages,
    files: {},
    // A wheel is made for one version of Python.
    platform: `${spawnSync("python3", ["--version"], { cwd: "/", timeout: 20_000 }).stdout}`,
    commands: INSTALLERS.pip.commands(wanted, { offline: false, python: "python3" }),
    env: (folder) => INSTALLERS.pip.env?.(folder, false) ?? {},
    holds: (folder, other) =>
      INSTALLERS.pip.arrived(folder).some(({ name }) => plain(name) === plain(declaredName(other))),
  };
}

function forTests(root: string): string[] {
  const extras = usable(() => {
    const optional = pyprojectOf(root).project["optional-dependencies"];
    return FOR_TESTS.flatMap((name) => optional[name] ?? []);
  });
  return [...extras, ...importedByTests(root, extras)];
}

/** Lists for developers also hold linters and documentation tools, so only what a test imports is taken from them. */
function importedByTests(root: string, taken: string[]): string[] {
  const files = [root, ...FOR_TESTS.map((name) => join(root, name))].flatMap((at) => entries(at, TEST_FILE));
  const texts = files.map((file) => textIn(root, relative(root, file))).join("\n");
  const nameOf = (line: string) => canonicalName("pip", /^[\w.-]+/.exec(line)?.[0] ?? "");
  const wanted = new Set([...texts.matchAll(/^\s*(?:from|import) (\w+)/gm)].map(([, name = ""]) => nameOf(name)));
  for (const line of taken) wanted.delete(nameOf(line));
  const listed = entries(root, DEVELOPERS_LIST).flatMap((file) => textIn(root, relative(root, file)).split("\n"));
  return [...usable(() => developersGroups(root)), ...usable(() => listed)].filter((line) =>
    wanted.delete(nameOf(line)),
  );
}

function developersGroups(root: string): string[] {
  const { project, tool, "dependency-groups": groups } = pyprojectOf(root);
  const poetry = [tool.poetry["dev-dependencies"], ...Object.values(tool.poetry.group).map((one) => one.dependencies)];
  const lines = [...Object.values(groups), ...Object.values(project["optional-dependencies"])].flat();
  return [...lines.filter((line) => typeof line === "string"), ...poetry.flatMap(fromPoetry)];
}

function fromPoetry(constraints: Record<string, unknown>): string[] {
  return Object.entries(constraints).flatMap(([name, spec]) =>
    name !== "python" && typeof spec === "string" ? name + versionsOf(spec) : [],
  );
}

/** A manifest that cannot be read names nothing. */
function usable(read: () => string[]): string[] {
  try {
    return read()
      .map((line) => line.replace(/(^|\s)(#|--hash|\\).*/, "").trim())
      .filter((line) => FROM_REGISTRY.test(line) && !ARCHIVE.test(line.replace(/\s*[[;].*/, "")));
  } catch {
    return [];
  }
}

function pyprojectOf(root: string) {
  return Pyproject.parse(parse(textIn(root, "pyproject.toml")));
}

/** What setuptools wrote down when it made the source distribution. Sections are extras. */
function eggRequirements(root: string): string[] {
  const [info] = [root, join(root, "src")].flatMap((folder) => entries(folder, /\.egg-info$/));
  return info ? (textIn(root, join(relative(root, info), "requires.txt")).split(/^\[/m)[0] ?? "").split("\n") : [];
}

/** One of Poetry's constraints in pip's words. */
function versionsOf(spec: string): string {
  const [, sign, version = ""] = /^([\^~]?)(\d[\w.*]*)$/.exec(spec) ?? [];
  if (sign === undefined) return spec === "*" ? "" : spec;
  const [major, minor] = version.split(".");
  const fixed = (sign === "~" || major === "0") && minor ? `${major}.${minor}` : major;
  return sign ? `>=${version},==${fixed}.*` : `==${version}`;
}
