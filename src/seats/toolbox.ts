import { z } from "zod";
import type { RoleId } from "../artifacts/common.js";
import { inFile, MAX_ARTIFACT_BYTES, type Parsed, type Problem, parseWith, unless } from "../artifacts/problems.js";
import { type OutputName, schemaOf } from "../artifacts/registry.js";
import { checkIds, describeResults, noneFailed, OutputLeak, runChecks } from "../checks/verification.js";
import { isInLane, type Snapshot } from "../engine/snapshot.js";
import type { ToolSpec } from "../models/model.js";
import { blockTool, submitTool } from "../session/ending-tools.js";
import { readingTools } from "../session/reading-tools.js";
import { defineTool, failed, ok, type Tool } from "../session/tool.js";
import { Transcript } from "../session/transcript.js";
import { writingTools } from "../session/writing-tools.js";
import { messageOf } from "../support/errors.js";
import { Mounts } from "../wall/mounts.js";
import { formattingTools } from "./formatting.js";
import { generatingTools } from "./generating.js";
import { probingTools } from "./probing.js";
import { loadRole, type Role } from "./roles.js";
import type { AnySeatStep } from "./seat-step.js";
import { viewingTools } from "./viewing.js";

export interface Desk {
  seatStep: AnySeatStep;
  role: Role;
  mounts: Mounts;
  transcript: Transcript;
  outputs: OutputName[];
}

/** The tools that the role file names, in its order. */
export function toolsFor(view: Snapshot, { seatStep, role, mounts, transcript, outputs }: Desk): Tool[] {
  async function review(): Promise<Parsed<unknown>> {
    const handed = readOutputs(mounts, outputs);
    return handed.ok ? seatStep.review(view, handed.value) : handed;
  }
  return toolsNamed(role.tools, view, mounts, submitTool(transcript, review), role.block_reasons);
}

/** What the sessions of these roles will have, for a client that must be told before one opens. */
export function offeredTools(view: Snapshot, ids: RoleId[]): ToolSpec[] {
  const roles = ids.map(loadRole);
  const names = [...new Set(roles.flatMap((role) => role.tools))];
  const reasons = [...new Set(roles.flatMap((role) => role.block_reasons))];
  const nobody = submitTool(new Transcript(""), async () => unless([], undefined));
  return toolsNamed(names, view, new Mounts([]), nobody, reasons);
}

function toolsNamed(names: string[], view: Snapshot, mounts: Mounts, submit: Tool, blockReasons: string[]): Tool[] {
  const tools = [
    ...readingTools(mounts),
    ...viewingTools(view, mounts),
    ...probingTools(view),
    ...writingTools(mounts),
    ...formattingTools(view, mounts).map(endingOnLeak),
    endingOnLeak(checkTool(view)),
    ...generatingTools(view, mounts).map(endingOnLeak),
    endingOnLeak(submit),
    blockTool(blockReasons),
  ];
  return names.flatMap((name) => tools.filter((tool) => tool.name === name));
}

function checkTool(view: Snapshot): Tool {
  return defineTool(
    "run_check",
    "Run the plan's verification commands and the visible cases on a copy of code/, in a sandbox without a network.",
    { id: z.string().optional().describe("One check that the brief lists. Left out: all of them.") },
    async ({ id }) => {
      if (!isInLane(view)) throw new Error("Only a builder runs checks.");
      const all = checkIds(view);
      if (id && !all.includes(id)) return failed(`The checks are ${all.join(", ")}.`);
      const results = await runChecks(view, id ? [id] : all, "incremental");
      return (noneFailed(results) ? ok : failed)(describeResults(results));
    },
  );
}

/** The role is told neither what its command printed nor why the session ends. */
function endingOnLeak(tool: Tool): Tool {
  const call: Tool["call"] = (args) =>
    tool.call(args).catch((error: unknown) => {
      if (!(error instanceof OutputLeak)) throw error;
      const end = { kind: "contaminated", output: error.output } as const;
      return { outcome: "denied", text: "The controller has ended this session.", end };
    });
  return { ...tool, call };
}

function readOutputs(mounts: Mounts, names: OutputName[]): Parsed<Record<string, unknown>> {
  const values: Record<string, unknown> = {};
  const problems: Problem[] = [];
  for (const name of names) {
    const parsed = readOutput(mounts, name);
    if (parsed.ok) values[name] = parsed.value;
    else problems.push(...inFile(name, parsed.problems));
  }
  return unless(problems, values);
}

function readOutput(mounts: Mounts, name: OutputName): Parsed<unknown> {
  const wrong = (message: string) => unless([{ path: "$", message }], undefined);
  const path = `out/${name}.json`;
  if (!mounts.has(path)) return wrong("The file is missing.");
  const bytes = mounts.read(path);
  if (bytes.length > MAX_ARTIFACT_BYTES) return wrong("The file is over the limit of 10 MB.");
  try {
    return parseWith(schemaOf(name), JSON.parse(bytes.toString()));
  } catch (error) {
    return wrong(`The file is not JSON: ${messageOf(error)}`);
  }
}
