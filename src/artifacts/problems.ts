import { distance } from "fastest-levenshtein";
import { z } from "zod";

/** One thing wrong with a JSON value, at a path such as `$.work_items[0].summary`. */
export interface Problem {
  path: string;
  message: string;
  /** Set when it is worse than a slip: it decides the stop if the problem is never mended. */
  cause?: "leak" | "violation";
}

export type Parsed<T> = { ok: true; value: T } | { ok: false; problems: Problem[] };

export const MAX_ARTIFACT_BYTES = 10_000_000;
export const MAX_DEPTH = 64;

export function parseWith<T>(schema: z.ZodType<T>, value: unknown, maxDepth = MAX_DEPTH): Parsed<T> {
  if (isDeeperThan(maxDepth, value)) {
    return { ok: false, problems: [{ path: "$", message: `is nested deeper than the limit of ${maxDepth} levels` }] };
  }
  const result = schema.safeParse(value, {
    error: (issue) => (issue.input === undefined ? "is required" : undefined),
  });
  if (result.success) return { ok: true, value: result.data };
  return { ok: false, problems: result.error.issues.flatMap((issue) => explain(schema, issue)) };
}

export function listProblems(problems: Problem[], most = 40): string {
  const lines = problems.slice(0, most).map(({ path, message }) => `- ${path}: ${message}`);
  if (problems.length > most) lines.push(`- and ${problems.length - most} more`);
  return lines.join("\n");
}

/** The candidate that `word` is probably a slip for. */
export function closest(word: string, candidates: readonly string[]): string | undefined {
  const away = (candidate: string) => distance(word.toLowerCase(), candidate.toLowerCase());
  const [best] = candidates.toSorted((a, b) => away(a) - away(b));
  return best !== undefined && away(best) <= Math.max(2, word.length / 3) ? best : undefined;
}

function explain(schema: z.ZodType, issue: z.core.$ZodIssue): Problem[] {
  if (issue.code === "invalid_key") return issue.issues.map(({ message }) => ({ path: jsonPath(issue.path), message }));
  if (issue.code !== "unrecognized_keys") return [{ path: jsonPath(issue.path), message: issue.message }];
  const known = keysAt(schema, issue.path);
  return issue.keys.map((key) => {
    const guess = closest(key, known);
    const hint = guess ? `did you mean "${guess}"?` : `the keys here are ${known.join(", ") || "none"}`;
    return { path: jsonPath([...issue.path, key]), message: `unknown key; ${hint}` };
  });
}

function keysAt(schema: unknown, path: PropertyKey[]): string[] {
  if (schema instanceof z.ZodObject) {
    const [key, ...rest] = path;
    return key === undefined ? Object.keys(schema.shape) : keysAt(schema.shape[String(key)], rest);
  }
  if (schema instanceof z.ZodArray) return keysAt(schema.element, path.slice(1));
  if (schema instanceof z.ZodRecord) return keysAt(schema.valueType, path.slice(1));
  return schema instanceof z.ZodType && "innerType" in schema.def ? keysAt(schema.def.innerType, path) : [];
}

function jsonPath(path: PropertyKey[]): string {
  return `$${path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`)).join("")}`;
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (value === null || typeof value !== "object") return false;
  return levels === 0 || Object.values(value).some((child) => isDeeperThan(levels - 1, child));
}

export function unless<T>(problems: Problem[], value: T): Parsed<T> {
  return problems.length > 0 ? { ok: false, problems } : { ok: true, value };
}

/** One problem, or none when `wrong` is false. */
export function problemIf(wrong: unknown, path: string, message: string, cause?: Problem["cause"]): Problem[] {
  return wrong ? [{ path, message, cause }] : [];
}

export function repeatedIn(ids: string[], path: string): Problem[] {
  const seen = new Set<string>();
  return ids.flatMap((id) => problemIf(seen.size === seen.add(id).size, path, `"${id}" is used twice.`));
}

/** Places problems in one of the role's files. */
export function inFile(name: string, problems: Problem[]): Problem[] {
  return problems.map((problem) => ({ ...problem, path: `out/${name}.json ${problem.path}` }));
}
