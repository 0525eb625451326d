import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

/** What a library is made of, as paths from its folder. */
export type Layout = { sources: string[]; resources?: string } | { jar: string };

const SOURCES = "src/main/java";
const RESOURCES = "src/main/resources";
/** Deeper down, these are the names of packages. */
const NOT_SHIPPED = /^(tests?|examples?|samples?|benchmarks?|target|build|out|node_modules)$|(^|\/)src\/test$/;
const OTHER_CODE = /\.(c|cc|cpp|cxx|h|hpp|go|rs|py|[cm]?js)$/;

/** Undefined: the folder holds no Java, or no more of it than of other languages. */
export function layoutOf(folder: string): Layout | undefined {
  const usual = filesIn(folder, SOURCES).filter(isSource);
  if (usual.length > 0)
    return { sources: usual, resources: existsSync(join(folder, RESOURCES)) ? RESOURCES : undefined };
  const files = filesIn(folder, "");
  const sources = files.filter(isSource);
  const others = files.filter((file) => OTHER_CODE.test(file));
  if (sources.length > others.length) return { sources };
  const [jar, second] = files.filter((file) => /^[^/]+(?<!-sources|-javadoc)\.jar$/.test(file));
  return jar && !second && others.length === 0 ? { jar } : undefined;
}

function isSource(file: string): boolean {
  return file.endsWith(".java");
}

function filesIn(folder: string, below: string): string[] {
  try {
    return readdirSync(join(folder, below), { withFileTypes: true }).flatMap((entry) => {
      const path = join(below, entry.name);
      if (entry.name.startsWith(".") || NOT_SHIPPED.test(path)) return [];
      return entry.isDirectory() ? filesIn(folder, path) : [path];
    });
  } catch {
    // What cannot be listed cannot be compiled either.
    return [];
  }
}
