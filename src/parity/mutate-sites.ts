import type { CaseInput, ProgramInput, ScriptInput, Surroundings } from "../artifacts/cases.js";
import { argvParts, type Flag, flagsOf } from "./mutate-argv.js";
import { literalsOf, withLiteral } from "./script-text.js";
import { describeRequest } from "./service/requests.js";

export type Path = (string | number)[];
export type Entries = Record<string, unknown>;

/** A part of an input that may change. Parts with the same `place` play the same role in different inputs. */
export type Site = { path: Path; place: string } & (
  | { kind: "text"; value: string }
  | { kind: "choice"; value: string }
  | { kind: "number"; value: number | string }
  | { kind: "setting"; value: number }
  | { kind: "boolean"; value: boolean }
  | { kind: "list"; value: unknown[] }
  | { kind: "data" | "options"; value: Entries }
  | { kind: "argv"; value: string[]; flags: Flag[]; start: number }
);

/** How freely a value changes: the first argument is data, options are settings, later arguments are in between. */
type Role = "data" | "later" | "setting";

const NUMERAL = /^-?(0|[1-9]\d*)(\.\d+)?$/;
const NUMBER_TAGS = ["$integer", "$decimal", "$float"];

export function sitesOf(input: CaseInput): Site[] {
  if ("requests" in input) return [];
  if ("argv" in input) return [...programSites(input)];
  if ("script" in input) return [...scriptSites(input)];
  return input.calls.flatMap(({ call, args = [], options = {}, read }, at): Site[] => {
    if (read) return [];
    return [
      ...args.flatMap((arg, n) => [...valueSites(arg, ["calls", at, "args", n], `${call}(${n}`, n ? "later" : "data")]),
      ...entrySites(options, ["calls", at, "options"], `${call}(options`, "setting"),
    ];
  });
}

/** A copy of the input with one site changed. Undefined if the change would alter what something means. */
export function changed(input: CaseInput, site: Site, change: (value: unknown) => unknown): CaseInput | undefined {
  if ("script" in input && site.path[0] === "script") {
    return { ...input, script: withLiteral(input.script, Number(site.path[1]), (text) => String(change(text))) };
  }
  let plausible = true;
  const visit = (value: unknown, [step, ...rest]: Path): unknown => {
    if (step === undefined) {
      const next = change(value);
      plausible = fits(site, next);
      return next;
    }
    if (Array.isArray(value)) return value.with(step as number, visit(value[step as number], rest));
    // A computed key makes an own property, even of `__proto__`.
    return { ...(value as Entries), [step]: visit((value as Entries)[step], rest) };
  };
  const result = visit(input, site.path) as CaseInput;
  return plausible ? result : undefined;
}

/** Equal for inputs that differ only in the order of their fields and options, or in fields left empty. */
export function identityOf(input: CaseInput): string {
  if ("requests" in input) return input.requests.map(describeRequest).join("\n");
  const sorted = (entries: object = {}) => Object.entries(entries).sort(([a], [b]) => (a < b ? -1 : 1));
  if (!("calls" in input)) {
    const { stdin = "", files, env } = input;
    return JSON.stringify(["argv" in input ? input.argv : input.script, stdin, sorted(files), ...sorted(env)]);
  }
  return JSON.stringify(input.calls.map((it) => [it.call, it.args ?? [], sorted(it.options), it.on, it.read ?? false]));
}

function fits(site: Site, value: unknown): boolean {
  if (site.kind === "data" || site.kind === "options") return tagOf(value as Entries) === undefined;
  if (site.path[0] !== "argv" || typeof value !== "string") return true;
  return !value.startsWith("-") && !value.includes("\0");
}

function tagOf(value: Entries): string | undefined {
  const [key, ...others] = Object.keys(value);
  return key?.startsWith("$") && others.length === 0 ? key : undefined;
}

function* programSites(input: ProgramInput): Generator<Site> {
  const parts = argvParts(input);
  const start = parts[0] === "command" ? 1 : 0;
  const command = start ? input.argv[0] : "";
  yield {
    kind: "argv",
    value: input.argv,
    flags: flagsOf(input, parts),
    start,
    path: ["argv"],
    place: `${command} argv`,
  };
  for (const [at, value] of input.argv.entries()) {
    const path = ["argv", at];
    if (parts[at] === "value") yield { kind: "choice", value, path, place: `${command} ${input.argv[at - 1]}` };
    if (parts[at] !== "operand") continue;
    yield { kind: NUMERAL.test(value) ? "number" : "text", value, path, place: `${command} operand` };
  }
  yield* contentSites(input, `${command} content`);
}

function* scriptSites(input: ScriptInput): Generator<Site> {
  for (const { position, value, setting } of literalsOf(input.script)) {
    if (Object.hasOwn(input.files ?? {}, value)) continue;
    const path = ["script", position];
    yield { kind: setting ? "choice" : "text", value, path, place: `script ${setting ?? "content"}` };
  }
  yield* contentSites(input, "script content");
}

function* contentSites({ stdin, files = {} }: Surroundings, place: string): Generator<Site> {
  if (typeof stdin === "string") yield { kind: "text", value: stdin, path: ["stdin"], place };
  for (const [name, value] of Object.entries(files)) {
    if (typeof value === "string" && !name.endsWith("/")) yield { kind: "text", value, path: ["files", name], place };
  }
}

function* valueSites(value: unknown, path: Path, place: string, role: Role): Generator<Site> {
  if (typeof value === "string") yield { kind: role === "data" ? "text" : "choice", value, path, place };
  else if (typeof value === "boolean") yield { kind: "boolean", value, path, place };
  else if (typeof value === "number") {
    if (role !== "setting" && NUMERAL.test(String(value))) yield { kind: "number", value, path, place };
    else if (Number.isSafeInteger(value)) yield { kind: "setting", value, path, place };
  } else if (Array.isArray(value)) {
    yield { kind: "list", value, path, place };
    for (const [at, item] of value.entries()) {
      yield* valueSites(
        item,
        [...path, at],
        `${place}[]`,
        role === "later" && typeof item === "string" ? "data" : role,
      );
    }
  } else if (value !== null && typeof value === "object") yield* objectSites(value as Entries, path, place, role);
}

function* objectSites(value: Entries, path: Path, place: string, role: Role): Generator<Site> {
  const tag = tagOf(value);
  if (tag === undefined) return yield* entrySites(value, path, place, role);
  const inner = value[tag];
  const isNumeral = (typeof inner === "string" || typeof inner === "number") && NUMERAL.test(String(inner));
  if (isNumeral && role !== "setting" && NUMBER_TAGS.includes(tag)) {
    yield { kind: "number", value: inner, path: [...path, tag], place };
  }
}

function* entrySites(value: Entries, path: Path, place: string, role: Role): Generator<Site> {
  const isData = role === "data";
  yield { kind: isData ? "data" : "options", value, path, place };
  for (const [key, item] of Object.entries(value)) {
    yield* valueSites(item, [...path, key], isData ? `${place}{}` : `${place}.${key}`, isData ? "data" : "setting");
  }
}
