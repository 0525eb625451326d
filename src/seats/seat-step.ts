import type { RoleId } from "../artifacts/common.js";
import type { Parsed, Problem } from "../artifacts/problems.js";
import type { Artifact, OutputName } from "../artifacts/registry.js";
import type { Section } from "../engine/question.js";
import type { Run } from "../engine/snapshot.js";
import type { Halt } from "../engine/stops.js";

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
}

/** A step that needs judgement. `Result` is JSON: it waits in the transcript between `review` and `accept`. */
export interface SeatStep<Handed, Result = Handed> {
  role: RoleId;
  assign(run: Run): Promise<Assignment | Halt>;
  /** Given outputs that fit their schemas. It changes no state. */
  review(run: Run, outputs: Handed): Promise<Parsed<Result>>;
  accept(run: Run, result: Result): void;
}

export function unless<T>(problems: Problem[], value: T): Parsed<T> {
  return problems.length > 0 ? { ok: false, problems } : { ok: true, value };
}

/** Places problems in one of the role's files. */
export function inFile(name: OutputName, problems: Problem[]): Problem[] {
  return problems.map((problem) => ({ ...problem, path: `out/${name}.json ${problem.path}` }));
}

/** One problem, or none when `wrong` is false. */
export function problemIf(wrong: unknown, path: string, message: string, cause?: Problem["cause"]): Problem[] {
  return wrong ? [{ path, message, cause }] : [];
}

export function repeatedIn(ids: string[], path: string): Problem[] {
  const seen = new Set<string>();
  return ids.flatMap((id) => problemIf(seen.size === seen.add(id).size, path, `"${id}" is used twice.`));
}
