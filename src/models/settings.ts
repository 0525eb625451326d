import { validateHeaderName, validateHeaderValue } from "node:http";
import { UserError } from "../support/errors.js";
import { ModelError } from "./model.js";
import { IDLE_VARIABLE } from "./progress.js";

type Env = NodeJS.ProcessEnv;

// Reasoning models and small local machines can be quiet for minutes.
const IDLE_SECONDS = 600;
const MOST_IDLE_SECONDS = 86_400;

/** Headers that describe the message itself. */
const RESERVED = /^(host|connection|content-(length|type)|transfer-encoding|accept-encoding)$/i;

/** The first of the variables that is set, or else the first of them with an empty value. */
export function firstSet(env: Env, variables: readonly [string, ...string[]]): { variable: string; value: string } {
  const variable = variables.find((name) => env[name]?.trim()) ?? variables[0];
  return { variable, value: env[variable]?.trim() ?? "" };
}

/** A region or a project. It becomes part of an address, so it is held to what those can be. */
export function placeIn(
  env: Env,
  variables: readonly [string, ...string[]],
  seatName: string,
  example: string,
): string {
  const { variable, value } = firstSet(env, variables);
  if (/^[a-z0-9][a-z0-9-]*$/.test(value)) return value;
  throw new UserError("BAD_BASE_URL", `${seatName} needs ${variable}, which is ${value ? "not valid" : "not set"}.`, {
    remedy: `Set ${variable} to ${example}.`,
  });
}

/** One `Name: value` a line, as the makers' SDKs read them. Names come back in lower case. */
export function headersIn(env: Env, variable: string): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const [at, line] of (env[variable] ?? "").split("\n").entries()) {
    if (!line.trim()) continue;
    const [, name = "", value = ""] = /^([^:]*):(.*)$/s.exec(line)?.map((part) => part.trim()) ?? [];
    if (RESERVED.test(name) || !isHeader(name, value)) {
      const remedy = `Write one "Name: value" a line in ${variable}, and leave out Host, Connection and those about the content.`;
      throw new ModelError("key", `Line ${at + 1} of ${variable} is no header that can be sent.`, remedy);
    }
    headers[name.toLowerCase()] = value;
  }
  return headers;
}

export function idleSecondsIn(env: Env): number {
  const seconds = Number(env[IDLE_VARIABLE]?.trim() || IDLE_SECONDS);
  if (seconds > 0 && seconds <= MOST_IDLE_SECONDS) return seconds;
  const remedy = `Set ${IDLE_VARIABLE} to a number above 0 and up to ${MOST_IDLE_SECONDS}, or unset it.`;
  throw new ModelError("request", `${IDLE_VARIABLE} is no number of seconds that can be used.`, remedy);
}

function isHeader(name: string, value: string): boolean {
  try {
    validateHeaderName(name);
    validateHeaderValue(name, value);
    return true;
  } catch {
    return false;
  }
}
