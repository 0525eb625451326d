import type { AgentSettings } from "../artifacts/config.js";
import { shellLine, someOf } from "../support/text.js";
import { ModelError } from "./model.js";
import { claudeCode } from "./presets/claude-code.js";
import { codex } from "./presets/codex.js";
import { type Access, type Env, fromHome, type Preset, type SeatServer } from "./presets/preset.js";

/** An agent as this user has set it up. */
export interface Agent {
  /** A preset's program. */
  program: string | undefined;
  /** All that it gets in the sandbox. */
  access: Access;
  /** Its variables where it runs outside the sandbox. */
  hostEnv: Env;
  /** The shell line that starts it. */
  line(server: SeatServer): string;
}

export interface AgentEnding {
  text: string;
  exitCode: number | undefined;
  confined?: boolean;
  /** The addresses that it asked for in vain. */
  refused?: string[];
}

const PRESETS: Record<string, Preset> = { "claude-code": claudeCode, codex };

/** These say where the task and the original are. */
const TELLTALE = /^(CLEAN_?ROOM_|(OLD)?PWD$|INIT_CWD$|npm_)/;
const USAGE_LIMIT = /(usage|rate|session|weekly)[ _-]limit|hit your .{0,20}limit|quota|credit balance/i;
/** A shorter value would be found in ordinary words. */
const SECRET_CHARS = 8;
const NOT_FOUND = 127;
const NO_ADDRESS = "the config's sandbox.agent.addresses does not say where its model is";

/** Words after a preset's name, such as `--model opus`, are passed on. */
export function agentOf(command: string, inherited: Env, settings?: AgentSettings): Agent {
  const { preset, rest } = presetIn(command);
  const client = preset?.setUp(inherited, rest);
  const own: Access = client?.access ?? {
    env: {},
    addresses: [],
    files: [],
    obstacle: settings?.addresses ? undefined : NO_ADDRESS,
  };
  const kept = Object.entries(inherited).filter(([name]) => !TELLTALE.test(name) && !preset?.foreign.test(name));
  return {
    program: preset?.program,
    access: {
      ...own,
      env: { ...Object.fromEntries(kept.filter(([name]) => settings?.env?.includes(name))), ...own.env },
      addresses: [...own.addresses, ...(settings?.addresses ?? [])],
      files: [...own.files, ...(settings?.files ?? []).map((path) => fromHome(path, inherited))],
    },
    hostEnv: { ...Object.fromEntries(kept), ...client?.proxyEnv, ...own.env },
    line: (server) =>
      preset && client
        ? `${shellLine([preset.program, ...client.args(server)])}${client.rest}`
        : command.replaceAll("{mcp_config}", () => shellLine([server.configFile])),
  };
}

/** The program that a preset needs on PATH. */
export function presetProgram(command: string): string | undefined {
  return presetIn(command).preset?.program;
}

/** An agent's last words are journaled, and may quote a key or a header that it was refused for. */
export function withoutCredentials(text: string, { access, hostEnv }: Agent, more: string[]): string {
  const values = Object.entries({ ...hostEnv, ...access.env }).flatMap(([name, value = ""]) => {
    if (/HEADER/i.test(name)) return value.split("\n").map((header) => header.replace(/^[\w-]+: */, ""));
    return /KEY|TOKEN|SECRET|PASS/i.test(name) || /\/\/[^/]*@/.test(value) ? [value] : [];
  });
  const secrets = [...values, ...more].map((value) => value.trim()).filter(({ length }) => length >= SECRET_CHARS);
  return secrets
    .sort((a, b) => b.length - a.length)
    .reduce((rest, secret) => rest.replaceAll(secret, "[hidden]"), text);
}

/** Clients attach the file that `@path` names, run a line that begins with `!`, and take `/name` for a command. */
export function asPlainPrompt(text: string): string {
  const plain = text.replace(/(?<![A-Za-z0-9])(?=@\S)|^(?=!|\/[A-Za-z])/gm, "\\");
  return plain === text
    ? text
    : `${plain}\n\nAbove, a backslash before an at sign, or before a line's first ! or /, is not part of the text.`;
}

/** Why an agent that ended without finishing its session cannot go on for now. Undefined: it simply gave out. */
export function agentFault(ending: AgentEnding & { called: boolean }): ModelError | undefined {
  const { text, exitCode, called, confined, refused = [] } = ending;
  if (exitCode === 0 && called) return undefined;
  const last = text.trim().split("\n").slice(-5).join("\n").slice(-600);
  const said = last && ` It said:\n${last}`;
  if (USAGE_LIMIT.test(last))
    return new ModelError(
      "billing",
      `The agent has reached its usage limit.${said}`,
      "Resume when the limit has reset. Its work so far is kept.",
    );
  if (exitCode === NOT_FOUND)
    return new ModelError(
      "request",
      `The agent's command was not found.${said}`,
      confined
        ? "Install it. It runs in the sandbox, so a command of your own needs its folder under sandbox.agent.files in the config."
        : "Install it, or give its absolute path with `cleanroom amend --model`.",
    );
  const how =
    exitCode === 0
      ? "ended without calling a tool"
      : exitCode
        ? `exited with ${exitCode}`
        : "was ended, or fell silent";
  return new ModelError(
    "unavailable",
    `The agent ${how}.${said}`,
    [
      "Check that it is logged in and starts the MCP server `cleanroom`, then resume.",
      confined && "It runs in the sandbox, and has only what its preset or sandbox.agent in the config names.",
      refused.length > 0 &&
        `It was kept from ${someOf(refused)}. If its model is there, add that to sandbox.agent.addresses.`,
    ]
      .filter(Boolean)
      .join(" "),
  );
}

function presetIn(command: string): { preset: Preset | undefined; rest: string } {
  const [name = ""] = command.split(" ", 1);
  return { preset: Object.hasOwn(PRESETS, name) ? PRESETS[name] : undefined, rest: command.slice(name.length) };
}
