import type { CaseInput, Outcome } from "../artifacts/cases.js";
import { driverOutcome, throughDriver } from "./drivers.js";
import { runLibraryCases } from "./library.js";
import { runProgramCases } from "./program.js";
import { runScriptCases } from "./script.js";
import { runServiceCases } from "./service/service.js";
import type { Subject } from "./subject.js";

export const UNANSWERED: Outcome = { no_answer: "It was not run." };

/** One outcome for each input, in order. An input of a kind that the subject does not take has no answer. */
export async function runCases(subject: Subject, inputs: CaseInput[]): Promise<Outcome[]> {
  const asRun = inputs.map((input) => throughDriver(subject.drivers, input));
  const outcomes = await runByKind(subject, asRun);
  return outcomes.map((outcome, at) => (asRun[at] === inputs[at] ? outcome : driverOutcome(outcome)));
}

async function runByKind(subject: Subject, inputs: CaseInput[]): Promise<Outcome[]> {
  if (subject.service) {
    const served = (
      await runServiceCases(
        subject,
        inputs.filter((input) => "requests" in input),
      )
    ).values();
    return inputs.map((input) => ("requests" in input && served.next().value) || UNANSWERED);
  }
  const { library, command } = subject;
  const calls = inputs.filter((input) => "calls" in input);
  const runs = inputs.filter((input) => "argv" in input);
  const scripts = inputs.filter((input) => "script" in input);
  const returned = library && calls.length > 0 ? await runLibraryCases(subject, library, calls) : [];
  const printed = command && runs.length > 0 ? await runProgramCases(subject, command, runs) : [];
  const scripted = library && scripts.length > 0 ? await runScriptCases(subject, library, scripts) : [];
  const [fromCalls, fromRuns, fromScripts] = [returned.values(), printed.values(), scripted.values()];
  return inputs.map(
    (input) => ("calls" in input ? fromCalls : "argv" in input ? fromRuns : fromScripts).next().value ?? UNANSWERED,
  );
}
