import type { Hit } from "./finding.js";

type Text = { path: string; text: string };

/** A code file of this many lines is a copy when it is repeated whole, however public or plain its contents. */
const WHOLE_FILE_LINES = 30;
/** Fewer characters than this are blank lines and little else. */
const LEAST_CHARS = 48;

/** The original's code files that are long enough, to be found whole in another text. */
export class WholeFiles {
  readonly #byLength = new Map<number, Text[]>();
  readonly #byPath = new Map<string, Text>();
  readonly #references: string[];

  constructor(files: Text[], references: string[]) {
    this.#references = references.map(plain);
    for (const { path, text } of files) {
      if (!hasLines(text, WHOLE_FILE_LINES)) continue;
      const file = { path, text: plain(text) };
      if (file.text.length < LEAST_CHARS) continue;
      this.#byPath.set(path, file);
      const sameLength = this.#byLength.get(file.text.length);
      if (sameLength) sameLength.push(file);
      else this.#byLength.set(file.text.length, [file]);
    }
  }

  /** A hit if `text` is one of the files, or holds one of the `suspects`, which are paths. */
  find(text: string, suspects: Iterable<string>): Hit[] {
    const written = plain(text);
    const file =
      this.#byLength.get(written.length)?.find((each) => each.text === written) ??
      [...suspects].map((path) => this.#byPath.get(path)).find((each) => each && written.includes(each.text));
    if (!file || this.#references.some((reference) => reference.includes(file.text))) return [];
    const length = file.text.split("\n").length;
    const start = Math.max(0, text.indexOf(file.text.split("\n", 1)[0] ?? ""));
    const end = Math.min(text.length, start + file.text.length);
    return [
      { level: "block", kind: "exact", start, end, length, source: { path: file.path, line: 1, endLine: length } },
    ];
  }
}

function plain(text: string): string {
  return text.replaceAll("\r\n", "\n").trim();
}

function hasLines(text: string, least: number): boolean {
  let at = 0;
  for (let line = 1; line < least; line++) {
    at = text.indexOf("\n", at) + 1;
    if (at === 0) return false;
  }
  return at < text.length;
}
