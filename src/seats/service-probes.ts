import { type HttpResponse, ServiceOutcome } from "../artifacts/service.js";
import { showsStack } from "../parity/service/demands.js";
import { isBlocking } from "../wall/gate.js";
import type { Finding } from "../wall/leak/finding.js";

const WITHHELD = "The body shows a stack trace, or a file of the service's own.";

/** A black box's responses, without the bodies that show a stack trace or its code. `findingsIn` is the gate's check. */
export function withheldBodies(outcome: ServiceOutcome, findingsIn: (value: unknown) => Finding[]): unknown {
  const showsCode = ({ body, json }: HttpResponse) => {
    const findings = findingsIn([body, json]);
    // Its data is there to be seen, and may share a name with its code.
    const signs = body === undefined ? ["code-shape"] : ["code-shape", "private-name"];
    return (
      findings.some((it) => isBlocking(it) && it.kind === "exact") && findings.some(({ kind }) => signs.includes(kind))
    );
  };
  return {
    responses: outcome.responses.map((response) => {
      const { status, headers } = response;
      return showsStack(response) || showsCode(response) ? { status, headers, withheld: WITHHELD } : response;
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
