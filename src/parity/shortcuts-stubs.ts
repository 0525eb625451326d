import type { Code } from "./shortcuts-code.js";

const UNFINISHED = /not[\s_-]*(yet[\s_-]*)?implemented|unimplemented|\btodo\b|UnsupportedOperation/i;
const GIVES_UP = /^(throw|raise|panic!?|todo!|unimplemented!|return\b.*\b(Err\w*|errors\.New))(?!\w)/s;
/** An empty constructor, hook or default method is ordinary, so these marks excuse a function. */
const ABSTRACT = /@(abc\.)?abstract\w+|@(typing\.)?overload|\b(abstract|default)\s+(?!function|async)/;

interface Definition {
  name: string;
  at: number;
  /** Where the body starts and ends. */
  from: number;
  to: number;
}

/** The functions with one of these names, and whether each has nothing for a body. */
export function definitionsIn(code: Code, names: Set<string>): { name: string; at: number; isStub: boolean }[] {
  if (code.language === "data") return [];
  const { skeleton, language } = code;
  const heads = language === "python" ? /\bdef\s+(\w+)\s*(?:\[[^\]\n]*\])?\(/g : HEAD;
  return [...skeleton.matchAll(heads)].flatMap((head) => {
    const name = head[1] ?? "";
    if (!names.has(plainName(name))) return [];
    const body = (language === "python" ? indentedBody : bracedBody)(
      skeleton,
      closing(skeleton, head.index + head[0].length - 1),
    );
    if (!body) return [];
    const definition = { name, at: head.index, ...body };
    return isExcused(code, definition) ? [] : [{ name, at: head.index, isStub: isStub(code, definition) }];
  });
}

/** The last part of a dotted name, the same in every casing convention. */
export function plainName(name: string): string {
  return name
    .replace(/^.*[.:]/, "")
    .replace(/(?<=[^_])[_-]/g, "")
    .toLowerCase();
}

const HEAD =
  /(?<![\w$])([\w$]+)(?:\s*[=:]\s*(?:async\s*)?(?:function\b\s*)?|\s*)(?:<[^(){};]{0,200}>|\[[^(){};]{0,200}\])?\(/g;

function bracedBody(skeleton: string, after: number) {
  const rest = skeleton.slice(after, after + 300);
  const signature =
    /^(?:[ \t]*\([^(){}]*\)|\s*(?:->|:|throws\b)[^{};=\n]*|[ \t]*[\w*[][\w*[\]. ]*)?\s*(?:=>\s*)?\{/.exec(rest);
  return signature
    ? { from: after + signature[0].length, to: closing(skeleton, after + signature[0].length - 1) - 1 }
    : undefined;
}

function indentedBody(skeleton: string, after: number) {
  const from = skeleton.indexOf(":", after) + 1;
  const line = skeleton.lastIndexOf("\n", skeleton.lastIndexOf("def ", after)) + 1;
  const indent = skeleton.slice(line).search(/\S/);
  const length = skeleton.slice(from).search(new RegExp(`\\n[ \\t]{0,${indent}}[^\\s)]`));
  return from ? { from, to: length < 0 ? skeleton.length : from + length } : undefined;
}

function isExcused({ skeleton }: Code, { name, at, from }: Definition): boolean {
  const before = skeleton.slice(Math.max(0, at - 200), at);
  const lead = before.split("\n").slice(-2).join("\n");
  const isCall = /\b(if|while|for|match|switch|new|in|range)\b[^\n{};]*$/.test(before);
  const isConstructor = /^(constructor|__init__)$/.test(name) || skeleton.slice(0, from).includes(`class ${name}`);
  return isCall || isConstructor || ABSTRACT.test(lead);
}

function isStub({ text, skeleton }: Code, { from, to }: Definition): boolean {
  const body = skeleton
    .slice(from, to)
    .replace(/^\s*[ru]\s*\n/, "")
    .trim()
    .replace(/;$/, "");
  if (/^(pass|\.\.\.|)$/.test(body)) return true;
  const open = body.indexOf("(");
  const outside = open < 0 ? body : body.slice(0, open) + body.slice(closing(body, open));
  return !/[;\n{]/.test(outside) && GIVES_UP.test(body) && UNFINISHED.test(text.slice(from, to));
}

/** The position after the bracket that closes the one at `open`. */
function closing(skeleton: string, open: number): number {
  let depth = 0;
  for (let at = open; at < skeleton.length; at++) {
    if ("([{".includes(skeleton.charAt(at))) depth++;
    else if (")]}".includes(skeleton.charAt(at)) && --depth === 0) return at + 1;
  }
  return skeleton.length;
}
