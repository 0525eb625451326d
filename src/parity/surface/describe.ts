import type { Parameter, SurfaceEntry } from "../../artifacts/surface.js";

/** One line, which never names the entry's file: `function sqlparse:parse(sql, encoding=None)`. */
export function describeEntry(entry: SurfaceEntry): string {
  const { kind, parameters, signature, bases, same_as, only_by } = entry;
  return [
    `${kind} ${labelOf(entry)}${parameters ? signatureOf(parameters) : ""}`,
    ...(signature ? [signature] : []),
    ...(bases?.length ? [`a subclass of ${bases.join(", ")}`] : []),
    ...(same_as ? [`the same as ${same_as.replace(/:$/, "")}`] : []),
    ...(only_by ? [`by ${only_by}`] : []),
  ].join("; ");
}

export function labelOf({ path, name }: Pick<SurfaceEntry, "path" | "name">): string {
  return name ? `${path}:${name}` : path;
}

function signatureOf(parameters: Parameter[]): string {
  const parts = parameters.flatMap(({ name, kind, default: value }, at) => {
    const [before, after] = [parameters[at - 1]?.kind, parameters[at + 1]?.kind];
    const stars = kind === "rest" ? "*" : kind === "rest-keywords" ? "**" : "";
    return [
      ...(kind === "keyword" && before !== "keyword" && before !== "rest" ? ["*"] : []),
      `${stars}${name}${value === undefined ? "" : `=${value}`}`,
      ...(kind === "positional" && after !== "positional" ? ["/"] : []),
    ];
  });
  return `(${parts.join(", ")})`;
}
