import type { Outcome } from "../artifacts/cases.js";
import { type Gate, isBlocking } from "../wall/gate.js";
import type { Finding } from "../wall/leak/finding.js";

/** A black box's result, without the fields that show its code. The rest, such as an exit code, is still evidence. */
export function withheldFields(outcome: Outcome, gate: Gate): unknown {
  const fields = Object.entries(outcome);
  const shut = fields.filter(([, value]) => showsCode(gate, textsIn(value).join("\n"))).map(([name]) => name);
  if (shut.length === 0) return outcome;
  const open = Object.fromEntries(fields.filter(([name]) => !shut.includes(name)));
  return { ...open, withheld: `The program's own code shows in: ${shut.join(", ")}.` };
}

/** A program's help and messages repeat its source too, so a repeat alone is no sign. */
function showsCode(gate: Gate, text: string): boolean {
  const findings = gate.text(text);
  if (!blocks(findings, "exact")) return false;
  return (
    findings.some(({ kind }) => kind === "code-shape") ||
    gate.holdsFile(text, findings) ||
    (blocks(findings, "private-name") && gate.code("", text).some(({ kind }) => kind === "exact"))
  );
}

function blocks(findings: Finding[], kind: Finding["kind"]): boolean {
  return findings.some((finding) => finding.kind === kind && isBlocking(finding));
}

/** The strings in a value, keys included. */
export function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (Array.isArray(value)) return value.flatMap(textsIn);
  return Object.entries(value ?? {}).flatMap(([key, member]) => [key, ...textsIn(member)]);
}
