import { z } from "zod";
import { MAX_ARTIFACT_BYTES } from "../artifacts/problems.js";
import { type DecodedText, decodeText, encodeText } from "../support/encoding.js";
import type { Mounts } from "../wall/mounts.js";
import { defineTool, failed, ok, type Tool, type ToolResult } from "./tool.js";

const Path = z.string();
const NEW_FILE: DecodedText = { text: "", encoding: "utf8", bom: false };

/** A JSON value in place of its text spares the writer a layer of escapes. */
const Content = z.preprocess(
  (value) => (typeof value === "object" ? `${JSON.stringify(value, null, 2)}\n` : value),
  z.string(),
);

export function writingTools(mounts: Mounts): Tool[] {
  /** The file keeps its encoding and its byte-order mark. What would not read back as text could not be leak-checked. */
  function save(path: string, form: DecodedText, marked: string): ToolResult {
    const text = marked.replace(/^\ufeff/, "");
    const bytes = encodeText({ text, encoding: form.encoding, bom: form.bom || text !== marked });
    if (!bytes || decodeText(bytes)?.text !== text) {
      return failed(`${path} is ${form.encoding} text, which cannot hold a character that you used. Use an escape.`);
    }
    if (bytes.length > MAX_ARTIFACT_BYTES) return failed("A file may have at most 10 MB.");
    return { ...ok(`Saved ${path}.`), write: mounts.stage(path, bytes) };
  }

  function edit(path: string, oldText: string, newText: string): ToolResult {
    mounts.checkWrite(path);
    const bytes = mounts.read(path);
    const form = decodeText(bytes);
    if (!form) return failed(`${path} is not text.`);
    if (!encodeText(form)?.equals(bytes)) {
      return failed(
        `${path} holds bytes that are not ${form.encoding}, and an edit would garble them. Use write_file.`,
      );
    }
    const [within, wanted] = [withLf(form.text), withLf(oldText)];
    const at = within.indexOf(wanted);
    if (at < 0) return failed(`old_text is not in ${path}. Read the file, and copy the text exactly.`);
    if (within.includes(wanted, at + 1))
      return failed(`old_text is in ${path} more than once. Include more around it.`);
    const [start, end] = [at, at + wanted.length].map((offset) => offsetWithCrlf(form.text, offset));
    return save(path, form, form.text.slice(0, start) + withLineEndsOf(form.text, newText) + form.text.slice(end));
  }

  return [
    defineTool(
      "write_file",
      "Create a file, or replace all of it. Folders are made as needed.",
      { path: Path, content: Content },
      ({ path, content }) => {
        mounts.checkWrite(path);
        const form = (mounts.has(path) && decodeText(mounts.read(path))) || NEW_FILE;
        return save(path, form, withLineEndsOf(form.text, content));
      },
    ),
    defineTool(
      "edit_file",
      "Replace one piece of a file. old_text must occur exactly once.",
      { path: Path, old_text: z.string().min(1), new_text: z.string() },
      ({ path, old_text, new_text }) => edit(path, old_text, new_text),
    ),
    defineTool("delete_file", "Delete a file.", { path: Path }, ({ path }) => ({
      ...ok(`Deleted ${path}.`),
      write: mounts.stage(path, null),
    })),
  ];
}

function withLineEndsOf(file: string, text: string): string {
  const mostlyCrlf = file.split("\r\n").length > file.split(/(?<!\r)\n/).length;
  return mostlyCrlf ? text.replace(/\r?\n/g, "\r\n") : text;
}

function withLf(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

/** Where in `text` an offset into `withLf(text)` lies. */
function offsetWithCrlf(text: string, lfOffset: number): number {
  let offset = lfOffset;
  for (let at = text.indexOf("\r\n"); at >= 0 && at < offset; at = text.indexOf("\r\n", at + 2)) offset++;
  return offset;
}
