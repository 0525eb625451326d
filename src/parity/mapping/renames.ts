import type { Call } from "../../artifacts/cases.js";
import type { Mapping } from "../../artifacts/mapping.js";

/** A call under the names that a port lists. Letter case is left to its adapter, which knows what there is. */
export function renamedCall(call: Call, mapping: Mapping): Call {
  const options = call.options && Object.entries(call.options).map(([key, value]) => [renamed(key, mapping), value]);
  return { ...call, call: renamedPath(call.call, mapping), ...(options && { options: Object.fromEntries(options) }) };
}

export function renamed(name: string, { names }: Mapping): string {
  return (Object.hasOwn(names.renames, name) ? names.renames[name] : undefined) ?? name;
}

/** The longest listed start of a dotted name is replaced, and then each further part. Java's overloads are one name. */
function renamedPath(path: string, mapping: Mapping): string {
  const { renames } = mapping.names;
  if (Object.hasOwn(renames, path)) return renamed(path, mapping);
  const parts = path.replace(/\(.*/s, "").split(".");
  const startTo = (at: number) => parts.slice(0, at + 1).join(".");
  const last = parts.findLastIndex((_, at) => Object.hasOwn(renames, startTo(at)));
  const names = last < 0 ? parts : [startTo(last), ...parts.slice(last + 1)];
  return names.flatMap((name) => renamed(name, mapping) || []).join(".");
}
