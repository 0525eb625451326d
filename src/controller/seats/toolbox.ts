import { z } from "zod";
import { MAX_ARTIFACT_BYTES, type Parsed, type Problem, parseWith } from "../../artifacts/problems.js";
import type { OpenSession } from "../../artifacts/progress.js";
import { type OutputName, schemaOf } from "../../artifacts/registry.js";
import { blockTool, submitTool } from "../../session/ending-tools.js";
import { readingTools } from "../../session/reading-tools.js";
import { defineTool, failed, ok, type Tool } from "../../session/tool.js";
import type { Transcript } from "../../session/transcript.js";
import { writingTools } from "../../session/writing-tools.js";
import { messageOf } from "../../support/errors.js";
import type { Mounts } from "../../wall/mounts.js";
import { describeResults, OutputLeak, runChecks } from "../code/verification.js";
import type { Run } from "../context.js";
import { planOf, workOf } from "../units.js";
import type { Role } from "./roles.js";
import { inFile, unless } from "./seat-step.js";
import { SEAT_STEPS } from "./seat-steps.js";

export interface Desk {
  open: OpenSession;
  role: Role;
  mounts: Mounts;
  transcript: Transcript;
  outputs: OutputName[];
}

/** The tools that the role file names, in its order. */
export function toolsFor(run: Run, { open, role, mounts, transcript, outputs }: Desk): Tool[] {
  async function review(): Promise<Parsed<unknown>> {
    const handed = readOutputs(mounts, outputs);
    return handed.ok ? SEAT_STEPS[open.step].review(run, handed.value) : handed;
  }
  const tools = [
    ...readingTools(mounts),
    ...writingTools(mounts),
    endingOnLeak(checkTool(run)),
    endingOnLeak(submitTool(transcript, review)),
    blockTool(role.block_reasons),
  ];
  return role.tools.flatMap((name) => tools.filter((tool) => tool.name === name));
}

function checkTool(run: Run): Tool {
  return defineTool(
    "run_check",
    "Run the plan's verification commands on a copy of code/, in a sandbox without a network.",
    { id: z.string().optional().describe("A command_id of the plan. Left out: all of them.") },
    async ({ id }) => {
      const all = planOf(run, workOf(run).covered).verification_strategy;
      const commands = all.filter(({ command_id }) => !id || command_id === id);
      if (commands.length === 0) return failed(`The plan's commands are ${all.map((c) => c.command_id).join(", ")}.`);
      const results = await runChecks(run, commands, "incremental");
      return (results.every(({ status }) => status === "passed") ? ok : failed)(describeResults(results));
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
