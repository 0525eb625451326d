import { seenIn } from "../languages/c/surface.js";

/** The library's own part of its preprocessed headers. */
export interface HeaderText {
  /** Of the system's headers, as written. */
  includes: string[];
  /** By name, with any parameters and without the body. */
  macros: Map<string, string>;
  /** The macros for a calling convention that stand for nothing here. Users put them on their callbacks. */
  conventions: string[];
  /** One line for each declaration, without any body or initializer. */
  pieces: string[];
}

const STRING = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`;
const MARK = new RegExp(`${STRING}|^#pragma.*|[(){};=]`, "gm");
const ATTRIBUTE = /\b__attribute(?:__)?\s*\(/;
const CONVENTION = /^#define \w+_(CDECL|STDCALL|CALL|CALLBACK)(?= *$)/gm;
const OF_THE_ABI = /\b_{0,2}(packed|aligned|mode|vector_size|transparent_union|ms_abi|sysv_abi)_{0,2}\b/;

/** `preprocessed` is from `-E -dD -dI`. The library's own files lie in `home`. */
export function headerTextOf(preprocessed: string, home: string): HeaderText {
  const [includes, macros, code, own] = [new Set<string>(), new Map<string, string>(), [] as string[], [] as string[]];
  let isOwn = false;
  for (const line of preprocessed.split("\n")) {
    const file = /^# \d+ "(.*)"/.exec(line)?.[1];
    const [, verb, name = "", parameters = ""] = /^#(define|undef) (\w+)(\(.*?\))?/.exec(line) ?? [];
    if (file !== undefined) {
      isOwn = file.startsWith(`${home}/`);
      if (isOwn) own.push(file);
    } else if (!isOwn) continue;
    else if (verb === "define") macros.set(name, name + parameters.replaceAll(",", ", "));
    else if (verb) macros.delete(name);
    else if (line.startsWith("#include ")) includes.add(/["<]([^">]+)/.exec(line)?.[1] ?? "");
    else if (!line.startsWith("#") || /^#pragma pack\b/.test(line)) code.push(line);
  }
  const foreign = [...includes].filter((path) => !own.some((file) => file.endsWith(`/${path}`)));
  const conventions = (preprocessed.match(CONVENTION) ?? []).filter((line) =>
    macros.has(line.slice("#define ".length)),
  );
  return {
    includes: foreign.map((path) => `#include <${path}>`),
    macros,
    conventions,
    pieces: piecesOf(code.join("\n")),
  };
}

/** For each piece, the names that it declares at the top level. */
export async function namesOf(pieces: string[]): Promise<string[][]> {
  const marked = pieces.map((piece, at) => `# 1 "${at}"\n${piece.startsWith("#") ? "" : withoutAttributes(piece)}`);
  const names = pieces.map((): string[] => []);
  for (const { name, file } of await seenIn(marked.join("\n"), { language: "C" }))
    if (!name.includes(".")) names[Number(file)]?.push(name);
  return names;
}

function piecesOf(code: string): string[] {
  const pieces: string[] = [];
  let [start, depth] = [0, 0];
  /** Where the piece's body or initializer starts. */
  let cut: { at: number; endsAt: string } | undefined;
  for (const { 0: mark, index } of code.matchAll(MARK)) {
    if (depth === 0 && !cut) {
      const isBody = mark === "{" && /\)\s*$/.test(withoutAttributes(code.slice(start, index)));
      if (isBody || mark === "=") cut = { at: index, endsAt: isBody ? "}" : ";" };
    }
    depth += Number(mark === "(" || mark === "{") - Number(mark === ")" || mark === "}");
    const isPragma = mark.startsWith("#");
    if (depth > 0 || !(isPragma || mark === (cut?.endsAt ?? ";"))) continue;
    pieces.push(isPragma ? mark : `${tidied(code.slice(start, cut?.at ?? index))};`);
    [start, cut] = [index + mark.length, undefined];
  }
  return pieces.filter((piece) => piece !== ";");
}

function tidied(piece: string): string {
  return withoutAttributes(piece, OF_THE_ABI).replace(/\s+/g, " ").replaceAll("( ", "(").trim();
}

function withoutAttributes(text: string, kept?: RegExp): string {
  const found = ATTRIBUTE.exec(text);
  if (!found) return text;
  let [depth, end] = [0, text.length];
  for (const { 0: mark, index } of text.slice(found.index).matchAll(MARK)) {
    depth += Number(mark === "(") - Number(mark === ")");
    if (depth > 0) continue;
    end = found.index + index + 1;
    break;
  }
  const attribute = text.slice(found.index, end);
  const stays = kept?.test(attribute) && !attribute.includes('"');
  return text.slice(0, stays ? end : found.index) + withoutAttributes(text.slice(end), kept);
}
