import { isUtf8 } from "node:buffer";
import { cpSync, existsSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Surface } from "../../../artifacts/surface.js";
import { packagePath } from "../../../support/paths.js";
import { shellLine } from "../../../support/text.js";
import { readRegularFile } from "../../../wall/safe-files.js";
import type { Language, Made, Site } from "../language.js";
import { endOfLog, readLeft } from "../leavings.js";
import { JAVA_EXAMINER } from "./exam.js";
import { type Layout, layoutOf } from "./layout.js";
import { needOf } from "./need.js";
import { coverageOf } from "./reach.js";
import { classPathOf, JVM_FLAGS, scriptsFor, toolIn } from "./run.js";

const JAVAC = ["javac", ...JVM_FLAGS.map((flag) => `-J${flag}`), "-proc:none", "-nowarn"];
const TOOLS = `${shellLine(JAVAC)} -encoding UTF-8 -XDstringConcat=inline -d tools adapter/*.java`;
const MANIFESTS = ["pom.xml", "build.gradle", "build.gradle.kts"];
const REMEDY =
  "It must compile and load with a JDK of version 17 or later. " +
  "Sources that are generated can be made with --build-command. Or give a folder with one jar that holds it all.";
const WITHOUT_PLUGINS = "It was compiled by javac alone, since the plugins of Maven and Gradle need a network.";

export const JAVA: Language<null> = {
  name: "Java",
  holds: (folder) => layoutOf(folder) !== undefined,
  nameOf,
  build,
  needOf,
  coverage: coverageOf,
  examiner: JAVA_EXAMINER,
  open: ({ facts: _, ...made }) => ({
    ...made,
    scripts: scriptsFor,
    adapter: (built) => toolIn(built, "Adapter"),
  }),
  warmUp: { adapters: { adapter: "java" }, script: TOOLS },
};

/** Only a title: users import its packages, which each side declares itself. */
function nameOf(folder: string): string {
  const pom = readRegularFile(join(folder, "pom.xml"))?.toString() ?? "";
  const artifact = /<artifactId>([\w.-]+)</.exec(pom.replace(/<parent>.*?<\/parent>/s, ""))?.[1];
  return artifact ?? (/^\w[\w.-]*$/.test(basename(folder)) ? basename(folder) : "lib");
}

async function build(site: Site, name: string): Promise<Made<null> | { failure: string }> {
  const layout = layoutOf(site.folder);
  if (!layout) return { failure: "It has no Java sources, and not just one jar." };
  cpSync(packagePath("adapters", "java"), join(site.scratch, "adapter"), { recursive: true });
  const steps = [
    "mkdir classes",
    site.fetched ? shellLine(["cp", "-R", `${site.fetched}/lib`, "lib"]) : "mkdir lib",
    ...stepsToClasses(site, layout),
    ...(site.isWarm ? [] : [TOOLS]),
    shellLine([...toolIn(".", "Surface"), name, "classes", "surface.json"]),
  ];
  const { exitCode, output, timedOut } = await site.execute(["sh", "-ec", steps.join("\n")]);
  const surface = exitCode === 0 ? readLeft(site.scratch, "surface.json", Surface) : undefined;
  if (!surface) {
    const log = endOfLog(output.replace(/^Picked up JAVA_TOOL_OPTIONS.*\n/gm, ""));
    return {
      failure: `${timedOut ? "The build timed out." : "The build failed."}\n${log}\n${REMEDY}`,
    };
  }
  const hasManifest = "sources" in layout && MANIFESTS.some((file) => existsSync(join(site.folder, file)));
  return { surface, unchecked: hasManifest ? [WITHOUT_PLUGINS] : [], facts: null };
}

/** Shell lines that fill the folder `classes`. */
function stepsToClasses({ folder, root, scratch, fetched }: Site, layout: Layout): string[] {
  if ("jar" in layout) return [`(cd classes && ${shellLine(["jar", "xf", join("..", root, layout.jar)])})`];
  // javac reads the quotes and the usual escapes of JSON in a file of arguments.
  writeFileSync(join(scratch, "sources"), layout.sources.map((file) => JSON.stringify(join(root, file))).join("\n"));
  const resources = layout.resources && shellLine(["cp", "-R", `${root}/${layout.resources}/.`, "classes"]);
  const isModule = fetched && layout.sources.some((file) => basename(file) === "module-info.java");
  const modules = isModule ? ["--module-path", "lib"] : [];
  return [
    ...(resources ? [resources, "chmod -R u+w classes"] : []),
    shellLine([
      ...JAVAC,
      ...modules,
      "-encoding",
      encodingOf(folder, layout.sources),
      "-Xmaxerrs",
      "5",
      "-cp",
      classPathOf("."),
      "-d",
      "classes",
      "@sources",
    ]),
  ];
}

/** Sources that are not UTF-8 are in what the pom names, or else in the Latin-1 that older projects inherit. */
function encodingOf(folder: string, sources: string[]): string {
  const read = (file: string) => readRegularFile(join(folder, file)) ?? Buffer.of();
  if (sources.every((file) => isUtf8(read(file)))) return "UTF-8";
  return /sourceEncoding>(?!utf)([\w-]+)</i.exec(read("pom.xml").toString())?.[1] ?? "ISO-8859-1";
}
