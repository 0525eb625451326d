import { posix } from "node:path";
import { entryPointsOf } from "./entry-points.js";

export interface Package {
  name: string;
  /** The path of its entry file, where the manifest gives one. */
  main?: string | undefined;
  /** For an npm package. */
  entryPoints?: string[][];
}

/** The key `name` within one of the given sections of a TOML or INI file. */
const nameIn = (sections: string) =>
  new RegExp(String.raw`^\[(?:${sections})\].*\r?\n(?:(?!\[).*\r?\n)*?[ \t]*name[ \t]*[=:][ \t]*["']?([\w.-]+)`, "m");

const NAME_PATTERNS: ReadonlyMap<string, RegExp> = new Map([
  ["pyproject.toml", nameIn("project|tool.poetry")],
  ["setup.cfg", nameIn("metadata")],
  ["setup.py", /\bsetup\(\s*name\s*=\s*["']([\w.-]+)["']/],
  ["PKG-INFO", /^Name:[ \t]*(\S+)/m],
  ["METADATA", /^Metadata-Version:.*\r?\n(?:.+\r?\n)*?Name:[ \t]*(\S+)/],
  ["Cargo.toml", nameIn("package")],
  ["go.mod", /^module[ \t]+"?([^\s"]+)/m],
]);

/** The package that a manifest declares. Undefined for any other file, and for a broken manifest. */
export function packageOf(path: string, text: string): Package | undefined {
  const file = posix.basename(path);
  if (file === "composer.json") return fromJson(text);
  if (file === "package.json") {
    const declared = fromJson(text);
    return declared && { ...declared, entryPoints: entryPointsOf(text) };
  }
  const name = file === "pom.xml" ? artifactId(text) : NAME_PATTERNS.get(file)?.exec(text)?.[1];
  return name ? { name } : undefined;
}

function fromJson(text: string): Package | undefined {
  try {
    const { name, main } = JSON.parse(text);
    return typeof name === "string" && name ? { name, main: typeof main === "string" ? main : undefined } : undefined;
  } catch {
    return undefined;
  }
}

/** The project's own id, as against its parent's or a dependency's. */
function artifactId(pom: string): string | undefined {
  const own = pom.replace(/<!--[\s\S]*?-->|<(parent|dependencies|build|profiles|reporting)>[\s\S]*?<\/\1>/g, "");
  return /<artifactId>\s*([\w.-]+)\s*</.exec(own)?.[1];
}
