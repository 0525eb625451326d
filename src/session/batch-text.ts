import { objectIn } from "../models/calls.js";
import { EXIT, UserError } from "../support/errors.js";
import type { OutsideCall } from "./batch.js";

const MAX_CALLS = 200;
const MARK = /^[^\w\s]{3,}\w*(?= )/;
const HEADING = /^([a-z_]+)(?:(:)|\s+(\S.*))?$/s;

interface Section {
  line: number;
  heading: string;
  body: string;
}

/**
 * Reads a batch, in which text needs no escaping. The first word is the mark. `MARK tool [path or JSON]` begins a call,
 * and `MARK name:` a text argument of it. Text straight after `write_file` is its content, which alone keeps its last
 * line break.
 */
export function parseBatch(text: string): OutsideCall[] {
  const calls: { name: string; args: Record<string, unknown> }[] = [];
  for (const { line, heading, body } of sectionsOf(text)) {
    const [, name, isArgument, given = ""] = HEADING.exec(heading) ?? [];
    if (!name) throw badBatch(`Line ${line} begins with the mark, but names no tool and no argument.`);
    if (isArgument) {
      const args = calls.at(-1)?.args;
      if (!args) throw badBatch(`Line ${line} gives an argument before any call.`);
      args[name] = name === "content" ? body : body.replace(/\r?\n$/, "");
      continue;
    }
    const args = given.startsWith("{") ? objectIn(given) : given ? { path: given } : {};
    if (!args) throw badBatch(`The arguments on line ${line} are not a JSON object on one line.`);
    if (name === "write_file" && !("content" in args)) calls.push({ name, args: { ...args, content: body } });
    else if (body.trim()) throw badBatch(`The text after line ${line} belongs to no argument of ${name}.`);
    else calls.push({ name, args });
  }
  if (calls.length > MAX_CALLS) throw badBatch(`A batch may hold ${MAX_CALLS} calls, and this has ${calls.length}.`);
  return calls.map(({ name, args }) => ({ name, arguments: JSON.stringify(args) }));
}

function sectionsOf(text: string): Section[] {
  const mark = MARK.exec(text.replace(/^\s*\n/, ""))?.[0];
  if (!mark) throw badBatch("The batch does not begin with a mark and a tool.");
  const sections: Section[] = [];
  for (const [at, line] of text.split(/(?<=\n)/).entries()) {
    const last = sections.at(-1);
    if (line.startsWith(`${mark} `)) sections.push({ line: at + 1, heading: line.slice(mark.length).trim(), body: "" });
    else if (last) last.body += line;
  }
  return sections;
}

function badBatch(fault: string): UserError {
  return new UserError("BAD_BATCH", `${fault} Nothing was done.`, {
    remedy:
      'Begin each call with a line such as `@@@ write_file out/a.json` or `@@@ search {"pattern": "a"}`. ' +
      "If a line of your text begins with the mark, use another throughout, such as %%%%.",
    exit: EXIT.usage,
  });
}
