import { randomBytes } from "node:crypto";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkBaseUrl, checkedModel, defaultModel, needsServer } from "../admin/init/models.js";
import { Rubric, type RunRecord } from "../artifacts/evaluation.js";
import { problemLines, problemsIn, readUserFile, readUserText } from "../artifacts/user-file.js";
import { connect } from "../models/connect.js";
import { ModelError } from "../models/model.js";
import { parseSeat } from "../models/seat.js";
import { Transcript } from "../session/transcript.js";
import { redacted } from "../source/secrets.js";
import { UserError } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { expandPath, isInside, packagePath, realPath } from "../support/paths.js";
import { removeTree } from "../support/remove-tree.js";
import { Journal } from "../task/journal.js";
import { serialize } from "../task/store.js";
import { checkMessage } from "./prompt-check.js";
import { type Received, receive } from "./receive.js";
import { readRecording } from "./recording.js";
import { renewToken } from "./seat.js";
import { newcomerTools } from "./tools.js";
import { RECORD_FILE, Trial, type TrialEvent, trialsFolder } from "./trial.js";
import { Workbench } from "./workbench.js";
import { takeChanges } from "./workspace.js";

export interface TrialRequest {
  target: string;
  /** Files. */
  prompt: string;
  rubric?: string;
  model?: string;
  baseUrl?: string;
  maxTurns: number;
  /** Each is `source: effect`. */
  inherited?: string[];
  base?: string;
}

/** A large model finds its way through bad docs, and so hides their faults. */
const SMALL_MODELS = { anthropic: "anthropic:claude-haiku-5-5", openai: "openai:gpt-6-luna" };
const AGENT_NOTES = /(^|\/)(AGENTS\.md|CLAUDE\.md|GEMINI\.md|\.cursorrules|copilot-instructions\.md)$/;

/** Checks the request, and lays out the workspace and the run record. A refusal leaves nothing behind. */
export async function createTrial(request: TrialRequest): Promise<Trial> {
  const prompt = redacted(readUserText(request.prompt)).trim();
  const rubric = readRubric(request.rubric);
  const model = await usableModel(request);
  const evaluation_id = `eval-${randomBytes(4).toString("hex")}`;
  const dir = join(trialsFolder(request.base), evaluation_id);
  if (isInside(realPath(expandPath(request.target)), realPath(dir)))
    throw new UserError("BAD_TARGET", "The workspace would lie inside the target.", {
      remedy: "Give --base a folder outside it.",
    });

  const [folder, workspace] = [join(dir, "received"), join(dir, "workspace")];
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  try {
    const received = await receive(
      request.target,
      folder,
      rubric.withhold,
      [request.prompt, request.rubric ?? []].flat(),
    );
    checkMessage(request.prompt, prompt, { folder, branches: received.branches, rubric }, true);
    const inherited_instructions = inheritedBy(model, received, request.inherited ?? []);
    const bench = await Workbench.open(rubric, folder);
    const environment = await bench.prepare(folder);
    cpSync(folder, workspace, { recursive: true, verbatimSymlinks: true });

    const tools = newcomerTools(() => new Trial(dir)).map(({ name, description, parameters }) => ({
      name,
      description,
      parameters,
    }));
    const { origin, files, withheld } = received;
    const text = serialize({
      format_version: 1,
      evaluation_id,
      created_at: new Date().toISOString(),
      model,
      base_url: request.baseUrl,
      max_turns: request.maxTurns,
      target: { origin, sha256: received.sha256, files: files.length, withheld },
      isolation: { sandbox: bench.sandbox.backend, network: "none" },
      tools: tools.map(({ name }) => name),
      environment,
      inherited_instructions,
      prompt,
      rubric,
    } satisfies RunRecord);
    const system = readFileSync(packagePath("roles", "newcomer.md"), "utf8").trim();
    new Transcript(join(dir, "transcript.jsonl")).append({
      type: "start",
      system,
      brief: `# Your task\n${prompt}`,
      tools,
    });
    new Journal<TrialEvent>(dir).append([{ type: "evaluation.created", record_sha256: sha256(text) }]);
    writeFileSync(join(dir, RECORD_FILE), text, { flush: true });
    const trial = new Trial(dir);
    takeChanges(trial);
    renewToken(trial);
    return trial;
  } catch (error) {
    removeTree(dir);
    throw error;
  }
}

function readRubric(name: string | undefined): Rubric {
  if (name === undefined) return Rubric.parse({});
  const file = readUserFile(name);
  const problems = problemsIn(file, Rubric);
  if (problems.length === 0) return Rubric.parse(file.value);
  throw new UserError("BAD_RUBRIC", `The rubric is not valid:\n${problemLines(name, problems).join("\n")}`, {
    remedy: "Mend those places. schemas/rubric.schema.json has every field.",
  });
}

async function usableModel({ model, baseUrl }: TrialRequest): Promise<string> {
  const name = checkedModel(
    model ?? SMALL_MODELS[defaultModel().startsWith("openai") ? "openai" : "anthropic"],
    "--model",
  );
  if (needsServer(name)) checkBaseUrl(baseUrl);
  else if (baseUrl)
    throw new UserError("UNUSED_BASE_URL", "--base-url is only for compatible: models.", {
      remedy: "Use --model compatible:<id>.",
    });
  const seat = parseSeat(name);
  try {
    if ("id" in seat) await connect(seat, { env: process.env, baseUrl });
    return name;
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    throw new UserError("NO_KEY", error.message, {
      remedy: `${error.remedy} Or use --model agent:claude-code or --model external.`,
    });
  }
}

function inheritedBy(model: string, received: Received, stated: string[]): RunRecord["inherited_instructions"] {
  const seat = parseSeat(model);
  const recording = seat.kind === "replay" ? readRecording(seat.folder) : undefined;
  if (recording && recording.target_sha256 !== received.sha256) {
    throw new UserError(
      "OTHER_TARGET",
      `The recording was made on files with the digest ${recording.target_sha256}, and these have ${received.sha256}.`,
      {
        remedy: "Name the project as it was recorded, with the same rubric.",
      },
    );
  }
  const outside = {
    source: "The outside agent's own instructions",
    effect: "Not known here. Only its tool calls are recorded.",
  };
  return [
    ...(recording?.inherited_instructions ?? [
      {
        source: "The system prompt, roles/newcomer.md",
        effect: "Says where the project is and how the shell works. It names no milestone.",
      },
      ...received.files
        .filter((path) => AGENT_NOTES.test(path))
        .map((source) => ({ source, effect: "Not loaded. The model reads it only if it opens it." })),
      ...("id" in seat ? [] : [outside]),
    ]),
    ...stated.map((line) => {
      const [, source, effect] = /^([^:]*\S[^:]*):\s*(\S.*)$/s.exec(redacted(line)) ?? [];
      if (source && effect) return { source, effect };
      throw new UserError("BAD_USAGE", "--inherited needs a source and its effect.", {
        remedy: 'Write it as "SOURCE: EFFECT".',
      });
    }),
  ];
}
