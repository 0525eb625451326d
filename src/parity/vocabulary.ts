/** What a description of some behaviour names, and so what its inputs may turn on. */
export interface Vocabulary {
  /** Quoted texts and words in capitals: keywords, units, codes. */
  terms: string[];
  numbers: number[];
}

const TERM = /`([^`\n]{1,30})`|(?<!\w)"([^"\n]{1,30})"|(?<!\w)'([^'\n]{1,30})'(?!\w)|\b([A-Z][A-Z\d_]{1,29})\b/g;
const CODE_POINT = /\bU\+([\dA-F]{4})\b/g;

export function vocabularyOf(prose: string[]): Vocabulary {
  const text = prose.join("\n");
  const terms = [...text.matchAll(TERM)].map((found) => found.slice(1).join(""));
  const characters = [...text.matchAll(CODE_POINT)].map(([, hex = ""]) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  const numerals = text.replace(/(?<=\d),(?=\d{3}\b)/g, "").match(/\b\d{1,15}(\.\d{1,6})?\b/g) ?? [];
  return {
    terms: [...new Set([...terms, ...characters])].filter((term) => term.isWellFormed()),
    numbers: [...new Set(numerals.map(Number))],
  };
}
