import type { CaseInput } from "../artifacts/cases.js";
import { shellLine } from "../support/text.js";
import { caseText } from "./cases.js";
import type { ParityRequest } from "./report.js";

/** A terminal drops what is pasted beyond 4,096 bytes. */
const MOST_CHARACTERS = 4000;

/** A shell line that compares the same two trees on `inputs`. Where they are too long, it names their files instead. */
export function lineFor(request: ParityRequest, inputs: CaseInput[] = []): string {
  const line = lineWith(
    request,
    inputs.flatMap((input) => ["--case", caseText(input)]),
  );
  if (line.length <= MOST_CHARACTERS) return line;
  const { casesFile, cases = [], corpus } = request;
  return lineWith(request, [
    ...(casesFile ? ["--cases", casesFile] : []),
    ...cases.flatMap((text) => ["--case", text]),
    ...(corpus ? ["--corpus", corpus] : []),
  ]);
}

export function lineWith(request: ParityRequest, words: string[]): string {
  const { source, code, service, sameAbi, messages, unsafeNoSandbox, consent, fetchCommand, buildCommand } = request;
  const flags = [
    ...(source ? ["--source", source] : []),
    ...(code ? ["--code", code] : []),
    ...(service?.flags ?? []),
    ...(consent?.isGiven ? ["--fetch"] : []),
    ...(fetchCommand ? ["--fetch-command", fetchCommand] : []),
    ...(buildCommand ? ["--build-command", buildCommand] : []),
    ...(sameAbi ? ["--same-abi"] : []),
    ...(messages ? ["--messages"] : []),
    ...(unsafeNoSandbox ? ["--unsafe-no-sandbox"] : []),
  ];
  return shellLine(["cleanroom", "parity", ...flags, ...words]);
}
