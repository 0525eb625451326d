import { editList } from "./mutate-text.js";
import type { Random } from "./random.js";

/** A number, or its digits where a tagged value or an argument holds them as a string. */
type Numeral = number | string;

export function editNumber(value: Numeral, seen: Numeral[], random: Random): Numeral {
  const { sign, whole, fraction } = partsOf(value);
  const digits = partsOf(random.pick(seen) ?? value).whole.length;
  const nudge = (base: bigint) => String(base + BigInt(random.pick([-2, -1, -1, 0, 1, 1, 2]))).replace("-", "");
  const editDigits = (text: string) => editList([...text], String(random.below(10)), random).join("");
  const point = fraction ? `.${fraction}` : "";
  const text = random.pick([
    () => sign + nudge(BigInt(whole)) + point,
    () => sign + editDigits(whole) + point,
    () =>
      sign + (fraction ? `${whole}.${editDigits(fraction).slice(0, Math.max(4, fraction.length))}` : editDigits(whole)),
    () => sign + nudge(10n ** BigInt(digits - random.below(2))) + point,
    () => (sign ? "" : "-") + whole + point,
  ])();
  return sameKind(value, text) ?? value;
}

/** Numbers of the same kind with fewer digits, or with a digit turned to 0 or 1. */
export function simplerNumbers(value: Numeral): Numeral[] {
  const text = String(value);
  const positions = [...text.matchAll(/[\d-]/g)].map((match) => match.index);
  return [
    ...["0", "1", "0.5"],
    ...positions.flatMap((at) => [text.slice(0, at), text.slice(at + 1)]),
    ...["", "0", "1"].flatMap((digit) => positions.map((at) => text.slice(0, at) + digit + text.slice(at + 1))),
  ].flatMap((simpler) => sameKind(value, simpler) ?? []);
}

function partsOf(value: Numeral) {
  const [whole = "0", fraction = ""] = String(value).replace("-", "").split(".");
  return { sign: String(value).startsWith("-") ? "-" : "", whole, fraction };
}

function sameKind(value: Numeral, digits: string): Numeral | undefined {
  const text = digits.replace(/^(-?)0+(?=\d)/, "$1");
  const isFraction = String(value).includes(".");
  if (!(isFraction ? /^-?\d+\.\d+$/ : /^-?\d+$/).test(text) || /^-[0.]+$/.test(text)) return undefined;
  if (typeof value === "string") return text;
  const number = Number(text);
  return (isFraction ? /^-?\d+\.\d+$/.test(String(number)) : Number.isSafeInteger(number)) ? number : undefined;
}
