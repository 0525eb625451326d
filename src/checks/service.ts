import type { CaseDraft, CaseInput, Outcome } from "../artifacts/cases.js";
import type { ServiceSettings } from "../artifacts/service.js";
import type { Snapshot } from "../engine/snapshot.js";
import { changesState } from "../parity/service/client/guard.js";
import { responseDifferences } from "../parity/service/differences.js";
import { refusalOf } from "../parity/service/requests.js";
import { boundsOf } from "../parity/service/running.js";
import { ruleLines } from "../parity/service/words.js";

const REQUESTS =
  'Each input is a sequence of HTTP requests: {"requests": [{"method": "POST", "path": "/items?draft=1", "json": {"a": 1}}, ' +
  '{"path": "/items/{{0.json.id}}"}]}. A request may have `headers`, and `body` (text) in place of `json`; its method is GET ' +
  "if left out. {{0.json.id}} or {{0.headers.location}} stands for a value of an earlier response, counted from 0. " +
  "A path starts with one slash. Host, Content-Length and the headers of proxies, such as X-Forwarded-Proto, cannot be set.";
const RESPONSES =
  'A case adds "responses", one for each request: [{"status": 201, "headers": {"content-type": "application/json"}, "json": {"a": 1}}, ' +
  '{"status": 404}]. Leave out the headers or the body where the spec does not promise them, and only there. A body that is not JSON is `body`. ' +
  'In `json`, {"$any": true} is any value, and "$any": true beside other keys allows more keys. Write masked values as their placeholders.';
const ADVICE =
  "Routes such as `GET /items/:id`, parameters and top-level fields of a request count as tested by themselves. Name any other in `covers`. " +
  "Check a write by a later read in the same case. Cases that write are slow, so let most only read.";
const FRESH = "Each input finds the service freshly started, with its first data: nothing carries over from another.";
const NO_RESET =
  "Its state cannot be reset, and what you change stays changed for its real users. A case is run several times and must give the same " +
  "each time, also on new code that has just started: so let it create what it changes, and delete that again.";
const ENTRY =
  "The new code is an HTTP service. The skeleton's entry.command starts it, in a fresh, writable copy of code/, anew for each case that writes, so it should start quickly. " +
  "It must stay in the foreground and listen on 127.0.0.1, at the port in the variable PORT, which also replaces {port} in the command. " +
  "It gets no file of the original's: the data that it starts with must be in code/. Your own tests may use loopback too.";

/** For every role that writes requests. */
export function requestLines(service: ServiceSettings): string[] {
  const bounds = boundsOf(service);
  if (!bounds) return [REQUESTS, FRESH];
  return [
    REQUESTS,
    `The service is live. Each path starts with ${bounds.prefix}/.`,
    bounds.allowsWrites ? NO_RESET : "Only GET, HEAD and OPTIONS are allowed. Avoid data that changes by itself.",
  ];
}

/** For the case writer. */
export function caseLines(service: ServiceSettings): string[] {
  return ["It is an HTTP service.", ...requestLines(service), RESPONSES, ...ruleLines(service), ADVICE];
}

/** For the clean roles. */
export function entryLines({ config }: Snapshot): string[] {
  return config.original.service ? [ENTRY, ...ruleLines(config.original.service)] : [];
}

/** Why the input does not suit this original, where either is a service's. */
export function serviceProblem({ config }: Snapshot, input: CaseInput): string | undefined {
  const { service } = config.original;
  if (!("requests" in input)) return service && "The original is an HTTP service. Use `requests`.";
  return service ? refusalOf(input, service) : "The original is no HTTP service, and takes no `requests`.";
}

export function headerProblem({ config }: Snapshot, { responses = [] }: CaseDraft): string | undefined {
  const compared = config.original.service?.headers.map((name) => name.toLowerCase()) ?? [];
  const names = responses.flatMap(({ headers = {} }) => Object.keys(headers));
  const other = names.find((name) => !compared.includes(name.toLowerCase()));
  return other && `The header ${other} is not compared. Leave it out.`;
}

/** A variant of a write could change or delete what a live service's users need. */
export function mayVary({ config }: Snapshot, input: CaseInput): boolean {
  return !(config.original.service?.address && "requests" in input && changesState(input));
}

/** Which responses of a written case are wrong, and never how. Empty for any other case. */
export function disagreement(written: Outcome, outcome: Outcome | "unstable"): string {
  if (outcome === "unstable" || !("responses" in written && "responses" in outcome)) return "";
  const places = [...responseDifferences(written, outcome)].map((line) => line.slice(0, line.indexOf(":")));
  return `See ${[...new Set(places)].join(" and ")}, counted from 0. `;
}
