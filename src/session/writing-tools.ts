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
  function present(path: string): DecodedText | undefined {
    mounts.checkWrite(path);
    return decodeText(mounts.read(path));
  }

  /** The file keeps its encoding and its byte-order mark. */
  function save(path: string, form: DecodedText, text: string): ToolResult {
    const bytes = encodeText({ ...form, text });
    if (!bytes) return failed(`${path} is in ${form.encoding}, which lacks a character that you used. Use an escape.`);
    if (bytes.length > MAX_ARTIFACT_BYTES) return failed("A file may have at most 10 MB.");
    return { ...ok(`Saved ${path}.`), write: mounts.stage(path, bytes) };
  }

  return [
    defineTool(
      "write_file",
      "Create a file, or replace all of it. Folders are made as needed.",
      { path: Path, content: Content },
      ({ path, content }) => {
        const form = (mounts.has(path) && present(path)) || NEW_FILE;
        return save(path, form, withLineEndsOf(form.text, content));
      },
    ),
    defineTool(
      "edit_file",
      "Replace one piece of a file. old_text must occur exactly once.",
      { path: Path, old_text: z.string().min(1), new_text: z.string() },
      ({ path, old_text, new_text }) => {
        const form = present(path);
        if (!form) return failed(`${path} is not text.`);
        const parts = form.text.split(anyLineEnds(old_text));
        if (parts.length === 1) return failed(`old_text is not in ${path}. Read the file, and copy the text exactly.`);
        if (parts.length > 2)
          return failed(`old_text is in ${path} ${parts.length - 1} times. Include more around it.`);
        return save(path, form, parts.join(withLineEndsOf(form.text, new_text)));
      },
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

function anyLineEnds(text: string): RegExp {
  return new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\r?\n/g, "\\r?\\n"));
}
