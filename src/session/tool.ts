import { z } from "zod";
import { listProblems, parseWith } from "../artifacts/problems.js";
import type { ToolSpec } from "../models/model.js";
import { messageOf } from "../support/errors.js";
import { isMapping } from "../support/json.js";
import { AccessError, type Write } from "../wall/mounts.js";
import { plainTool } from "./plain-schema.js";
import type { ImageRef, Outcome, Part, SessionEnd } from "./transcript.js";

export interface ToolResult {
  text: string;
  outcome: Outcome;
  /** Staged. It takes effect once the result is stored. */
  write?: Write;
  /** The same, for files that no model wrote. */
  generated?: Write[];
  image?: ImageRef;
  parts?: Part[];
  end?: SessionEnd;
}

/** A tool has no effect of its own but a staged write, so a call that a crash cut short is simply made again. */
export interface Tool extends ToolSpec {
  call(args: string): Promise<ToolResult>;
}

export const ok = (text: string): ToolResult => ({ text, outcome: "ok" });
export const failed = (text: string): ToolResult => ({ text, outcome: "error" });

/** What a seat is told of a path that it could not use. Any other error is thrown on. */
export function refusalOf(error: unknown): ToolResult {
  if (error instanceof AccessError) return { text: error.message, outcome: error.denied ? "denied" : "error" };
  throw error;
}

export function worstOf(results: { outcome: Outcome }[]): Outcome {
  return (["denied", "error"] as const).find((bad) => results.some(({ outcome }) => outcome === bad)) ?? "ok";
}

export function defineTool<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  run: (args: z.output<z.ZodObject<Shape>>) => ToolResult | Promise<ToolResult>,
): Tool {
  const schema = z.strictObject(shape);
  const parameters = z.toJSONSchema(schema);

  async function call(text: string): Promise<ToolResult> {
    let args: unknown;
    try {
      args = decodeArguments(text);
    } catch (error) {
      return failed(`The arguments are not JSON (${messageOf(error)}). Nothing was done.`);
    }
    const parsed = parseWith(schema, decodeFields(args, parameters.properties));
    if (!parsed.ok)
      return failed(`The arguments do not fit ${name}. Nothing was done.\n${listProblems(parsed.problems)}`);
    try {
      return await run(parsed.value as z.output<z.ZodObject<Shape>>);
    } catch (error) {
      return refusalOf(error);
    }
  }

  return { ...plainTool({ name, description, parameters }), call };
}

/** Forgives what servers and models do to arguments: nothing for `{}`, a second layer of JSON, null for absent. */
export function decodeArguments(text: string): unknown {
  const decode = (json: string): unknown => JSON.parse(json.trim() || "{}") ?? {};
  const once = decode(text);
  const value = typeof once === "string" ? decode(once) : once;
  return isMapping(value) ? Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null)) : value;
}

/** A number, list or object that arrives as JSON text is decoded once. Where text is wanted, it stays text. */
function decodeFields(args: unknown, wanted: z.core.JSONSchema.BaseSchema["properties"] = {}): unknown {
  if (!isMapping(args)) return args;
  const decoded = Object.entries(args).map(([key, field]) => {
    const schema = wanted[key];
    const type = typeof schema === "object" ? schema.type : undefined;
    if (typeof field !== "string" || typeof type !== "string" || type === "string") return [key, field];
    try {
      return [key, JSON.parse(field)];
    } catch {
      return [key, field];
    }
  });
  return Object.fromEntries(decoded);
}
