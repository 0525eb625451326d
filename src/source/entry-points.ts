import { posix } from "node:path";

/** The conditions of `exports` that Node follows, in the order in which their builds are preferred. */
const CONDITIONS = ["node", "require", "import", "default"];
const MAX_NESTING = 8;

export const SCRIPT = /\.[cm]?[jt]sx?$/;
export const TYPES = /\.d\.[cm]?ts$/;

/**
 * What a `package.json` offers to load or run: for each import path or command, the builds of it, the one that Node
 * runs first. The paths start at the manifest's folder, and may lack an ending or hold a `*`.
 */
export function entryPointsOf(manifest: string): string[][] {
  const { exports, main, module, browser, unpkg, jsdelivr, bin } = fieldsOf(manifest);
  const subpaths = isRecord(exports) && Object.keys(exports).some((key) => key.startsWith("."));
  const { ".": front, ...others } = subpaths ? exports : { ".": exports };
  const offered = [
    [front ?? main ?? "index.js", main, module, browser, unpkg, jsdelivr],
    ...Object.values(others),
    ...(isRecord(bin) ? Object.values(bin) : [bin]),
  ];
  return offered.map((value) => buildsIn(value, MAX_NESTING)).filter((builds) => builds.length > 0);
}

function buildsIn(value: unknown, room: number): string[] {
  if (typeof value === "string") return TYPES.test(value) || value.endsWith(".json") ? [] : [posix.normalize(value)];
  if (room === 0) return [];
  if (Array.isArray(value)) return value.flatMap((each) => buildsIn(each, room - 1));
  if (!isRecord(value)) return [];
  return [...new Set([...CONDITIONS, ...Object.keys(value)])].flatMap((key) => buildsIn(value[key], room - 1));
}

function fieldsOf(manifest: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(manifest);
    return isRecord(value) ? value : {};
  } catch {
    return {};
  }
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
