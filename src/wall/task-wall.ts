import { join } from "node:path";
import { exemptNames } from "../artifacts/ledgers.js";
import type { SourceIndex } from "../artifacts/source-index.js";
import type { Run } from "../engine/snapshot.js";
import { decodeText } from "../support/encoding.js";
import { EXIT, UserError } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { REFS, type Ref } from "../task/layout.js";
import { readDenylist } from "./denylist.js";
import { corpusOf, Gate } from "./gate.js";
import type { Corpus } from "./leak/corpus.js";
import { Crossed } from "./leak/crossed.js";
import { indexImages } from "./leak/images.js";
import { NameJudge } from "./public-names.js";
import { readRegularFile } from "./safe-files.js";

const HANDED_OFF = /^clean\/(?:specs|cases|tickets|handoffs)\/.*\.json$/;

/** What a task's texts are checked with. Each part is costly, so it is built when first needed and then kept. */
export class Wall {
  private readonly run: Run;
  private corpus: Corpus | undefined;
  private judge: NameJudge | undefined;
  private readonly pieces = new Crossed();
  /** The refs, or else the texts, of what `pieces` holds. */
  private readonly counted = new Set<string>();

  constructor(run: Run) {
    this.run = run;
  }

  /** With the names that are earned by now. */
  get gate(): Gate {
    const { run } = this;
    this.corpus ??= corpusFor(run.read(REFS.index), this.referenceTexts(), readDenylist(process.env).terms);
    return new Gate(this.corpus, this.exemptNames, () => this.crossed());
  }

  /** What has crossed, in every version, and the briefs and tickets that passed the gate and wait to cross. */
  private crossed(): Crossed {
    const { run, counted, pieces } = this;
    const { manifest, coverage, progress } = run.state;
    const isNew = (key: string) => counted.size < counted.add(key).size;
    const stored = [...run.task.store.inventory.keys()].filter((ref) => HANDED_OFF.test(ref));
    // A handoff's spec is not stored until its cases have been checked.
    const latest = coverage.source_units.flatMap(({ spec_ref }) => spec_ref ?? []);
    for (const ref of [...stored, ...latest]) {
      if (counted.has(ref)) continue;
      pieces.add(run.read(ref as Ref));
      counted.add(ref);
    }
    const others = [
      ...(progress.surveyed ? [run.read(REFS.context)] : []),
      ...manifest.units.map(({ unit_id, intent }) => [unit_id, intent]),
      ...coverage.abstract_delta_tickets.map(({ summary, requested_clean_change }) => [
        summary,
        requested_clean_change,
      ]),
    ];
    for (const value of others) if (isNew(JSON.stringify(value))) pieces.add(value);
    return pieces;
  }

  get exemptNames(): string[] {
    return exemptNames(this.run.goal, this.run.read(REFS.publicNames));
  }

  get names(): NameJudge {
    this.judge ??= new NameJudge(this.run.read(REFS.index), this.run.goal, this.referenceTexts());
    return this.judge;
  }

  referenceTexts(): string[] {
    const approved = this.run.find(REFS.references)?.roots ?? [];
    return this.run.roots.references.flatMap((root, at) =>
      Object.entries(approved[at]?.files ?? {}).flatMap(([file, hash]) => {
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
