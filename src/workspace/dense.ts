/** Such a ref points into the contaminated side, where no reader of a spec can follow it. */
const LEDGER_REF = /^evidence-ledger:/;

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
  const isIdle = (entry: unknown) => typeof entry === "string" && LEDGER_REF.test(entry);
  return Object.entries(record).filter(([, value]) => !(Array.isArray(value) && value.every(isIdle)));
}
