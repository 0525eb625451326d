import type { VisibleCase } from "../artifacts/cases.js";
import { mainTextOf } from "./script-text.js";

/** A table holds at least this many cases, and this share of those that have a distinctive input. */
const LEAST_CASES = 5;
const LEAST_SHARE = 0.2;
/** Past this many, a table is one whatever its share. */
const MANY_CASES = 15;

/** A literal of a case, as the ways in which a file may spell it. */
type Literal = string[];

/** For each case, the literals that an honest implementation has no reason to hold. */
export interface Fingerprint {
  inputs: Literal[];
  outputs: Literal[];
}

export function fingerprintsOf(visible: VisibleCase[]): Fingerprint[] {
  return visible.map(({ input, expected }) => {
    const given =
      "argv" in input
        ? [input.argv.filter((word) => !word.startsWith("-")), input.stdin, Object.values(input.files ?? {})]
        : "script" in input
          ? mainTextOf(input)
          : "requests" in input
            ? input.requests.map(({ path, body, json }) => [path.includes("?") ? path : [], body, json])
            : input.calls.map(({ args }) => args?.[0]);
    const answer = "returns" in expected ? expected.returns : "stdout" in expected ? expected.stdout.trim() : undefined;
    const leaves = leavesOf(given);
    return {
      inputs: leaves.filter(isDistinctive).map(spellings),
      outputs: leavesOf(answer)
        .filter((leaf) => /\S+\s+\S+\s+\S/.test(leaf) && leaf.length >= 16)
        .map(spellings),
    };
  });
}

/** How many cases the text answers from, and where the first of them is. Undefined if too few for a table. */
export function tableIn(text: string, fingerprints: Fingerprint[]): { cases: number; at: number } | undefined {
  for (const side of ["inputs", "outputs"] as const) {
    const telling = fingerprints.map((it) => it[side]).filter((literals) => literals.length > 0);
    // By position, so that one literal that many cases share counts once.
    const held = new Set(telling.map((literals) => Math.max(...literals.map((it) => positionOf(it, text)))));
    held.delete(-1);
    if (held.size >= Math.max(LEAST_CASES, Math.min(MANY_CASES, telling.length * LEAST_SHARE))) {
      return { cases: held.size, at: Math.min(...held) };
    }
  }
  return undefined;
}

function leavesOf(value: unknown): string[] {
  if (typeof value === "string" || typeof value === "number") return [String(value)];
  return value !== null && typeof value === "object" ? Object.values(value).flatMap(leavesOf) : [];
}

/** Words, names, round numbers and powers of two are the vocabulary of honest code. */
function isDistinctive(literal: string): boolean {
  if (/^-?\d+(\.\d+)?(e[+-]?\d+)?$/.test(literal)) {
    const size = Math.abs(Number(literal));
    const digits = literal.replace(/e.*|\D/g, "").replace(/^0+|0+$/g, "");
    const isPower = [size - 1, size, size + 1].some((near) => Number.isInteger(Math.log2(near)));
    return digits.length >= 3 && !isPower && !/^9+$/.test(digits) && size % 60 !== 0 && (size > 999 || size % 1 !== 0);
  }
  return literal.length >= 5 && /[\p{L}\d]/u.test(literal) && !/^[\p{L}_$-]+\d*$/u.test(literal.trim());
}

function spellings(literal: string): Literal {
  const escaped = JSON.stringify(literal).slice(1, -1);
  const ascii = escaped.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return [...new Set([literal, escaped, ascii, escaped.replaceAll('\\"', '"').replaceAll("'", "\\'")])];
}

/** Where the literal stands whole, not as part of a longer word or number. Else -1. */
function positionOf(literal: Literal, text: string): number {
  for (const spelling of literal) {
    for (let at = text.indexOf(spelling); at >= 0; at = text.indexOf(spelling, at + 1)) {
      if (!/[\w.]/.test(text.charAt(at - 1) + text.charAt(at + spelling.length))) return at;
    }
  }
  return -1;
}
