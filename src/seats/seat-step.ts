import type { RoleId } from "../artifacts/common.js";
import type { Parsed } from "../artifacts/problems.js";
import type { Artifact, OutputName } from "../artifacts/registry.js";
import type { Section } from "../engine/question.js";
import type { Snapshot, Transaction, Work } from "../engine/snapshot.js";
import type { StepResult } from "../engine/transitions.js";

export type Outputs<N extends OutputName> = { [Name in N]: Artifact<Name> };

/** What one session is asked to do. */
export interface Assignment {
  nextAction: string;
  sections: Section[];
  /** Mount paths. The brief lists them with their hashes. */
  readFirst: string[];
  outputs: OutputName[];
  /** Texts by mount path, below `ledgers/` or `draft/`. */
  inputs?: Record<string, string>;
  /** Outputs that start as a copy of something, so that the role changes them with small edits. */
  seeds?: Partial<Record<OutputName, unknown>>;
  /** Other files that `out/` starts with: texts by mount path. */
  begun?: Record<string, string>;
}

/** A step that needs judgement. `Result` is JSON: it waits in the transcript between `review` and `accept`. */
export interface SeatStep<Handed, Result = Handed, View extends Snapshot = Work> {
  role: RoleId;
  assign(view: View): Promise<Assignment>;
  /** Given outputs that fit their schemas. It may run in the process of an outside seat. */
  review(view: View, outputs: Handed): Promise<Parsed<Result>>;
  accept(tx: View & Transaction, result: Result): StepResult;
}

export type AnySeatStep = SeatStep<unknown, unknown, Snapshot>;
