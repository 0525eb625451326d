import type { CaseDraft, InputDraft } from "../../artifacts/cases.js";
import type { HttpRequest, HttpResponse, ServiceInput, ServiceSettings } from "../../artifacts/service.js";
import { requestProblem } from "./client/guard.js";
import { REFERENCE, referredBy } from "./client/references.js";
import { boundsOf } from "./running.js";

const OF_OTHER_KINDS = ["before", "call", "args", "options", "argv", "script", "stdin", "files", "env"] as const;

/** What keeps a draft that has `requests` from being one input. */
export function sequenceProblem(draft: InputDraft): string | undefined {
  const stray = OF_OTHER_KINDS.find((field) => draft[field] !== undefined);
  if (stray) return `\`${stray}\` does not go with \`requests\`.`;
  return firstProblem(draft.requests ?? [], (request, at) => {
    if (request.body !== undefined && request.json !== undefined) return "Give either `body` or `json`.";
    return referredBy(request).some((position) => position >= at)
      ? "A reference names an earlier response, counted from 0."
      : undefined;
  });
}

export function responsesProblem({ requests, responses, returns, raises, stdout }: CaseDraft): string | undefined {
  if (!requests) return "`responses` goes with `requests`.";
  if (responses?.length !== requests.length || [returns, raises, stdout].some((other) => other !== undefined))
    return "A service's case expects `responses`, one for each request.";
  return responses.some(({ status }) => status === undefined) ? "Each response has its `status`." : undefined;
}

/** Why this service may not be sent the input. What a reference fills in is checked when it is sent. */
export function refusalOf({ requests }: ServiceInput, settings: ServiceSettings): string | undefined {
  const bounds = boundsOf(settings);
  return firstProblem(requests, (request) =>
    requestProblem({ ...request, path: request.path.replace(/^\{\{.*?\}\}/, `${bounds?.prefix ?? ""}/0`) }, bounds),
  );
}

/** The methods, paths, parameters, headers and fields that an input spells. */
export function namesInRequests({ requests }: ServiceInput): string[] {
  return requests.flatMap(({ method = "GET", path, headers = {}, json }) => {
    const { route, query } = partsOf(path);
    const keys = query.map(([key]) => key);
    const suffixes = keys.flatMap((key) => key.match(/_[a-z]+$/) ?? []);
    return [
      method,
      route,
      ...route.split("/"),
      ...keys,
      ...suffixes,
      ...Object.keys(headers),
      ...Object.keys(json ?? {}),
    ];
  });
}

/** Whether a request goes to a route such as `GET /items/:id` or `/items/{id}`. */
export function takesRoute({ requests }: ServiceInput, name: string): boolean {
  const [, wanted, pattern] = /^(?:([A-Z]+) +)?(\/[^\s?]*)$/.exec(name) ?? [];
  const steps = pattern?.split("/") ?? [];
  return requests.some(({ method = "GET", path }) => {
    const own = partsOf(path).route.split("/");
    const fits = own.length === steps.length && steps.every((step, at) => step === own[at] || /^[:{<*]/.test(step));
    return fits && (wanted ?? method) === method;
  });
}

/** As they are written, with nothing decoded. */
export function partsOf(path: string): { route: string; query: [string, string | undefined][] } {
  const [route = "", search = ""] = path.split(/\?(.*)/s);
  const pairs = search.split("&").filter(Boolean);
  return { route, query: pairs.map((pair) => pair.split(/=(.*)/s)).map(([key = "", value]) => [key, value]) };
}

export function pathOf({ route, query }: ReturnType<typeof partsOf>): string {
  const pairs = query.map(([key, value]) => (value === undefined ? key : `${key}=${value}`));
  return pairs.length > 0 ? `${route}?${pairs.join("&")}` : route;
}

/** Undefined where a later request needs its response, or it is the only one. */
export function withoutRequest({ requests }: ServiceInput, at: number): ServiceInput | undefined {
  if (requests.length === 1 || requests.flatMap(referredBy).includes(at)) return undefined;
  const renumber = (whole: string, position: string, steps: string) =>
    Number(position) > at ? `{{${Number(position) - 1}${steps}}}` : whole;
  return { requests: JSON.parse(JSON.stringify(requests.toSpliced(at, 1)).replace(REFERENCE, renumber)) };
}

export function describeRequest({ method = "GET", path, headers, body, json }: HttpRequest): string {
  return `${method} ${path}${shown({ headers, body, json })}`;
}

export function describeResponse({ status, headers = {}, body, json }: HttpResponse): string {
  return `${status}${shown({ headers: Object.keys(headers).length > 0 ? headers : undefined, body, json })}`;
}

function shown(parts: Record<string, unknown>): string {
  return Object.entries(parts)
    .map(([name, value]) => (value === undefined ? "" : ` ${name} ${JSON.stringify(value)}`))
    .join("");
}

function firstProblem(requests: HttpRequest[], problemOf: (request: HttpRequest, at: number) => string | undefined) {
  return requests.map((request, at) => problemOf(request, at)?.replace(/^/, `Request ${at}: `)).find(Boolean);
}
