import type { z } from "zod";
import type { ToolSpec } from "../models/model.js";

type Schema = z.core.JSONSchema.BaseSchema;

const BOUNDS: Record<string, (value: unknown) => string> = {
  minimum: (value) => `At least ${value}.`,
  exclusiveMinimum: (value) => `More than ${value}.`,
  maximum: (value) => `At most ${value}.`,
  exclusiveMaximum: (value) => `Less than ${value}.`,
  maxLength: (value) => `At most ${value} characters.`,
  maxItems: (value) => `At most ${value} items.`,
  default: (value) => `Default: ${JSON.stringify(value)}.`,
};

/**
 * The tool with only those keywords in its schema that every server takes. Servers that make a grammar of a schema
 * refuse patterns, large bounds or references. Bounds are said in words instead, and the tool checks its arguments.
 */
export function plainTool({ name, description, parameters }: ToolSpec): ToolSpec {
  return { name, description, parameters: plain(parameters, (parameters as Schema).$defs ?? {}) };
}

function plain(schema: Schema, named: Record<string, Schema>): Schema {
  if (schema.$ref) {
    // A name is unknown within its own definition, so a recursive part takes any value.
    const { $ref, ...rest } = schema;
    const { [$ref.replace("#/$defs/", "")]: definition, ...others } = named;
    return plain({ ...definition, ...rest }, others);
  }
  const part = (inner: unknown) => plain(inner as Schema, named);
  const { type, properties, items, additionalProperties: more } = schema;
  const required = schema.required?.filter((key) => (properties?.[key] as Schema | undefined)?.default === undefined);
  const kept = {
    type,
    description: [schema.description, ...boundsOf(schema)].filter(Boolean).join(" ") || undefined,
    enum: schema.const === undefined ? schema.enum : [schema.const],
    anyOf: (schema.anyOf ?? schema.oneOf)?.map(part),
    items: type === "array" ? part(items ?? {}) : undefined,
    properties: properties && Object.fromEntries(Object.entries(properties).map(([key, field]) => [key, part(field)])),
    required: required?.length ? required : undefined,
    additionalProperties: typeof more === "object" ? part(more) : more,
  };
  return Object.fromEntries(Object.entries(kept).filter(([, value]) => value !== undefined));
}

/** Without the bounds that every integer has. */
function boundsOf(schema: Schema): string[] {
  return Object.entries(BOUNDS).flatMap(([keyword, words]) => {
    const value = schema[keyword];
    return value === undefined || Math.abs(Number(value)) === Number.MAX_SAFE_INTEGER ? [] : words(value);
  });
}
