import { createRequire } from "node:module";
import { join } from "node:path";
import { z } from "zod";
import { type Need, textIn } from "../../../wall/dependencies/need.js";
import { entries } from "../../../wall/sandbox/system.js";
import { gradleDependencies } from "./gradle.js";

const COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies";
const LAUNCHER = { groupId: "org.junit.platform", artifactId: "junit-platform-console-standalone", version: "1.13.4" };
const STAND_IN = { groupId: "cleanroom", artifactId: "library", version: "0" };

const Text = z.string().optional();
const Dependency = z.object({
  groupId: z.string(),
  artifactId: z.string(),
  version: Text,
  type: Text,
  classifier: Text,
  scope: Text,
  exclusions: z.unknown().optional(),
});
export type Dependency = z.infer<typeof Dependency>;
/** All else is left out: its build, profiles, modules and repositories. */
const Project = z.object({
  parent: z.object({ groupId: Text, artifactId: Text, version: Text }).optional(),
  groupId: Text,
  artifactId: z.string(),
  version: Text,
  properties: z.unknown().optional(),
  dependencyManagement: z.unknown().optional(),
  dependencies: z.object({ dependency: z.array(Dependency) }).catch({ dependency: [] }),
});

/**
 * Maven runs the extensions and plugins of a project and of its parents, but none of a dependency's. So the library's
 * pom is put into an empty local repository, and a project of ours depends on it.
 */
export function needOf(folder: string, withTests: boolean): Need | undefined {
  const project = projectIn(folder) ?? { ...STAND_IN, dependencies: { dependency: gradleDependencies(folder) } };
  const wanted = project.dependencies.dependency
    .filter(({ scope }) => scope !== "system" && (withTests || scope !== "test"))
    .map((one) => ({ ...one, scope: "compile" }));
  const runner = withTests ? [LAUNCHER] : [];
  if (wanted.length + runner.length === 0) return undefined;
  const ours = {
    ...STAND_IN,
    artifactId: "fetching",
    dependencies: { dependency: [{ ...STAND_IN, type: "pom" }, ...runner] },
  };
  return {
    packages: [...wanted, ...runner].map(({ groupId, artifactId }) => `${groupId}:${artifactId}`),
    files: {
      "pom.xml": pomOf(ours),
      "repository/cleanroom/library/0/library-0.pom": pomOf({ ...project, dependencies: { dependency: wanted } }),
    },
    commands: [
      ["mvn", "-B", "-q", "-Dmaven.repo.local=repository", COPY, "-DincludeTypes=jar", "-DoutputDirectory=lib"],
    ],
    holds(into, other) {
      const name = projectIn(other)?.artifactId;
      return entries(join(into, "lib"), { test: (jar) => jar.replace(/-\d.*/, "") === name }).length > 0;
    },
  };
}

function projectIn(folder: string): z.infer<typeof Project> | undefined {
  const text = textIn(folder, "pom.xml");
  if (!text) return undefined;
  try {
    const options = { parseTagValue: false, removeNSPrefix: true, isArray: (tag: string) => tag === "dependency" };
    return Project.parse(new (xml().XMLParser)(options).parse(text).project);
  } catch {
    // javac may do without it.
    return undefined;
  }
}

function pomOf(project: object): string {
  return new (xml().XMLBuilder)().build({ project: { modelVersion: "4.0.0", ...project, packaging: "pom" } });
}

/** It is slow to load, and few commands need it. */
function xml(): typeof import("fast-xml-parser") {
  return createRequire(import.meta.url)("fast-xml-parser");
}
