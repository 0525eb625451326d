import type { Outcome } from "../artifacts/cases.js";
import { ServiceOutcome } from "../artifacts/service.js";
import { showsStack } from "../parity/service/demands.js";

/** A black box's responses, without the bodies that show a stack trace or its code. */
export function withheldBodies(outcome: Outcome, showsCode: (value: unknown) => boolean): unknown {
  if (!("responses" in outcome)) return outcome;
  return {
    responses: outcome.responses.map((response) => {
      const { status, headers, body, json } = response;
      const isShut = showsStack(response) || showsCode([body, json]);
      return isShut
        ? { status, headers, withheld: "The body shows a stack trace or the service's own code." }
        : response;
    }),
  };
}

/** What a probe's responses show, by which names are earned. The plain text of an error counts only whole. */
export function observedIn(responses: unknown): { given: unknown[]; errors: string[] } {
  const shown = (Array.isArray(responses) ? responses : []).map(({ withheld: _, ...response }) => response);
  const parsed = ServiceOutcome.safeParse({ responses: shown }).data?.responses.filter((it) => !showsStack(it)) ?? [];
  return {
    given: parsed.map(({ status = 0, headers, body, json }) => [headers, json, status < 400 ? body : undefined]),
    errors: parsed.flatMap(({ status = 0, body }) => (status >= 400 && body) || []),
  };
}
