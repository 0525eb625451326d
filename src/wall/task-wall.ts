import { join } from "node:path";
import { type Declarations, textOfDeclarations } from "../artifacts/declarations.js";
import type { Goal } from "../artifacts/goal.js";
import type { SourceIndex } from "../artifacts/source-index.js";
import { decodeText } from "../support/encoding.js";
import { EXIT, UserError } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { readDenylist } from "./denylist.js";
import { corpusOf, Gate } from "./gate.js";
import type { Corpus } from "./leak/corpus.js";
import { Crossed } from "./leak/crossed.js";
import { indexImages } from "./leak/images.js";
import type { Mount } from "./mounts.js";
import { NameJudge } from "./public-names.js";
import { readRegularFile } from "./safe-files.js";

interface Materials {
  goal: Goal;
  index(): SourceIndex;
  references(): Mount[];
  loadedNames?(): string[];
  /** They are known before the first text is checked. */
  declarations?(): Declarations | undefined;
}

/** What a task's texts are checked with. Each part is costly, so it is built when first needed and then kept. */
export class Wall {
  private readonly materials: Materials;
  private corpus: Corpus | undefined;
  private judge: NameJudge | undefined;
  private readonly tallies = new Map<string, { pieces: Crossed; counted: Set<string> }>();

  constructor(materials: Materials) {
    this.materials = materials;
  }

  gate(exemptNames: string[], crossed: () => Crossed): Gate {
    this.corpus ??= {
      ...corpusFor(this.materials.index(), this.referenceTexts(), readDenylist(process.env).terms),
      declared: new Crossed([this.materials.declarations?.() ?? []]),
    };
    return new Gate(this.corpus, exemptNames, crossed);
  }

  /** The pieces of all the values that were ever given for `viewer`. A value is read once, by its key. */
  crossed(viewer: string, values: Iterable<[key: string, read: () => unknown]>): Crossed {
    const tally = this.tallies.get(viewer) ?? { pieces: new Crossed(), counted: new Set<string>() };
    this.tallies.set(viewer, tally);
    for (const [key, read] of values) {
      if (tally.counted.has(key)) continue;
      tally.pieces.add(read());
      tally.counted.add(key);
    }
    return tally.pieces;
  }

  get names(): NameJudge {
    const { index, goal, loadedNames } = this.materials;
    this.judge ??= new NameJudge(index(), goal, this.referenceTexts(), loadedNames?.());
    return this.judge;
  }

  /** What is public: the approved references, and the declarations of an ABI. */
  referenceTexts(): string[] {
    const declarations = this.materials.declarations?.();
    return [...this.approvedTexts(), ...(declarations ? [textOfDeclarations(declarations)] : [])];
  }

  private approvedTexts(): string[] {
    return this.materials.references().flatMap(({ root, files }) =>
      [...files].flatMap(([file, hash]) => {
        const bytes = readRegularFile(join(root, file));
        if (bytes && sha256(bytes) === hash) return decodeText(bytes)?.text ?? [];
        throw new UserError("SOURCE_CHANGED", `The reference ${join(root, file)} changed since it was approved.`, {
          remedy: "Put it back as it was, or run `cleanroom amend` to take in the change.",
          exit: EXIT.stopped,
        });
      }),
    );
  }
}

/** The original's text, and its screenshots if it has any. */
export function corpusFor(index: SourceIndex, references: string[], deniedTerms: string[]): Corpus {
  const corpus = corpusOf(index, references, deniedTerms);
  return index.sealed?.evidence === "screenshots" ? { ...corpus, images: indexImages(index.sealed.files) } : corpus;
}
