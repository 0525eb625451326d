import type { z } from "zod";

type Schema = z.core.JSONSchema.BaseSchema;

/** A JSON Schema as a short type sketch, which a model reads at a third of the cost. `?` marks what may be left out. */
export function shapeOf(schema: Schema): string {
  const named = Object.entries(schema.$defs ?? {}).map(([name, part]) => `${name} = ${sketch(part, "")}`);
  return [sketch(schema, ""), ...named].join("\n");
}

function sketch(schema: Schema, indent: string): string {
  if (schema.$ref) return schema.$ref.replace("#/$defs/", "");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  if (schema.anyOf) return schema.anyOf.map((option) => sketch(option, indent)).join(" | ");
  if (schema.type === "array") return `[${sketch(schema.items as Schema, indent)}]`;
  if (!schema.type) return "any";
  if (!schema.properties && typeof schema.additionalProperties === "object")
    return `{ <key>: ${sketch(schema.additionalProperties as Schema, indent)} }`;
  if (!schema.properties) return schema.pattern?.startsWith("^[a-z0-9]") ? "lowercase-slug" : String(schema.type);
  const fields = Object.entries(schema.properties as Record<string, Schema>).map(([key, field]) => {
    const optional = schema.required?.includes(key) ? "" : "?";
    const note = field.description ? `  // ${field.description}` : "";
    return `${indent}  ${key}${optional}: ${sketch(field, `${indent}  `)}${note}`;
  });
  return `{\n${fields.join("\n")}\n${indent}}`;
}
