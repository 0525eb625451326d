const ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Spells out what the eye would miss: controls, odd spaces, combining accents, and spaces at a line's end. */
export function visible(text: string): string {
  return text
    .replace(/ +(?=\r?\n?$)/, (spaces) => "·".repeat(spaces.length))
    .replace(/(?! )(?:[\p{C}\p{Z}\p{DI}]|[\u0300-\u036f])/gu, (character) => {
      return ESCAPES[character] ?? `\\u{${character.codePointAt(0)?.toString(16)}}`;
    });
}
