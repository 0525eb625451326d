import { z } from "zod";
import { isMapping } from "../support/json.js";
import { Config } from "./config.js";
import { Goal } from "./goal.js";

/** Any field may be left out, at any depth. A list is stated whole or not at all. */
export type Stated<T> = T extends unknown[] ? T : T extends object ? { [K in keyof T]?: Stated<T[K]> } : T;

export const PartialGoal = partialOf(Goal) as z.ZodType<Stated<Goal>>;
export type PartialGoal = Stated<Goal>;

export const PartialConfig = partialOf(Config) as z.ZodType<Stated<Config>>;
export type PartialConfig = Stated<Config>;

/** `over` laid on `under`, field by field. Undefined yields. */
export function overlay<T>(under: Stated<T>, over: Stated<T>): Stated<T> {
  return merge(under, over) as Stated<T>;
}

function merge(under: unknown, over: unknown): unknown {
  if (!isMapping(under) || !isMapping(over)) return over === undefined ? under : over;
  const keys = Object.keys({ ...under, ...over });
  return Object.fromEntries(keys.map((key) => [key, merge(under[key], over[key])]));
}

/** Defaults are left out too, so that what a person stated can be told from what they did not. */
function partialOf(schema: z.core.$ZodType): z.core.$ZodType {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault) {
    return partialOf(schema.unwrap());
  }
  if (!(schema instanceof z.ZodObject)) return schema;
  const fields = Object.entries(schema.shape).map(([key, field]) => [key, z.optional(partialOf(field))]);
  return z.strictObject(Object.fromEntries(fields));
}
