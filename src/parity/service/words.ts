import type { ServiceRules, ServiceSettings } from "../../artifacts/service.js";
import { NEUTRAL_ORIGIN } from "./client/exchange.js";

/** What is compared and what is masked, for briefs and reports. */
export function ruleLines({ headers, masks }: ServiceRules): string[] {
  const { uuids, times, id_fields, time_fields, patterns } = masks;
  const quoted = (names: string[]) => names.map((name) => JSON.stringify(name)).join(", ");
  const rules = [
    `the service's own origin reads as ${NEUTRAL_ORIGIN}`,
    uuids && "a UUID as <uuid-1>",
    times && "an ISO 8601 timestamp or an HTTP date as <time>",
    id_fields.length > 0 &&
      `the value of a JSON field ${quoted(id_fields)} as "<id-1>", or "<number-1>" if it is a number`,
    time_fields.length > 0 && `the value of a JSON field ${quoted(time_fields)} as "<time>"`,
    patterns.length > 0 && `a match of ${quoted(patterns)} as <id-1>`,
  ];
  return [
    `Of each response, these are compared: the status, the body (JSON as values, in any order of keys), and ${headers.length > 0 ? `the headers ${headers.join(", ")}` : "no header"}. A charset of UTF-8 does not count. No redirect is followed.`,
    `Masks: ${rules.filter(Boolean).join("; ")}. Within a case, equal ids have equal numbers and different ids different ones. A value that the case itself sent is not masked.`,
    "The text of HTML pages and of stack traces is never demanded of the new code, and an error's plain text only if it is a public name. An error's JSON is.",
  ];
}

/** How the original is reached, and what the user has allowed. It is for people, since it names the address. */
export function reachLine({ address, allow_writes, credentials }: ServiceSettings): string {
  if (!address) return "It is started in the sandbox, and anew for each case that writes.";
  const consent = allow_writes ? "The user allows requests that change its state" : "It is only read";
  const sent = credentials ? ` It is sent the value of ${credentials.env}.` : "";
  return `It runs at ${address}. ${consent}, and its state cannot be reset.${sent}`;
}
