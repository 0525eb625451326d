import { parse } from "smol-toml";
import { z } from "zod";
import { textIn } from "../../../wall/dependencies/need.js";

const DECLARATION =
  /^\s*(api|implementation|compile|compileOnly(?:Api)?|runtimeOnly|test(?:Implementation|Compile|CompileOnly|RuntimeOnly))\b(.*)/gm;
const ASSIGNMENT = /(\w+)\s*=\s*(?:["']([\w.-]+)["']|([\w.-]+)\s*$)/gm;
const COORDINATES = /^([\w.-]+):([\w.-]+):([\w.-]+)$/;

const Library = z.object({
  module: z.string().optional(),
  group: z.string().optional(),
  name: z.string().optional(),
  version: z.union([z.string(), z.object({ ref: z.string() })]),
});
const Catalog = z.object({
  versions: z.record(z.string(), z.string().catch("")).default({}),
  libraries: z.record(z.string(), z.union([z.string(), Library]).catch("")).default({}),
});

/** A Gradle script is code, so it is never run. These are the dependencies that it spells out, or takes from its catalog. */
export function gradleDependencies(folder: string) {
  const script = ["build.gradle", "build.gradle.kts"].map((file) => textIn(folder, file)).join("\n");
  const assigned = [...`${textIn(folder, "gradle.properties")}\n${script}`.matchAll(ASSIGNMENT)];
  const values = new Map(assigned.map(([, name, quoted, bare]) => [name, quoted ?? bare]));
  const catalog = catalogIn(folder);
  return [...script.matchAll(DECLARATION)].flatMap(([, kind = "", rest = ""]) => {
    const texts = [...rest.matchAll(/["']([^"']*)["']/g)].map(([, text]) => text).join(":");
    const spelt = texts.replace(/\$\{?(\w+)\}?/g, (whole, name) => values.get(name) ?? whole);
    const named = catalog.get(/\blibs\.([\w.]+)/.exec(rest)?.[1] ?? "") ?? spelt;
    const [, groupId, artifactId, version] = COORDINATES.exec(named) ?? [];
    if (!groupId || !artifactId || /platform/i.test(rest.split(/["']/)[0] ?? "")) return [];
    return { groupId, artifactId, version, scope: kind.startsWith("test") ? "test" : "compile" };
  });
}

/** Coordinates, by the name that a script writes after `libs.`. */
function catalogIn(folder: string): Map<string, string> {
  try {
    const { versions, libraries } = Catalog.parse(parse(textIn(folder, "gradle/libs.versions.toml")));
    const spelt = ({ group, name, module = `${group}:${name}`, version }: z.infer<typeof Library>) =>
      `${module}:${typeof version === "string" ? version : versions[version.ref]}`;
    return new Map(
      Object.entries(libraries).map(([alias, one]) => [
        alias.replace(/[-_]/g, "."),
        typeof one === "string" ? one : spelt(one),
      ]),
    );
  } catch {
    return new Map();
  }
}
