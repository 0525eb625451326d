import { join } from "node:path";
import { decodeText } from "../support/encoding.js";
import { EXIT, UserError } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { REFS } from "../task/layout.js";
import { corpusOf, Gate } from "../wall/gate.js";
import type { Corpus } from "../wall/leak/corpus.js";
import { NameJudge } from "../wall/public-names.js";
import { readRegularFile } from "../wall/safe-files.js";
import type { Sandbox, Toolchain } from "../wall/sandbox/sandbox.js";
import type { Run } from "./context.js";

/** A task's side of the wall. Each part is costly, so it is built when first needed and then kept. */
export class Wall {
  private readonly run: Run;
  private corpus: Corpus | undefined;
  private judge: NameJudge | undefined;
  private opened: Promise<Sandbox> | undefined;
  private found: Promise<Toolchain> | undefined;

  constructor(run: Run) {
    this.run = run;
  }

  /** With the names that are earned by now. */
  get gate(): Gate {
    const { run } = this;
    this.corpus ??= corpusOf(run.read(REFS.index), this.referenceTexts(), []);
    const earned = run.read(REFS.publicNames).names.map(({ name }) => name);
    return new Gate(this.corpus, [...run.goal.public_names, ...earned]);
  }

  get names(): NameJudge {
    this.judge ??= new NameJudge(this.run.read(REFS.index), this.run.goal, this.referenceTexts());
    return this.judge;
  }

  /** Call it when the approved references change. */
  forgetReferences(): void {
    this.corpus = undefined;
    this.judge = undefined;
  }

  sandbox(): Promise<Sandbox> {
    this.opened ??= import("../wall/sandbox/open.js").then(({ openSandbox }) =>
      openSandbox({ backend: this.run.state.manifest.controller_policy.unsafe_no_sandbox ? "none" : "auto" }),
    );
    return this.opened;
  }

  toolchain(): Promise<Toolchain> {
    this.found ??= import("../wall/sandbox/toolchain.js").then(({ findToolchain }) =>
      findToolchain(this.run.goal.target_stack),
    );
    return this.found;
  }

  private referenceTexts(): string[] {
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
