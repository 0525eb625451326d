import type { Outcome } from "../../artifacts/cases.js";
import type { HttpResponse, ServiceOutcome } from "../../artifacts/service.js";

/** A frame as Node, Python, the JVM, Go, Rust, Ruby, PHP or .NET prints it. */
const STACK_FRAME =
  /\bat \S[^\n]{0,300}?\.(?:[cm]?[jt]s|java|kt|rs|cs):(?:line )?\d+|Traceback \(most recent|File \S{1,300}\.py\S{0,6}, line \d+|\.(?:go|rb):\d+[ :]|\.php(?:\(\d+\)| on line)/;
const PAGE = /^\s*<(!doctype html|html)/i;

export function showsStack({ body, json }: HttpResponse): boolean {
  return STACK_FRAME.test(body ?? JSON.stringify(json) ?? "");
}

/** Without the bodies that are a runtime's or a designer's own words: pages, stack traces, and errors' plain text. */
export function demandedResponses({ responses }: ServiceOutcome, isPublic: (text: string) => boolean): ServiceOutcome {
  return {
    responses: responses.map((response) => {
      const { status = 200, headers, body } = response;
      const isWording = body !== undefined && (PAGE.test(body) || (status >= 400 && !isPublic(body.trim())));
      if (!isWording && !showsStack(response)) return response;
      const kept = Object.entries(headers ?? {}).filter(([name]) => status < 400 || !/^content-type$/i.test(name));
      return { status: response.status, ...(kept.length > 0 && { headers: Object.fromEntries(kept) }) };
    }),
  };
}

/** Whether the service failed by its own fault. */
export function breaksDown(outcome: Outcome): boolean {
  return "responses" in outcome && outcome.responses.some(({ status = 0 }) => status >= 500);
}
