import { z } from "zod";
import { Text } from "../artifacts/common.js";
import { defineTool, failed, ok, type Tool } from "../session/tool.js";
import { redacted } from "../source/secrets.js";
import { headAndTail } from "../support/text.js";
import { runTraced } from "./trace.js";
import type { Action, Trial } from "./trial.js";
import { Workbench } from "./workbench.js";
import { noteHandEdits, takeChanges } from "./workspace.js";

const MAX_OUTPUT_CHARS = 16_000;
const MAX_COMMAND_CHARS = 500;

export const LastWords = z.strictObject({
  ready: z.boolean().describe("Whether the work is complete and can be shipped."),
  summary: Text.max(4000),
  obstacles: z
    .array(
      z.strictObject({
        what: Text.max(1000),
        cause: z.enum(["repository", "documentation", "environment", "my own mistake"]),
      }),
    )
    .default([])
    .describe("What got in your way, if anything did."),
});

/** The tools of the one role that has a shell. `trial` is asked for only when one is used. */
export function newcomerTools(trial: () => Trial, signal?: AbortSignal): Tool[] {
  let bench: Promise<Workbench> | undefined;
  return [
    defineTool(
      "shell",
      "Run a bash script in the project's folder, for at most 5 minutes.",
      { command: Text.max(100_000) },
      async ({ command }) => {
        bench ??= Workbench.open(trial().record.rubric, trial().received);
        const { exitCode, output } = await runCommand(trial(), await bench, command, signal);
        const text = headAndTail(redacted(output), MAX_OUTPUT_CHARS).trimEnd();
        return exitCode === 0
          ? ok(text || "[No output.]")
          : failed(`${text}\n[Exit code: ${exitCode ?? "none"}]`.trimStart());
      },
    ),
    defineTool("finish", "Say that you are done, or that you can get no further.", LastWords.shape, (value) => ({
      ...ok("Noted. You may stop."),
      end: { kind: "submitted", value },
    })),
  ];
}

/** Journals each simple command with the files that it changed. A start with no end is a gap in the record. */
async function runCommand(trial: Trial, bench: Workbench, script: string, signal?: AbortSignal) {
  noteHandEdits(trial);
  trial.emit({ type: "command.started" });
  const result = await runTraced(bench, trial.workspace, script, signal);
  const { written, removed } = takeChanges(trial);
  const { traced, writes } = result;
  const authorOf = (atMs: number) => traced.find(({ endedMs }) => endedMs >= atMs) ?? traced.at(-1);
  // A file may be written several times in one call. One that was only moved into place has just its last change.
  const timesOf = (path: string, lastMs: number) => {
    const seen = writes.flatMap(([name, atMs]) => (name === path ? atMs : []));
    return seen.length > 0 ? seen : [lastMs];
  };
  const changes = [...written].map(([path, lastMs]) => ({ path, authors: timesOf(path, lastMs).map(authorOf) }));
  const actions = traced.map(
    (one): Action => ({
      command: redacted(one.command).slice(0, MAX_COMMAND_CHARS).toWellFormed(),
      exit_code: one.exit_code,
      changed: changes.flatMap(({ path, authors }) => (authors.includes(one) ? path : [])),
      removed: [...removed].flatMap(([path, atMs]) => (authorOf(atMs) === one ? path : [])),
    }),
  );
  trial.emit({ type: "command.ended", actions, ...(result.lost && { lost: true }) });
  return result;
}
