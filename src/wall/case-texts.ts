/** These notes list the names of keys or fields. */
const NAME_LISTS = ["key_order", "names"];
const PATHS = ["same_as", "taken_from", "callback"];

/**
 * A case's expected outcome as the gate reads it. Details name keys and fields in paths and lists, which would read as
 * prose or as files. Each such name becomes a key again, and is checked as it is in the value itself.
 */
export function readableOutcome(expected: unknown): unknown {
  if (!isObject(expected) || !isObject(expected.details)) return expected;
  const {
    notes = {},
    classes = {},
    callbacks = [],
    changed_at = [],
    ...details
  } = expected.details as Record<string, object>;
  const names = new Set<string>();
  const collect = (list: unknown) => {
    for (const name of [list].flat()) names.add(String(name));
    return null;
  };
  const collectPath = (path: unknown) => collect(stepsOf(String(path)));
  const withoutPaths = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(withoutPaths);
    if (!isObject(value)) return value;
    if ("$literal" in value && isObject(value.$literal)) return mapValues(value.$literal, withoutPaths);
    return Object.keys(value).join() === "$ref" ? collectPath(value.$ref) : mapValues(value, withoutPaths);
  };
  const readFacts = (facts: Record<string, unknown>) =>
    mapValues(facts, (fact, name) =>
      (PATHS.includes(name) ? collectPath : NAME_LISTS.includes(name) ? collect : withoutPaths)(fact),
    );
  [...Object.keys(notes), ...Object.values(changed_at)].forEach(collectPath);
  for (const [name, fields] of Object.entries(classes)) collect([name, ...fields].map((it) => it.replace(/[?+]$/, "")));
  const facts = [...Object.values(notes), ...Object.values(callbacks)].map(readFacts);
  const values = withoutPaths({ ...expected, details });
  return { values, facts, names: Object.fromEntries([...names].map((name) => [name, null])) };
}

/** The root of a path in details, and the keys and positions that follow it. */
export function stepsOf(path: string): string[] {
  return path.split("/").map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

function mapValues(fields: Record<string, unknown>, convert: (value: unknown, key: string) => unknown) {
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, convert(value, key)]));
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
