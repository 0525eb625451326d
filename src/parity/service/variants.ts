import type { HttpRequest, ServiceInput } from "../../artifacts/service.js";
import { editText } from "../mutate-text.js";
import type { Random } from "../random.js";
import { mapLeaves } from "./client/references.js";
import { partsOf, pathOf, withoutRequest } from "./requests.js";

type Edit = (request: HttpRequest, kin: HttpRequest[], random: Random) => HttpRequest;

/** One edit of a path, a query or a body, with material from `donors`. Methods and references stay. */
export function editRequests(input: ServiceInput, donors: HttpRequest[], random: Random): ServiceInput {
  const at = random.below(input.requests.length);
  const request = input.requests[at];
  if (!request) return input;
  const familyOf = ({ method = "GET", path }: HttpRequest) => {
    const steps = partsOf(path).route.split("/");
    return `${method} ${steps[1]} ${steps.length}`;
  };
  const kin = donors.filter((other) => familyOf(other) === familyOf(request));
  const edits: Edit[] = [
    editRoute,
    editQuery,
    editQuery,
    ...(request.json === undefined ? [] : [editJson, editJson, editJson]),
  ];
  if (request.body) edits.push(editBody, editBody);
  return { requests: input.requests.with(at, random.pick(edits)?.(request, kin, random) ?? request) };
}

/** The input without one request, parameter, field or header, the largest cuts first. */
export function smallerRequests(input: ServiceInput): ServiceInput[] {
  const { requests } = input;
  const lessOf = (request: HttpRequest): HttpRequest[] => {
    const { route, query } = partsOf(request.path);
    const fields = fieldsOf(request.json);
    return [
      ...query.map((_, at) => ({ ...request, path: pathOf({ route, query: query.toSpliced(at, 1) }) })),
      ...fields.map((_, at) => ({ ...request, json: Object.fromEntries(fields.toSpliced(at, 1)) })),
      ...(request.headers ? [{ ...request, headers: undefined }] : []),
    ];
  };
  return [
    ...requests.flatMap((_, at) => withoutRequest(input, at) ?? []).reverse(),
    ...requests.flatMap((request, at) => lessOf(request).map((less) => ({ requests: requests.with(at, less) }))),
  ];
}

const editRoute: Edit = (request, kin, random) => {
  const { route, query } = partsOf(request.path);
  const steps = route.split("/");
  const at = 2 + random.below(steps.length - 2);
  const step = steps[at];
  if (!step || step.includes("{{")) return request;
  const seen = kin.flatMap(({ path }) => partsOf(path).route.split("/")[at] || []);
  const next = /^\d+$/.test(step) ? editWord(step, seen, random) : (random.pick(seen.filter(isLiteral)) ?? step);
  return { ...request, path: pathOf({ route: steps.with(at, next).join("/"), query }) };
};

const editQuery: Edit = (request, kin, random) => {
  const { route, query } = partsOf(request.path);
  const lendable = kin.flatMap(({ path }) => partsOf(path).query).filter((pair) => isLiteral(pair.join()));
  const at = random.below(query.length);
  const [key, value] = query[at] ?? [];
  const lent = random.pick(lendable.filter(([name]) => query.every(([own]) => own !== name)));
  const way = random.below(5);
  let edited = lent ? [...query, lent] : query;
  if (key !== undefined && way === 0) edited = query.toSpliced(at, 1);
  if (key !== undefined && value !== undefined && way > 1) {
    const seen = lendable.flatMap(([name, other]) => (name === key && other) || []);
    edited = query.with(at, [key, editWord(value, seen, random)]);
  }
  return { ...request, path: pathOf({ route, query: edited }) };
};

const editJson: Edit = (request, kin, random) => {
  const fields = fieldsOf(request.json);
  const lendable = kin.flatMap(({ json }) => fieldsOf(json)).filter((field) => isLiteral(JSON.stringify(field)));
  const [way, lent] = [random.below(4), random.pick(lendable)];
  if (fields.length > 0 && way === 0)
    return { ...request, json: Object.fromEntries(fields.toSpliced(random.below(fields.length), 1)) };
  if (fields.length > 0 && way === 1 && lent) return { ...request, json: Object.fromEntries([...fields, lent]) };
  let leaves = 0;
  mapLeaves(request.json, () => leaves++);
  let left = random.below(leaves);
  const json = mapLeaves(request.json, (leaf, field) => {
    if (left-- !== 0) return leaf;
    const seen = lendable.flatMap(([name, other]) => (name === field && typeof other === "string" ? other : []));
    if (typeof leaf === "string") return editWord(leaf, seen, random);
    if (typeof leaf === "number") return nudged(leaf, random);
    return typeof leaf === "boolean" ? !leaf : leaf;
  });
  return { ...request, json };
};

const editBody: Edit = (request, kin, random) => {
  const seen = kin.flatMap(({ body }) => body ?? []);
  return { ...request, body: editWord(request.body ?? "", seen, random) };
};

function editWord(word: string, seen: string[], random: Random): string {
  if (!isLiteral(word)) return word;
  const others = seen.filter((other) => other !== word && isLiteral(other));
  if (others.length > 0 && random.below(2)) return random.pick(others) ?? word;
  return /^\d{1,15}$/.test(word) ? `${nudged(Number(word), random)}` : editText(word, others, random);
}

function nudged(number: number, random: Random): number {
  const next = random.pick([number + 1, number - 1, number + 2, number * 2, random.below(10)]);
  return number >= 0 ? Math.max(0, next) : next;
}

function isLiteral(text: string): boolean {
  return !text.includes("{{");
}

function fieldsOf(json: unknown): [string, unknown][] {
  return typeof json === "object" && json !== null && !Array.isArray(json) ? Object.entries(json) : [];
}
