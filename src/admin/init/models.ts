import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../../artifacts/config.js";
import type { Stated } from "../../artifacts/partial.js";
import { checkedBaseUrl } from "../../models/address.js";
import { PROVIDERS } from "../../models/providers.js";
import { readRecorded } from "../../models/replay.js";
import { DEFAULT_MODELS, parseSeat } from "../../models/seat.js";
import { UserError } from "../../support/errors.js";
import { expandPath } from "../../support/paths.js";
import { shellLine } from "../../support/text.js";
import { isFolder } from "../../task/roots.js";
import type { InitRequest } from "./request.js";

/** Example configs hold names such as `runtime-default`, which leave the choice to whatever runs them. */
const PLACEHOLDER = /^runtime-[a-z-]+$/;

/** The models for the task's config, each one checked. `--model` replaces the default and every placeholder. */
export function chooseModels({ model, baseUrl, config }: InitRequest): Stated<Config["model_preferences"]> {
  const stated = config?.model_preferences ?? {};
  const base_url = baseUrl ?? stated.base_url;
  const kept = (name?: string): name is string => name !== undefined && !(model && PLACEHOLDER.test(name));
  const names: string[] = [];
  const check = (name: string, field?: string) => {
    names.push(name);
    return checkedModel(name, field ? `The config's model_preferences.${field}` : "--model");
  };
  const domain = (key: "contaminated" | "clean") => {
    const name = stated.domain_overrides?.[key];
    return kept(name) ? check(name, `domain_overrides.${key}`) : undefined;
  };
  const models = {
    ...stated,
    base_url,
    default_model: model === undefined ? check(stated.default_model ?? defaultModel(), "default_model") : check(model),
    domain_overrides: { contaminated: domain("contaminated"), clean: domain("clean") },
    role_overrides: stated.role_overrides?.flatMap(({ role, model: name }, at) =>
      kept(name) ? { role, model: check(name, `role_overrides[${at}].model`) } : [],
    ),
  };
  if (base_url !== undefined || names.some(needsServer)) checkBaseUrl(base_url);
  // Ignoring the flag would send the source to a vendor when the person meant their own server.
  if (baseUrl !== undefined && !names.some(needsServer)) {
    throw new UserError("UNUSED_BASE_URL", "--base-url is only for compatible: models, and the task has none.", {
      remedy:
        "Use --model compatible:<id>. Other seats take theirs from a variable, such as ANTHROPIC_BASE_URL, OPENAI_BASE_URL or AZURE_OPENAI_ENDPOINT.",
    });
  }
  return models;
}

export function hasKey(): boolean {
  return hasKeyFor("anthropic") || hasKeyFor("openai");
}

export function defaultModel(): string {
  return !hasKeyFor("anthropic") && hasKeyFor("openai") ? DEFAULT_MODELS.openai : DEFAULT_MODELS.anthropic;
}

function hasKeyFor(kind: keyof typeof DEFAULT_MODELS): boolean {
  return PROVIDERS[kind].keyVariables.some((name) => process.env[name]?.trim());
}

/** Whether the model replays a recording that was made without a case writer. */
export function replaysWithoutCases(model: string): boolean {
  const seat = parseSeat(model);
  const file = seat.kind === "replay" && join(seat.folder, "recording.json");
  return file !== false && existsSync(file) && !readRecorded("recording", file).pipeline.cases;
}

export function needsServer(model: string): boolean {
  return model.startsWith("compatible:");
}

/** The name as it is stored. `origin` says where it was given. */
export function checkedModel(name: string, origin: string): string {
  try {
    const seat = parseSeat(name);
    // The agent starts in an empty folder, where a relative path would name nothing.
    if (seat.kind === "agent")
      return `agent:${seat.command.replace(/(?<=^|\s)\.\.?\/\S+/g, (path) => shellLine([expandPath(path)]))}`;
    if (seat.kind !== "replay") return name;
    const folder = expandPath(seat.folder);
    if (isFolder(folder)) return `replay:${folder}`;
    throw new UserError("NO_RECORDING", `there is no folder ${folder}.`, { remedy: "Name a recording's folder." });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const remedy = PLACEHOLDER.test(name) ? `It is a placeholder; --model replaces it. ${error.remedy}` : error.remedy;
    throw new UserError(error.code, `${origin}: ${error.message}`, { remedy });
  }
}

export function checkBaseUrl(url?: string): void {
  checkedBaseUrl(url);
}
