import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { MAX_ARTIFACT_BYTES } from "../artifacts/problems.js";
import { customsOf } from "../checks/port/port.js";
import { lackOf } from "../checks/port/style.js";
import { guardOutput } from "../checks/verification.js";
import type { Snapshot } from "../engine/snapshot.js";
import { defineTool, failed, ok, type Tool } from "../session/tool.js";
import { decodeText } from "../support/encoding.js";
import { headAndTail } from "../support/text.js";
import type { Mounts } from "../wall/mounts.js";
import { readRegularFile } from "../wall/safe-files.js";

const MOST_SHOWN_CHARS = 3000;

/**
 * `format_file`, in a port whose language has a formatter. The formatter gets one file and its own settings, so none of
 * the new code runs. What it gives passes the gate, and is then the builder's own write, which a recording keeps.
 */
export function formattingTools(view: Snapshot, mounts: Mounts): Tool[] {
  const { formatter, sources } = customsOf(view) ?? {};
  if (!formatter || !sources) return [];
  const { name, filter, settings } = formatter;

  const format = (path: string, bytes: Buffer) =>
    view.commands.inTrialFolder(async (folder) => {
      for (const file of settings.filter((file) => mounts.has(`code/${file}`))) {
        writeFileSync(join(folder, file), mounts.read(`code/${file}`));
      }
      writeFileSync(join(folder, "before"), bytes);
      const argv = ["sh", "-c", `${filter} <before >after`, "sh", path.replace(/^(\.\/)?code\//, "./")];
      const { exitCode, output } = await view.commands.execute(argv, folder);
      return { output, after: exitCode === 0 ? readRegularFile(join(folder, "after")) : undefined };
    });

  const description = `Rewrite one source file of code/ as ${name} lays it out. Read it again before you edit it.`;
  return [
    defineTool("format_file", description, { path: z.string() }, async ({ path }) => {
      mounts.checkWrite(path);
      if (!/^(\.\/)?code\//.test(path) || !sources.test(path)) return failed(`${name} does not format ${path}.`);
      const before = mounts.read(path);
      const lack = await lackOf(view, formatter);
      if (lack) return failed(lack);
      const { output, after } = await format(path, before);
      const text = after && after.length <= MAX_ARTIFACT_BYTES ? decodeText(after)?.text : undefined;
      guardOutput(view, `${output}\n${text ?? ""}`);
      if (!after || !text?.trim()) return failed(`${name} fails on ${path}:\n${headAndTail(output, MOST_SHOWN_CHARS)}`);
      if (after.equals(before)) return ok(`${path} is formatted already.`);
      return { ...ok(`Formatted ${path}.`), write: mounts.stage(path, after) };
    }),
  ];
}
