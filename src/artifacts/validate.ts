import { basename } from "node:path";
import { z } from "zod";
import { UserError } from "../support/errors.js";
import { PartialConfig, PartialGoal } from "./partial.js";
import { closest } from "./problems.js";
import { ARTIFACTS, isKind, type Kind } from "./registry.js";
import { type FileProblem, problemsIn, readUserFile, type UserFile } from "./user-file.js";

export type Validation = { file: string } & (
  | { status: "valid" | "invalid"; kind: Kind; problems: FileProblem[]; valid_as_partial: boolean }
  | { status: "unreadable"; error: { message: string; remedy: string } }
);

const KINDS = Object.keys(ARTIFACTS).filter(isKind);
const PARTIALS: Partial<Record<Kind, z.ZodType>> = { "preflight-goal": PartialGoal, "init-config": PartialConfig };

/** Checks each file against its schema. `partial` lets a goal or config leave fields out, as `init` does. */
export function validateFiles(files: string[], options: { kind?: string; partial?: boolean } = {}): Validation[] {
  const named = options.kind === undefined ? undefined : namedKind(options.kind);
  return files.map((name) => {
    try {
      const file = readUserFile(name);
      const kind = named ?? guessKind(file);
      const partial = PARTIALS[kind];
      const problems = problemsIn(file, (options.partial && partial) || ARTIFACTS[kind]);
      const valid_as_partial = partial !== undefined && problemsIn(file, partial).length === 0;
      return { file: name, status: problems.length > 0 ? "invalid" : "valid", kind, problems, valid_as_partial };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { file: name, status: "unreadable", error: { message: error.message, remedy: error.remedy } };
    }
  });
}

function namedKind(name: string): Kind {
  if (isKind(name)) return name;
  const guess = closest(name, KINDS) ?? KINDS.find((kind) => kind.endsWith(`-${name}`));
  throw new UserError("UNKNOWN_KIND", `There is no kind of artifact called "${name}".`, {
    remedy: guess ? `Did you mean ${guess}?` : `The kinds are ${KINDS.join(", ")}.`,
  });
}

/** The kind that the file is named after; else the one that has most of its fields, and the fewest others. */
function guessKind({ name, value }: UserFile): Kind {
  const stem = basename(name).replace(/\.(json|ya?ml)$/i, "");
  if (isKind(stem)) return stem;
  const keys = Object.keys(value);
  const fits = KINDS.map((kind) => {
    const schema: z.ZodType = ARTIFACTS[kind];
    const fields = schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
    return { kind, shared: fields.filter((field) => keys.includes(field)).length, size: fields.length };
  });
  const [best] = fits.sort((a, b) => b.shared - a.shared || a.size - b.size);
  if (best && best.shared > 0 && best.shared >= keys.length / 2) return best.kind;
  throw new UserError("UNKNOWN_KIND", `${name} has neither the name nor the fields of any kind of artifact.`, {
    remedy: "Say which it is with --kind, such as --kind preflight-goal.",
  });
}
