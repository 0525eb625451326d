import { posix } from "node:path";
import { parse } from "smol-toml";
import { z } from "zod";
import { stringsIn } from "../../../support/text.js";
import { ARCHIVE, canonicalName } from "../names.js";
import { fromPath, incidental, type PackageManifest, type Requirement, tableOf } from "./manifest.js";

export const REQUIREMENTS_FILE = /(^|\/)([\w.-]*requirements[\w.-]*|requirements\/[\w.-]+)\.txt$/;

const Lines = z.array(z.string()).default([]);
const Source = z.object({ git: z.string().optional(), url: z.string().optional(), path: z.string().optional() });
const Sources = tableOf(z.union([z.string().transform(() => [{}]), Source.transform((one) => [one]), z.array(Source)]));
const Files = z.object({ file: z.union([z.string(), z.array(z.string())]) });
const Pyproject = z.object({
  project: z
    .object({
      name: z.string().optional(),
      license: z
        .union([z.string(), z.object({ text: z.string().optional() }).transform(({ text }) => text)])
        .optional(),
      dependencies: Lines,
      "optional-dependencies": tableOf(Lines),
    })
    .prefault({}),
  "build-system": z.object({ requires: Lines }).prefault({}),
  "dependency-groups": tableOf(z.array(z.union([z.string(), z.object({ "include-group": z.string() })]))),
  tool: z
    .object({
      poetry: z
        .object({
          name: z.string().optional(),
          license: z.string().optional(),
          dependencies: Sources,
          "dev-dependencies": Sources,
          group: tableOf(z.object({ dependencies: Sources })),
        })
        .prefault({}),
      uv: z.object({ "dev-dependencies": Lines, sources: Sources }).prefault({}),
      pdm: z.object({ "dev-dependencies": tableOf(Lines), scripts: tableOf(z.unknown()) }).prefault({}),
      hatch: z.object({ envs: tableOf(z.object({ dependencies: Lines, scripts: tableOf(z.unknown()) })) }).prefault({}),
      setuptools: z
        .object({
          dynamic: z.object({ dependencies: Files.optional(), "optional-dependencies": tableOf(Files) }).prefault({}),
        })
        .prefault({}),
    })
    .prefault({}),
});

export function readPyproject(text: string, folder: string): PackageManifest {
  const { project, tool, "build-system": build, "dependency-groups": groups } = Pyproject.parse(parse(text));
  const {
    poetry,
    uv,
    pdm,
    hatch,
    setuptools: { dynamic },
  } = tool;
  const name = project.name ?? poetry.name;
  const environments = Object.values(hatch.envs);
  const files = [dynamic.dependencies ?? [], Object.values(dynamic["optional-dependencies"])].flat();
  const lines = [
    ...project.dependencies,
    ...uv["dev-dependencies"],
    ...[project["optional-dependencies"], groups, pdm["dev-dependencies"]].flatMap((table) =>
      Object.values(table).flat(),
    ),
    ...environments.flatMap(({ dependencies }) => dependencies),
    ...files.flatMap(({ file }) => file).map((file) => `-r ${file}`),
  ].filter((line) => typeof line === "string");
  const tables = [poetry.dependencies, poetry["dev-dependencies"], uv.sources];
  tables.push(...Object.values(poetry.group).map(({ dependencies }) => dependencies));
  return {
    ecosystem: "pip",
    name,
    license: project.license ?? poetry.license,
    scripts: stringsIn([pdm.scripts, environments.map(({ scripts }) => scripts)]),
    requirements: [
      ...fromLines(lines, folder, name),
      ...tables.flatMap((table) => fromSources(table, folder)),
      ...incidental(fromLines(build.requires, folder)),
    ],
  };
}

export function readRequirements(text: string, folder: string): PackageManifest {
  return { ecosystem: "pip", requirements: fromLines(text.replace(/\\\r?\n/g, "").split("\n"), folder) };
}

export function readSetupCfg(text: string, folder: string): PackageManifest {
  const settings = settingsIn(text);
  const name = settings.get("metadata.name");
  const lists = (keys: RegExp) =>
    [...settings]
      .filter(([key]) => keys.test(key))
      .flatMap(([, value]) => {
        if (value.startsWith("file:"))
          return value
            .slice(5)
            .split(",")
            .map((file) => `-r ${file.trim()}`);
        // On one line, a semicolon separates packages unless a marker follows it.
        return value.split(/\n|;(?!\s*\(?(?:python_|sys_|os_|platform_|implementation_|extra\b))/);
      });
  return {
    ecosystem: "pip",
    name,
    license: settings.get("metadata.license"),
    requirements: [
      ...fromLines(lists(/^options\.(install_requires$|tests_require$|extras_require\.)/), folder, name),
      ...incidental(fromLines(lists(/^options\.setup_requires$/), folder)),
    ],
  };
}

/** By `section.key`. A line that is indented further than its key continues the value. */
export function settingsIn(text: string): Map<string, string> {
  const settings = new Map<string, string>();
  let [section, key, depth] = ["", "", 0];
  for (const line of text.split(/\r?\n/).filter((row) => !/^\s*([#;]|$)/.test(row))) {
    const indent = line.search(/\S/);
    const [, header, name, value = ""] = /^\s*(?:\[(.+)\]|([^=:]+?)\s*[=:]\s*(.*))/.exec(line) ?? [];
    if (key && indent > depth) settings.set(key, `${settings.get(key)}\n${line.trim()}`.trim());
    else if (header) [section, key] = [header, ""];
    else if (name && section) {
      [key, depth] = [`${section}.${name.toLowerCase().replaceAll("-", "_")}`, indent];
      settings.set(key, value.trim());
    } else throw new Error(`"${line}" is neither a section nor a setting.`);
  }
  return settings;
}

function fromLines(lines: string[], folder: string, ownName = ""): Requirement[] {
  return lines.flatMap((raw) => {
    const line = raw
      .replace(/(^|\s)#.*/, "")
      .trim()
      .replace(/^(-e|--editable)[ =]*/, "");
    const included = /^(?:-r|--requirement)[ =]*(\S+)$/.exec(line)?.[1];
    if (included && REQUIREMENTS_FILE.test(posix.join(folder, included))) return fromPath(included, included, folder);
    if (line === "" || /^(-c\b|--(constraint|require-hashes|pre|(no|only|prefer)-binary)\b)/.test(line)) return [];
    if (/^[a-z+]+:\/\//.test(line) || (ARCHIVE.test(line) && !line.includes("@")))
      return [{ name: line, location: line }];
    if (/^[./~]/.test(line)) return fromPath(line, line, folder);

    const [, name, extras, rest = ""] = /^(\w[\w.-]*)\s*(\[[^\]]*\])?\s*([@<>=!~;(].*|--hash.*)?$/.exec(line) ?? [];
    if (!name) throw new Error(`"${line}" is no requirement, and includes no requirements*.txt file.`);
    if (extras && !/^[@<>=!~(]/.test(rest) && canonicalName("pip", name) === canonicalName("pip", ownName)) return [];
    return [{ name, location: /^@\s*(\S+)/.exec(rest)?.[1] }];
  });
}

function fromSources(table: Record<string, z.infer<typeof Source>[]>, folder: string): Requirement[] {
  return Object.entries(table)
    .filter(([name]) => name !== "python")
    .flatMap(([name, sources]) =>
      sources.flatMap(({ git, url, path }) =>
        path && !ARCHIVE.test(path) ? fromPath(name, path, folder) : [{ name, location: git ?? url ?? path }],
      ),
    );
}
