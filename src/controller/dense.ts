/** What a claim or a spec says of its evidence. It points into the contaminated side, and no reader can follow it. */
const UNFOLLOWABLE = ["evidence_refs", "source_unit_refs"];

/** A stored artifact as a role reads it, at about half the size: one line to a field or list entry, and no empty lists. */
export function denseJson(path: string, text: string): string {
  if (!path.endsWith(".json")) return text;
  const fields = informative(JSON.parse(text)).map(([key, value]) => {
    const isTable = Array.isArray(value) && value.some((entry) => typeof entry === "object");
    const shown = isTable ? `[\n${value.map(row).join(",\n")}\n]` : JSON.stringify(value);
    return `${JSON.stringify(key)}: ${shown}`;
  });
  return `{\n${fields.join(",\n")}\n}\n`;
}

function row(entry: unknown): string {
  return JSON.stringify(entry && typeof entry === "object" ? Object.fromEntries(informative(entry)) : entry);
}

function informative(record: object): [string, unknown][] {
  return Object.entries(record).filter(
    ([key, value]) => !UNFOLLOWABLE.includes(key) && !(Array.isArray(value) && value.length === 0),
  );
}
