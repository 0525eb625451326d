import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { ModelError } from "../model.js";

export type Env = Record<string, string | undefined>;
export type Settings = Record<string, unknown>;

/** How an agent reaches its seat: a file with `mcpServers`, and the one server in it. */
export interface SeatServer {
  configFile: string;
  command: string;
  args: string[];
  /** The argv that prints what the access's `keyCommand` prints on the host. */
  keyArgv: string[];
}

/** What an agent needs in order to reach its model. */
export interface Access {
  /** Variables that it is given. Some hold credentials. */
  env: Env;
  /** The URLs of its model, and of the services that renew its login. */
  addresses: string[];
  /** Host files and folders that it reads. */
  files: string[];
  /** The user's own shell line that prints a key. */
  keyCommand?: string;
  login?: Login;
  /** Why it cannot reach its model from inside the sandbox. This is journaled. */
  obstacle?: string;
}

/** A JSON file of the client's, whose tokens it renews. */
export interface Login {
  file: string;
  /** Where the client looks for it, below a home. */
  inHome: string;
  /** The fields that the agent gets. Left out, it gets all. */
  fields?: string[];
}

/** A client as this user has set it up. It takes its prompt on stdin. */
export interface Client {
  access: Access;
  /** The user's proxy settings, from wherever the client would take them. */
  proxyEnv: Env;
  args(server: SeatServer): string[];
  /** Shell text that follows the arguments. */
  rest: string;
}

export interface Preset {
  program: string;
  /** The other vendor's settings, which it has no need of. */
  foreign: RegExp;
  /** `rest` is what the user wrote after the preset's name. */
  setUp(env: Env, rest: string): Client;
}

/** A check may build and test the whole project. */
export const CALL_SECONDS = 3600;
export const CERTIFICATES = /^(NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/;
export const PROXIES = /^(https?|all|no)_proxy$/i;

export function homeOf(env: Env): string {
  return env.HOME || homedir();
}

/** Where an administrator's settings for a client lie. */
export function systemFolder(env: Env, name: string): string {
  return join(env.CLEANROOM_AGENT_ETC || "/etc", name);
}

export function pick<T>(record: Record<string, T>, ...patterns: RegExp[]): Record<string, T> {
  return Object.fromEntries(Object.entries(record).filter(([name]) => patterns.some((pattern) => pattern.test(name))));
}

export function tableOf(value: unknown): Settings {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Settings) : {};
}

export function textOf(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

export function textsIn(values: unknown[]): string[] {
  return values.flatMap((value) => textOf(value) ?? []);
}

/** A missing file is empty. A parser's message is left out, since it quotes the file, which may hold a key. */
export function readSettings(file: string, parse: (text: string) => unknown = JSON.parse): Settings {
  if (!existsSync(file)) return {};
  try {
    return tableOf(parse(readFileSync(file, "utf8").trim() || (parse === JSON.parse ? "{}" : "")));
  } catch {
    throw new ModelError(
      "request",
      `The agent's settings in ${file} cannot be read, so the way to its model is not known.`,
      "Mend that file, then resume.",
    );
  }
}

/** The value of a flag in shell text, and the text without that flag. */
export function takeFlag(rest: string, names: string[]): { value: string | undefined; rest: string } {
  const found = new RegExp(`\\s(?:${names.join("|")})[ =]+(?:'([^']*)'|"([^"]*)"|(\\S+))`).exec(rest);
  return { value: found?.[1] ?? found?.[2] ?? found?.[3], rest: found ? rest.replace(found[0], "") : rest };
}

/** A path as a shell would read it. */
export function fromHome(path: string, env: Env): string {
  return path.replace(/^(~|\$HOME|\$\{HOME\})(?=\/)/, () => homeOf(env));
}
