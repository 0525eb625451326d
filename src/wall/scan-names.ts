import { packageOf } from "../source/packages.js";
import type { CorpusFile } from "./leak/corpus.js";
import { findPhrases, keyOf, partsOf } from "./leak/phrases.js";
import { builtInNames } from "./leak/vocabulary.js";
import { isUserDoc } from "./public-names.js";

export type SourceFile = CorpusFile & { file: string; language: string };

/** Up to this many characters of code, all of it is parsed. */
const SMALL_SOURCE = 500_000;
/** Letters are given as ranges, which match several times as fast as Unicode properties. */
const NAME = /[\w\u00c0-\u1fff]+(?:-[\w\u00c0-\u1fff]+)*/g;
const JOINT = /\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}|[\p{L}\p{N}][_-]{1,4}\p{L}/u;
const MARKED_NAME = /(?<=`-{0,2})[\p{L}_][\p{L}\p{N}_-]*(?=[`(])|(?<=\s--)\p{L}[\p{L}\p{N}-]*/gu;

/** The source's public and private names. Parsing is the slowest step of a scan, so it is done only where it counts. */
export class SourceNames {
  /** By key. */
  readonly #public = new Map<string, string>();
  readonly #declared = new Set<string>();
  readonly #keys = new Map<string, string>();
  readonly #unparsed: Set<SourceFile>;

  constructor(files: SourceFile[]) {
    this.#unparsed = new Set(files.filter((file) => file.category === "code"));
    for (const { path, text, category } of files) {
      if (category === "config" || category === "other") this.#publish([packageOf(path, text)?.name ?? []].flat());
      if (!isUserDoc({ category, path })) continue;
      // A plain word of a README is English, unless it is marked as code.
      this.#publish([...compoundsIn(text).filter((name) => !name.includes("-")), ...(text.match(MARKED_NAME) ?? [])]);
    }
  }

  get publicNames(): string[] {
    return [...this.#public.values()];
  }

  get privateNames(): string[] {
    return [...this.#declared].filter((name) => !this.#public.has(keyOf(name)));
  }

  /** Parses the files that hold a compound name which the texts spell, joined or spaced out. */
  async learnForText(texts: string[]): Promise<void> {
    if (await this.learnIfSmall()) return;
    const held = [...this.#unparsed].flatMap((file) => compoundsIn(file.text));
    const keys = [...new Set(held.map((name) => this.#keyOf(name)))].sort();
    const phrases = texts.flatMap((text) => findPhrases(partsOf(text), keys));
    await this.#learnHolders(phrases.flatMap(({ key, wholeNames }) => (wholeNames ? key : [])));
  }

  /** Resolves to whether it was small. */
  async learnIfSmall(): Promise<boolean> {
    const small = this.#isSmall();
    if (small) await this.learn([...this.#unparsed]);
    return small;
  }

  /** Parses those of the files that are code and are not yet parsed. */
  async learn(files: SourceFile[]): Promise<void> {
    const fresh = files.filter((file) => this.#unparsed.delete(file));
    if (fresh.length === 0) return;
    const scanner = new (await import("../source/scanner.js")).Scanner();
    try {
      for (const { path, language, text } of fresh) {
        const { declarations, exports } = await scanner.scan(path, language, text);
        for (const name of declarations) this.#declared.add(name);
        this.#publish(exports);
      }
    } finally {
      scanner.close();
    }
  }

  async #learnHolders(keys: string[]): Promise<void> {
    const open = new Set(keys);
    for (const name of builtInNames()) open.delete(keyOf(name));
    const isOpen = (key: string) => open.has(key) && !this.#public.has(key);
    const holds = ({ text }: SourceFile) => namesIn(text).some((name) => isOpen(this.#keyOf(name)));
    if (open.size > 0) await this.learn([...this.#unparsed].filter(holds));
  }

  #isSmall(): boolean {
    return [...this.#unparsed].reduce((sum, file) => sum + file.text.length, 0) <= SMALL_SOURCE;
  }

  #keyOf(name: string): string {
    let key = this.#keys.get(name);
    if (key === undefined) {
      key = keyOf(name);
      this.#keys.set(name, key);
    }
    return key;
  }

  #publish(names: string[]): void {
    for (const name of names) this.#public.set(keyOf(name), name);
  }
}

/** Each once. A hyphen may be a minus, so its two sides count as well. */
function namesIn(text: string): string[] {
  const names = new Set(text.match(NAME));
  for (const name of names) if (name.includes("-")) for (const side of name.split("-")) names.add(side);
  return [...names];
}

function compoundsIn(text: string): string[] {
  return namesIn(text).filter((name) => JOINT.test(name));
}
