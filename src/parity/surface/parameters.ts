import type { Parameter } from "../../artifacts/surface.js";

/** Why a call that `wanted` takes could fail, or mean something else, with `offered`. Each reads on from a name. */
export function parameterFaults(wanted: Parameter[], offered: Parameter[]): string[] {
  // A wrapper that takes anything says nothing of what its callers may pass.
  if (wanted.length === 2 && wanted.every(isRest)) return [];
  const has = (kind: Parameter["kind"]) => offered.some((parameter) => parameter.kind === kind);
  const [wantedInOrder, offeredInOrder] = [wanted.filter(hasPosition), offered.filter(hasPosition)];
  const matched = new Set<Parameter>();

  const faultOf = (parameter: Parameter): string | undefined => {
    const { name, kind } = parameter;
    if (isRest(parameter)) return has(kind) ? undefined : `lacks ${kind === "rest" ? "*" : "**"}${name}`;
    const at = wantedInOrder.indexOf(parameter);
    const byName = offered.find((other) => other.name === name && ["either", "keyword"].includes(other.kind));
    const match = kind === "positional" ? offeredInOrder[at] : byName;
    if (!match) {
      const fitsByPosition = kind === "keyword" || (has("rest") && !offeredInOrder[at]);
      if (fitsByPosition && (kind === "positional" || has("rest-keywords"))) return undefined;
      if (offeredInOrder[at]) matched.add(offeredInOrder[at]);
      return `lacks the parameter ${name}`;
    }
    matched.add(match);
    if (kind === "either" && offeredInOrder[at] !== match) return `does not take ${name} as argument ${at + 1}`;
    if (parameter.default === undefined || parameter.default === match.default) return undefined;
    if (match.default === undefined) return `lacks a default for ${name}`;
    return parameter.default === "..." ? undefined : `lacks the default ${name}=${parameter.default}`;
  };

  const faults = wanted.flatMap((parameter) => faultOf(parameter) ?? []);
  // What the original takes as `*args`, the new code may well name.
  const isOpen = wanted.some(isRest);
  const extra = offered.filter(
    (other) => !isOpen && !isRest(other) && other.default === undefined && !matched.has(other),
  );
  return [...faults, ...extra.map(({ name }) => `needs an argument ${name} that the original does not`)];
}

function hasPosition({ kind }: Parameter): boolean {
  return kind === "positional" || kind === "either";
}

function isRest({ kind }: Parameter): boolean {
  return kind === "rest" || kind === "rest-keywords";
}
