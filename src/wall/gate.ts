import type { Problem } from "../artifacts/problems.js";
import type { SourceIndex } from "../artifacts/source-index.js";
import { readOriginal } from "../source/original.js";
import { readableOutcome } from "./case-texts.js";
import { checkCode, checkJson, checkText, type JsonFinding, type TextOptions } from "./leak/check.js";
import { buildCorpus, type Corpus } from "./leak/corpus.js";
import { Crossed } from "./leak/crossed.js";
import type { Finding } from "./leak/finding.js";
import { checkPieces, type Piece } from "./leak/pieces.js";

type Reading = Pick<TextOptions, "testCases">;

const COMPLAINTS: Record<Finding["kind"], string> = {
  exact: "repeats a run of tokens from the original",
  renamed: "follows the original's code token by token",
  words: "repeats a run of words from the original",
  "private-name": "holds a name that is private to the original, or not listed in public_surface",
  "source-path": "names a path of the original",
  "code-shape": "has the shape of code",
};

export function corpusOf(index: SourceIndex, references: Iterable<string>, deniedTerms: string[]): Corpus {
  const files = [...index.files, ...index.guarded_files];
  return buildCorpus({
    files: readOriginal(index).files,
    declaredNames: files.flatMap((file) => (file.category === "code" ? file.declarations : [])),
    deniedTerms,
    rootPaths: index.source_roots.map((root) => root.path),
    references,
  });
}

/** The one check for all that is bound for a source-denied role. */
export class Gate {
  private readonly corpus: Corpus;
  private readonly publicNames: ReadonlySet<string>;
  private readonly crossed: () => Crossed;

  /** `crossed` gives what has crossed so far, and is asked only by the checks that need it. */
  constructor(corpus: Corpus, publicNames: Iterable<string>, crossed = () => new Crossed()) {
    this.crossed = crossed;
    this.corpus = corpus;
    this.publicNames = new Set(publicNames);
  }

  /** The same gate, with more earned names exempt. */
  exempting(names: string[]): Gate {
    return new Gate(this.corpus, [...this.publicNames, ...names], this.crossed);
  }

  /** The same gate, with these texts exempt as references are. */
  allowing(texts: string[]): Gate {
    return new Gate({ ...this.corpus, exempt: this.corpus.exemptWith(texts) }, this.publicNames, this.crossed);
  }

  /**
   * What keeps `value` from crossing. Only a reader who may see the source is told which words, or of pieces at all: to
   * any other, even a bare refusal would confirm a guess of three words. What they write meets `pieces` at the handoff.
   */
  problems(value: unknown, reader: "source-reading" | "source-denied"): Problem[] {
    const findings = this.blocking(value);
    if (findings.length === 0 && reader === "source-reading") return this.pieces(value).map(problemOfPiece);
    const shown = reader === "source-reading" ? findings : withoutLeakingKeys(findings);
    return shown.map((finding) => problemOf(finding, reader));
  }

  /** The places in `value` that make up a passage of the original, together and with what has crossed. */
  pieces(value: unknown, reading: Reading = {}): Piece[] {
    return checkPieces(this.corpus, this.crossed(), value, { publicNames: this.publicNames, ...reading }).pieces;
  }

  /** Where `value`, which stays on the contaminated side, quotes the original. Names and paths are no quotes. */
  quotations(value: unknown, reading?: Reading): Problem[] {
    return this.blocking(value, reading)
      .filter(isSharedRun)
      .map((finding) => problemOf(finding, "source-reading"));
  }

  /** A case may equal an example of the source's tests or docs by chance, so only its code and private names stop one. */
  admitsCase({ input, expected }: { input: unknown; expected: unknown }): boolean {
    return this.blocking([input, readableOutcome(expected)], { testCases: true }).length === 0;
  }

  /** Those of `cases` that hold pieces of the original's code, which would make up a passage if all crossed. */
  piecedCases<T extends { input: unknown; expected: unknown }>(cases: T[]): T[] {
    const texts = cases.map(({ input, expected }) => ({ input, expected: readableOutcome(expected) }));
    const places = new Set(
      this.pieces(texts, { testCases: true }).map(({ jsonPath }) => Number.parseInt(jsonPath.slice(2), 10)),
    );
    if (places.size === 0) return [];
    // Without these, others become neighbours.
    const rest = cases.filter((_, at) => !places.has(at));
    return [...cases.filter((_, at) => places.has(at)), ...this.piecedCases(rest)];
  }

  text(text: string, reading: Reading = {}): Finding[] {
    return checkText(this.corpus, text, { publicNames: this.publicNames, ...reading });
  }

  code(path: string, text: string): Finding[] {
    return checkCode(this.corpus, text, { publicNames: this.publicNames, path });
  }

  /** Whether `text` holds the whole of a long code file that one of its `findings` comes from. */
  holdsFile(text: string, findings: Finding[]): boolean {
    const suspects = new Set(findings.flatMap(({ source }) => source?.path ?? []));
    return this.corpus.wholeFiles.own().find(text, suspects).length > 0;
  }

  /**
   * Whether a command's output shows the original. What the role could already read passes, in whatever frame a test
   * runner prints it. A lone name passes too, since runtimes print their own in stack traces.
   */
  outputLeaks(output: string, alreadySeen: () => string, reading?: Reading): boolean {
    const matches = this.text(output, reading).filter(
      (finding) => isBlocking(finding) && (finding.kind === "exact" || finding.kind === "words"),
    );
    if (matches.length === 0) return false;
    const seen = alreadySeen();
    const [letters, digits] = [lettersOf(seen), digitsOf(seen)];
    const lines = matches.flatMap(({ start, end }) => output.slice(start, end).split("\n"));
    return lines.some((line) => {
      const own = lettersOf(line.replace(/^\s*E\s/, ""));
      // A row of a table of numbers has no letters. Its first number may be a runner's line number.
      return own ? !letters.includes(own) : !digits.includes(digitsOf(line.replace(/\d+/, "")));
    });
  }

  /** The findings in a JSON value that would keep it from crossing. */
  blocking(value: unknown, reading: Reading = {}): JsonFinding[] {
    return checkJson(this.corpus, value, { publicNames: this.publicNames, ...reading }).filter(isBlocking);
  }
}

export function isBlocking(finding: Finding): boolean {
  return finding.level === "block";
}

export function isSharedRun({ kind }: Finding): boolean {
  return kind === "exact" || kind === "renamed" || kind === "words";
}

/** A path spells out its keys, so one that passes through a key that leaks is cut short before that key. */
function withoutLeakingKeys(findings: JsonFinding[]): JsonFinding[] {
  const keys = findings.flatMap(({ jsonPath, text }) => {
    const step = [`.${text}`, `[${JSON.stringify(text)}]`].find((last) => jsonPath.endsWith(last));
    return step ? { path: jsonPath, parent: jsonPath.slice(0, -step.length) } : [];
  });
  return findings.map((finding) => ({
    ...finding,
    jsonPath: keys.find(({ path }) => finding.jsonPath.startsWith(path))?.parent ?? finding.jsonPath,
  }));
}

function problemOf(finding: JsonFinding, reader: string): Problem {
  const place =
    reader === "source-reading"
      ? JSON.stringify(finding.text.slice(finding.start, finding.end).slice(0, 160))
      : `the text from character ${finding.start} to ${finding.end}`;
  return {
    path: finding.jsonPath,
    message: `${place} ${COMPLAINTS[finding.kind]}. Say it in other words, or with another example.`,
    cause: "leak",
  };
}

export function problemOfPiece({ jsonPath, text, start, end }: Piece): Problem {
  return {
    path: jsonPath,
    message:
      `${JSON.stringify(text.slice(start, end).slice(0, 160))} is a piece of a passage of the original, which it makes up ` +
      "with other pieces, here or in what has crossed. Say it in other words, or with another example.",
    cause: "leak",
  };
}

function lettersOf(text: string): string {
  return text.toLowerCase().replace(/\P{L}+/gu, "");
}

function digitsOf(text: string): string {
  return text.replace(/\D+/g, "");
}
