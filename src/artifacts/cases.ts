import { z } from "zod";
import { Count, RelativePath, Slug, Text, Texts } from "./common.js";
import { Details } from "./details.js";
import { ServiceInput, ServiceOutcome } from "./service.js";

/** JSON, in which an object with one key such as `$bytes` stands for what JSON lacks. See docs/adapters.md. */
const Value = z.unknown();
const Files = z.record(RelativePath, z.string());
const Word = z.string().regex(/^[^\0]*$/, "must hold no NUL character");

const Content = z.union([z.string(), z.strictObject({ $bytes: z.base64() })], {
  error: 'must be text, or {"$bytes": base64}',
});
export type Content = z.infer<typeof Content>;

/** What a program or a script starts with. */
const Surroundings = z.strictObject({
  stdin: Content.optional(),
  files: z.record(RelativePath, Content).optional().describe("The working folder's files, by path."),
  env: z
    .record(z.string().regex(/^[A-Za-z_]\w*$/, "must be a variable's name, such as NO_COLOR"), Word.nullable())
    .optional()
    .describe("Environment variables. Null unsets one."),
});
export type Surroundings = z.infer<typeof Surroundings>;

export const ErrorKind = z.enum(["type", "value", "lookup", "arithmetic", "not-implemented", "io", "other"]);
export type ErrorKind = z.infer<typeof ErrorKind>;

export const Call = z
  .strictObject({
    call: z.string().max(200).describe('A public name, dotted if nested. "" is a package that is itself a function.'),
    args: z.array(Value).optional(),
    options: z.record(z.string(), Value).optional().describe("Named arguments."),
    on: Count.optional().describe("The position of an earlier call, on whose result the name is looked up."),
    read: z.boolean().optional().describe("Take the name's value instead of calling it."),
  })
  .meta({ id: "Call" });
export type Call = z.infer<typeof Call>;

export const LibraryInput = z.strictObject({ calls: z.array(Call).min(1) });
export type LibraryInput = z.infer<typeof LibraryInput>;

export const ProgramInput = z.strictObject({
  argv: z.array(Word).describe("Without the program's name."),
  ...Surroundings.shape,
});
export type ProgramInput = z.infer<typeof ProgramInput>;

export const ScriptInput = z.strictObject({
  script: z
    .string()
    .min(1)
    .describe("A whole small program in the library's language, which imports it by name and prints what it sees."),
  ...Surroundings.shape,
});
export type ScriptInput = z.infer<typeof ScriptInput>;

export const CaseInput = z.union([LibraryInput, ProgramInput, ScriptInput, ServiceInput]);
export type CaseInput = z.infer<typeof CaseInput>;

export const ProgramOutcome = z.strictObject({
  exit_code: z.int(),
  stdout: z.string(),
  stderr: z.string().optional(),
  files: Files.optional().describe("All files of the working folder afterwards."),
  entries: z
    .record(z.string(), z.string())
    .optional()
    .describe("What `files` cannot say of the folder: modes, empty folders, links and odd names."),
  died_of: z.string().nullable().optional().describe("For a script: the class of the error that it did not catch."),
  leaks: z
    .boolean()
    .optional()
    .describe("Under the same ABI: whether the script left memory that it can no longer reach."),
});
export type ProgramOutcome = z.infer<typeof ProgramOutcome>;

/** What an input gave, or must give. Where a case leaves out an optional field, any will do. */
export const Outcome = z.union([
  z.strictObject({ raises: ErrorKind, message: z.string().optional(), details: Details.optional() }),
  ProgramOutcome,
  ServiceOutcome,
  z.strictObject({ no_answer: z.string().describe("Why: a crash, a time-out, a name that is not there.") }),
  z.strictObject({ returns: Value, details: Details.optional() }),
]);
export type Outcome = z.infer<typeof Outcome>;

/** One input, written flat, as models write it. */
export const InputDraft = z.strictObject({
  before: z.array(Call).optional().describe("Earlier calls of a sequence."),
  ...Call.partial().shape,
  ...ScriptInput.partial().shape,
  ...ProgramInput.partial().shape,
  ...ServiceInput.partial().shape,
});
export type InputDraft = z.infer<typeof InputDraft>;

export const Preludes = z
  .record(z.string(), z.string().min(1))
  .optional()
  .describe("By name, code that several scripts start with, such as imports and a helper that builds an input.");
export type Preludes = z.infer<typeof Preludes>;

/** An input in a list that has `preludes`. */
export const ListedInput = InputDraft.extend({
  prelude: z.string().optional().describe("One of `preludes`. It goes before `script`, or is the whole script."),
});

const CaseDraft = ListedInput.extend({
  ...ServiceOutcome.partial().shape,
  returns: Value.optional(),
  raises: ErrorKind.optional(),
  stdout: z.string().optional(),
  exit_code: z.int().optional().describe("Left out, it is 0, or 1 with `died_of`."),
  died_of: Text.optional().describe(
    "The class of the error that a script does not catch, such as ValueError. In Go and Rust: panic. For abort() or a failed assert in C: SIGABRT.",
  ),
  files_after: Files.optional().describe("All files of the working folder afterwards. Left out, any will do."),
  covers: z
    .array(Text)
    .optional()
    .describe(
      "Other public names that it tests, such as an option's value. Calls, option keys and flags count by themselves.",
    ),
  goal_change: Text.optional().describe("The entry of the brief by which the new code differs here on purpose."),
  insist: z.boolean().optional().describe("The original gives something else, yet the spec says this."),
});
export type CaseDraft = z.infer<typeof CaseDraft>;

const CorpusScript = z.strictObject({
  extensions: z.array(z.string()).min(1).describe('Of the files that it takes, such as ".png".'),
  prelude: ListedInput.shape.prelude,
  script: z.string().min(1),
});
export type CorpusScript = z.infer<typeof CorpusScript>;

/** What the case writer hands in. */
export const CaseList = z.strictObject({
  preludes: Preludes,
  cases: z.array(CaseDraft).max(2000),
  corpus_scripts: z.array(CorpusScript).max(30).optional().describe("Only where the brief speaks of real files."),
  retired: z.array(Slug).default([]).describe("Ids of earlier cases that the spec now puts out of scope."),
  untestable: z
    .array(z.strictObject({ name: Text, reason: Text }))
    .default([])
    .describe("Public names that no case can reach."),
});
export type CaseList = z.infer<typeof CaseList>;

/** A case as it crosses the wall. */
const VisibleCase = z.strictObject({ case_id: Slug, input: CaseInput, expected: Outcome });
export type VisibleCase = z.infer<typeof VisibleCase>;

export const TestPlan = z.strictObject({ unit_id: Slug, cases: z.array(VisibleCase) });

const Case = VisibleCase.extend({
  covers: Texts.describe("Obligation refs."),
  tier: z
    .enum(["visible", "sealed", "withheld", "holdout", "spent"])
    .describe("Withheld: sealed for good, by the gate."),
  origin: z
    .enum(["written", "mutated", "widened", "corpus", "source-corpus"])
    .describe(
      "Written from the spec; a variant; an input from the analyst, who read the source; a file of the corpus; one that lies in the source.",
    ),
  standing: z.enum(["confirmed", "unconfirmed", "goal-change"]),
  judged: z
    .literal(true)
    .optional()
    .describe("A script that rests on trained tables, and prints the verdict of the goal's rule."),
});
export type Case = z.infer<typeof Case>;

/** All of a unit's cases. It stays on the contaminated side. */
export const CaseSet = z.strictObject({
  numbered: Count.describe("How many ids have been given out."),
  cases: z.array(Case),
  untestable: CaseList.shape.untestable,
  corpus_scripts: CaseList.shape.corpus_scripts,
  hollow_obstacle: Text.optional().describe("Why it is not known which cases rest on trained tables."),
});
export type CaseSet = z.infer<typeof CaseSet>;
