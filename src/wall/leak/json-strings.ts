export type JsonString = { jsonPath: string; text: string };

/** Strings that are read as one text: the consecutive strings and numbers of an array, or else one value or one key. */
export type Passage = { strings: JsonString[]; isKey: boolean };

export function* passagesOf(value: unknown, jsonPath = "$"): Iterable<Passage> {
  if (typeof value === "string") yield { strings: [{ jsonPath, text: value }], isKey: false };
  else if (Array.isArray(value)) yield* passagesOfArray(value, jsonPath);
  else if (typeof value === "object" && value !== null) {
    for (const [key, member] of Object.entries(value)) {
      const memberPath = jsonPath + (/^[A-Za-z_]\w*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`);
      yield { strings: [{ jsonPath: memberPath, text: key }], isKey: true };
      yield* passagesOf(member, memberPath);
    }
  }
}

function isSpelt(item: unknown): item is string | number {
  return typeof item === "string" || typeof item === "number";
}

function* passagesOfArray(items: unknown[], jsonPath: string): Iterable<Passage> {
  let strings: JsonString[] = [];
  for (const [at, item] of items.entries()) {
    if (!isSpelt(item)) {
      yield* passagesOf(item, `${jsonPath}[${at}]`);
      continue;
    }
    strings.push({ jsonPath: `${jsonPath}[${at}]`, text: String(item) });
    if (isSpelt(items[at + 1])) continue;
    yield { strings, isKey: false };
    strings = [];
  }
}
