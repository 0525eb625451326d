import type { Goal } from "../artifacts/goal.js";
import type { PublicNames } from "../artifacts/ledgers.js";
import type { Observations } from "../artifacts/parity.js";
import type { SourceIndex } from "../artifacts/source-index.js";
import { readSourceText } from "../source/files.js";
import { keyOf } from "./leak/phrases.js";
import { publicMembers } from "./python-members.js";

type Basis = PublicNames["names"][number]["basis"];

/** `unlisted`: not earned, but not a name of the original's either, so the leak check treats it like any text. */
export type Standing = Basis | "private" | "unlisted";

const MAX_LENGTH = 200;
/** `name`, `some-flag`, `scope/name`. */
const TERM = /[\p{L}\p{N}_$]+(?:[-/][\p{L}\p{N}_$]+)*/gu;
/** `name`, `a.b.name`, `name()`, `--some-flag`, `@scope/name`. */
const NAME = /^[-@]{0,2}[\p{L}_$][\p{L}\p{N}_$]*((\.|::|#|-|\/)[\p{L}\p{N}_$]+){0,4}(\(\))?$/u;
const CODE = /[\r\n;]|=>|[=!]==|\)\s*\{|&&|\|\|/;
const NAMES_ONLY = ["public API names", "nothing exact, behavior only"];
/** Written for those who work on the original, and so free to name what is private. */
const INSIDERS_DOC =
  /(^|\/)(agents|architecture|claude|contributing|develop(ers?|ing|ment)|hacking|internals?|todo)(\.\w+$|\/|$)/i;

/** An installed or packed Python distribution keeps its README in one of these. */
const PACKAGE_DESCRIPTION = /(^|\/)(PKG-INFO|[^/]+\.dist-info\/METADATA)$/;

export function isUserDoc({ category, path }: { category: string; path: string }): boolean {
  return PACKAGE_DESCRIPTION.test(path) || (category === "doc" && !INSIDERS_DOC.test(path));
}

/** Decides which `public_surface` entries have earned their exemption from the leak check. */
export class NameJudge {
  private readonly goal: Goal;
  private readonly declared: Set<string>;
  private readonly privateKeys: Set<string>;
  private readonly evidence: { basis: Basis; terms: Set<string>; text: string }[];

  /** `loaded` are the names that the original showed when it was loaded. */
  constructor(index: SourceIndex, goal: Goal, references: string[], loaded: string[] = []) {
    const code = index.files.filter((file) => file.category === "code");
    const docs = index.files.filter(isUserDoc).map((file) => readSourceText(index, file));
    const texts: [Basis, string[]][] = [
      ["exported", [...index.package_names, ...loaded, ...code.flatMap((file) => file.exports)]],
      ["documented", docs],
      ["in-reference", references],
    ];
    this.goal = goal;
    this.declared = new Set(code.flatMap((file) => file.declarations));
    this.evidence = texts.map(([basis, parts]) => {
      const text = parts.join("\n");
      const terms = (text.match(TERM) ?? []).flatMap((term) => [term, ...term.split("/"), ...term.split(/[-/]/)]);
      return { basis, text, terms: new Set(terms) };
    });
    const python = code.filter(({ language }) => language === "python").map((file) => readSourceText(index, file));
    const terms = publicMembers(python, (name) => this.basisOf(name) !== undefined);
    this.evidence.push({ basis: "exported", text: "", terms });
    this.privateKeys = new Set([...this.declared].filter((name) => !this.basisOf(name)).map(keyOf));
  }

  /** `probes` are what the original was seen to give. */
  standingOf(name: string, probes: Observations["probes"] = []): Standing {
    const standing = this.standingInFiles(name);
    const unearned = standing === "private" || standing === "unlisted";
    return unearned && this.wasObserved(name, probes) ? "observed" : standing;
  }

  /** What the original only echoes proves nothing. An error counts whole, since its text may name what is private. */
  private wasObserved(name: string, probes: Observations["probes"]): boolean {
    const isName = NAME.test(name);
    if (name.length > MAX_LENGTH || !(isName || this.mayBeExact(name))) return false;
    return probes.some(({ asked, answered, errors }) => {
      const given = isName ? new Set(answered.match(TERM)).has(name.replace(/^[-@]+/, "")) : answered.includes(name);
      return (given || errors.includes(name)) && !keyOf(asked).includes(keyOf(name));
    });
  }

  private mayBeExact(literal: string): boolean {
    const allowed = this.goal.compatibility_policy.allowed_exactness.some((kind) => !NAMES_ONLY.includes(kind));
    return allowed && !CODE.test(literal) && !this.spellsPrivateName(literal);
  }

  private standingInFiles(name: string): Standing {
    if (name.length > MAX_LENGTH) return "unlisted";
    if (this.goal.public_names.includes(name)) return "approved-by-user";
    if (!NAME.test(name)) return this.standingOfLiteral(name);
    const parts = name.match(TERM) ?? [];
    const bases = parts.map((part) => this.basisOf(part));
    if (parts.some((part, at) => !bases[at] && this.declared.has(part))) return "private";
    if (parts.length > 1 && this.spellsPrivateName(name)) return this.basisOfText(name) ?? "unlisted";
    return (bases.every(Boolean) && bases.at(-1)) || "unlisted";
  }

  private standingOfLiteral(literal: string): Standing {
    return (this.mayBeExact(literal) && this.basisOfText(literal)) || "unlisted";
  }

  /** An exemption holds in any casing, so one for `read.header` or "read header" would free `readHeader` too. */
  private spellsPrivateName(text: string): boolean {
    return this.privateKeys.has(keyOf(text));
  }

  private basisOf(term: string): Basis | undefined {
    if (this.goal.public_names.includes(term)) return "approved-by-user";
    return this.evidence.find(({ terms }) => terms.has(term))?.basis;
  }

  private basisOfText(whole: string): Basis | undefined {
    return this.evidence.find(({ text }) => text.includes(whole))?.basis;
  }
}
