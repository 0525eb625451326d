import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { ROLE_NAMES, RoleId } from "../../artifacts/common.js";
import { type Config, modelFor } from "../../artifacts/config.js";
import { snapshotOf } from "../../engine/transaction.js";
import { presetProgram } from "../../models/agents.js";
import { connect } from "../../models/connect.js";
import { PROVIDERS } from "../../models/providers.js";
import { parseSeat } from "../../models/seat.js";
import { packagePath } from "../../support/paths.js";
import { plural } from "../../support/text.js";
import type { Task } from "../../task/task.js";
import { readDenylist } from "../../wall/denylist.js";
import { ask } from "../../wall/sandbox/stacks/host.js";
import { checkedModel } from "../init/models.js";
import { type Check, check, type Finding } from "./check.js";
import { checkPreparing } from "./original.js";
import { checkSandboxes, checkToolchains } from "./sandbox.js";

export interface Diagnosis {
  /** Whether all that a run needs is in order. */
  ok: boolean;
  task_id: string | null;
  /** The back end that a run would use. */
  backend: string | null;
  checks: Record<"machine" | "models" | "sandboxes" | "toolchains" | "original", Check[]>;
}

const KEYS = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "CLEAN_ROOM_COMPATIBLE_API_KEY"];
/** Listed only when they are set. */
const CREDENTIALS = [
  ...Object.values(PROVIDERS).flatMap(({ keyVariables }) => keyVariables),
  ...["AWS_ACCESS_KEY_ID", "AWS_PROFILE", "GOOGLE_APPLICATION_CREDENTIALS"],
];
const ROUTES = [
  ...Object.values(PROVIDERS).flatMap(({ urlSetting, headersVariable }) => [urlSetting, headersVariable]),
  ...["HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"].flatMap((name) => [name, name.toLowerCase()]),
];

/** Checks this machine, for one task or for any. It calls no model, and writes nothing in the task. */
export async function diagnose(task?: Task): Promise<Diagnosis> {
  const view = task && snapshotOf(task, { unsafeNoSandbox: false });
  const { sandbox, sandboxes } = await checkSandboxes(view);
  const checks = {
    machine: await Promise.all([check("Node", nodeVersion), check("git", gitVersion), check("denylist", denylist)]),
    models: [...checkKeys(view === undefined), ...(view ? await checkModels(view.config) : [])],
    sandboxes,
    toolchains: await checkToolchains(sandbox, view),
    original: await checkPreparing(view),
  };
  const ok = Object.values(checks).every((group) => group.every(({ status }) => status !== "failed"));
  return { ok, task_id: task?.id ?? null, backend: sandbox?.backend ?? null, checks };
}

function nodeVersion(): Finding {
  const { engines }: { engines: { node: string } } = JSON.parse(readFileSync(packagePath("package.json"), "utf8"));
  const [detail, least] = [process.versions.node, engines.node.replace(">=", "")];
  if (detail.localeCompare(least, "en", { numeric: true }) >= 0) return { status: "ok", detail };
  return { status: "failed", detail: `${detail} is too old`, remedy: `Install Node ${least} or later.` };
}

async function gitVersion(): Promise<Finding> {
  const answer = await ask("git", ["--version"]);
  if (answer) return { status: "ok", detail: answer.stdout.replace("git version ", "") };
  return { status: "failed", detail: "not found", remedy: "Install git, or put it on PATH." };
}

function denylist(): Finding {
  const { terms, files } = readDenylist(process.env);
  if (files.length === 0) return { status: "absent", detail: "CLEAN_ROOM_PRIVATE_IDENTIFIER_DENYLIST is not set" };
  return { status: "ok", detail: `${plural(terms.length, "term")} in ${plural(files.length, "file")}` };
}

/** Without a task no key is a fault, since a local server, an outside agent and a replay need none. */
function checkKeys(advise: boolean): Check[] {
  const present = [...CREDENTIALS, ...ROUTES].filter((name) => process.env[name]?.trim());
  const keys = [...new Set([...KEYS, ...present])].map(
    (name): Check =>
      present.includes(name) ? { name, status: "ok", detail: "set" } : { name, status: "absent", detail: "not set" },
  );
  if (CREDENTIALS.some((name) => present.includes(name)) || !advise) return keys;
  const remedy =
    "Set one, or use a model that needs none: --model agent:claude-code, compatible:<id> or external. " +
    "azure:<deployment>, bedrock:<id> and vertex:<id> use your cloud's credentials.";
  return [...keys, { name: "API keys", status: "warning", detail: "none is set", remedy }];
}

function checkModels(config: Config): Promise<Check[]> {
  const names = new Set(RoleId.options.map((role) => modelFor(config, role)));
  const look = async (name: string): Promise<Finding> => {
    const seat = parseSeat(checkedModel(name, "The config"));
    if ("id" in seat)
      await connect(seat, { env: process.env, baseUrl: config.model_preferences.base_url, signIn: true });
    const program = seat.kind === "agent" && presetProgram(seat.command);
    if (program && !process.env.PATH?.split(delimiter).some((folder) => existsSync(join(folder, program))))
      return { status: "failed", detail: `${program} is not on PATH`, remedy: "Install it, and log in." };
    const roles = RoleId.options.filter((role) => modelFor(config, role) === name).map((role) => ROLE_NAMES[role]);
    return { status: "ok", detail: `set up for ${names.size === 1 ? "every role" : roles.join(", ")} (not called)` };
  };
  return Promise.all([...names].map((name) => check(name, () => look(name))));
}
