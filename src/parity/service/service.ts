import type { Outcome } from "../../artifacts/cases.js";
import type { ServiceInput, ServiceRules, ServiceSettings } from "../../artifacts/service.js";
import type { Service, Subject } from "../subject.js";
import { masked } from "./masks.js";
import { askerOf, boundsOf } from "./running.js";
import { askStarted } from "./started.js";

export function serviceOf(settings: ServiceSettings, signal?: AbortSignal): Service {
  const { headers, masks, address } = settings;
  return { headers, masks, ask: address ? askerOf(address, settings, signal) : undefined };
}

/** The new code is always started, and its builders may see what it prints. */
export function rebuiltService({ headers, masks }: ServiceRules): Service {
  return { headers, masks, showsLog: true };
}

/** One outcome for each input, in order, or none where the subject is no service. */
export async function runServiceCases(subject: Subject, inputs: ServiceInput[]): Promise<Outcome[]> {
  const { service, command } = subject;
  if (!service || inputs.length === 0) return [];
  const results = (await service.ask?.(inputs)) ?? (command ? await askStarted(subject, command, inputs) : []);
  return results.map((result, at) => ("no_answer" in result ? result : masked(result.responses, inputs[at], service)));
}

/** Why the service does not answer at all, if it does not. The reason may name its files. */
export async function serviceObstacle(subject: Subject, settings: ServiceSettings): Promise<string | undefined> {
  const service = subject.service && { ...subject.service, showsLog: true };
  const [outcome] = await runServiceCases({ ...subject, service }, [
    { requests: [{ method: "HEAD", path: `${boundsOf(settings)?.prefix ?? ""}/` }] },
  ]);
  if (!outcome) return "The service has neither a command nor an address.";
  return "no_answer" in outcome ? `The service does not answer: ${outcome.no_answer}` : undefined;
}
