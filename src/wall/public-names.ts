import type { Goal } from "../artifacts/goal.js";
import type { PublicNames } from "../artifacts/ledgers.js";
import type { SourceIndex } from "../artifacts/source-index.js";
import { readSourceText } from "../source/files.js";

type Basis = PublicNames["names"][number]["basis"];

/** `unlisted`: not earned, but not a name of the original's either, so the leak check treats it like any text. */
export type Standing = Basis | "private" | "unlisted";

const WORD = /[\p{L}_$][\p{L}\p{N}_$]*/gu;
/** `name`, `a.b.name`, `name()`, `--some-flag`, `@scope/name`. */
const NAME = /^[-@]{0,2}[\p{L}_$][\p{L}\p{N}_$]*((\.|::|#|-|\/)[\p{L}\p{N}_$]+){0,4}(\(\))?$/u;
const CODE = /[\n;]|=>|[=!]==|\)\s*\{|&&|\|\|/;
const NAMES_ONLY = ["public API names", "nothing exact, behavior only"];

/** Decides which `public_surface` entries have earned their exemption from the leak check. */
export class NameJudge {
  private readonly goal: Goal;
  private readonly declared: Set<string>;
  private readonly evidence: { basis: Basis; words: Set<string>; text: string }[];

  constructor(index: SourceIndex, goal: Goal, references: string[]) {
    const code = index.files.filter((file) => file.category === "code");
    const docs = index.files.filter((file) => file.category === "doc").map((file) => readSourceText(index, file));
    const texts: [Basis, string[]][] = [
      ["exported", [...index.package_names, ...code.flatMap((file) => file.exports)]],
      ["documented", docs],
      ["in-reference", references],
    ];
    this.goal = goal;
    this.declared = new Set(code.flatMap((file) => file.declarations));
    this.evidence = texts.map(([basis, parts]) => {
      const text = parts.join("\n");
      return { basis, text, words: new Set(text.match(WORD)) };
    });
  }

  standingOf(name: string): Standing {
    if (this.goal.public_names.includes(name)) return "approved-by-user";
    if (!NAME.test(name)) return this.standingOfLiteral(name);
    const parts = name.match(WORD) ?? [];
    const bases = parts.map((part) => this.basisOf(part));
    if (parts.some((part, at) => !bases[at] && this.declared.has(part))) return "private";
    return (bases.every(Boolean) && bases.at(-1)) || "unlisted";
  }

  private basisOf(word: string): Basis | undefined {
    if (this.goal.public_names.includes(word)) return "approved-by-user";
    return this.evidence.find(({ words }) => words.has(word))?.basis;
  }

  private standingOfLiteral(literal: string): Standing {
    const allowed = this.goal.compatibility_policy.allowed_exactness.some((kind) => !NAMES_ONLY.includes(kind));
    if (!allowed || CODE.test(literal)) return "unlisted";
    return this.evidence.find(({ text }) => text.includes(literal))?.basis ?? "unlisted";
  }
}
