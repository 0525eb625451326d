import { shellLine } from "../support/text.js";
import { ModelError } from "./model.js";

/** How an agent reaches its seat: a file with `mcpServers`, and the one server in it. */
interface SeatServer {
  configFile: string;
  command: string;
  args: string[];
}

interface Preset {
  program: string;
  args(server: SeatServer): string[];
  env: Record<string, string>;
  /** The other vendor's settings, which it has no need of. */
  foreign: RegExp;
}

/** A check may build and test the whole project. */
const CALL_SECONDS = 3600;
const CODEX_FEATURES = [
  "shell_tool",
  "unified_exec",
  "view_image",
  "memories",
  "apps",
  "plugins",
  "multi_agent",
  "browser_use",
  "computer_use",
];

/** Each takes its prompt on stdin, and has its own tools, memory, settings and project instructions off. */
const PRESETS: Record<string, Preset> = {
  "claude-code": {
    program: "claude",
    args: ({ configFile }) =>
      [
        ["--print", "--no-session-persistence", "--disable-slash-commands"],
        ["--tools", ""],
        ["--setting-sources", ""],
        ["--mcp-config", configFile, "--strict-mcp-config"],
        ["--allowedTools", "mcp__cleanroom"],
        ["--permission-mode", "dontAsk"],
      ].flat(),
    env: {
      CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1",
      CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
      ENABLE_TOOL_SEARCH: "false",
      MCP_TOOL_TIMEOUT: String(CALL_SECONDS * 1000),
    },
    foreign: /^OPENAI_/,
  },
  codex: {
    program: "codex",
    args: ({ command, args }) => [
      ...["exec", "--ephemeral", "--ignore-user-config", "--skip-git-repo-check", "--sandbox", "read-only"],
      ...Object.entries({
        ...Object.fromEntries(CODEX_FEATURES.map((feature) => [`features.${feature}`, false])),
        web_search: "disabled",
        project_doc_max_bytes: 0,
        "mcp_servers.cleanroom.command": command,
        "mcp_servers.cleanroom.args": args,
        "mcp_servers.cleanroom.required": true,
        "mcp_servers.cleanroom.tool_timeout_sec": CALL_SECONDS,
        "mcp_servers.cleanroom.default_tools_approval_mode": "approve",
      }).flatMap(([key, value]) => ["-c", `${key}=${JSON.stringify(value)}`]),
    ],
    env: {},
    foreign: /^ANTHROPIC_/,
  },
};

/** These say where the task and the original are. */
const TELLTALE = /^(CLEAN_?ROOM_|(OLD)?PWD$|INIT_CWD$|npm_)/;
const USAGE_LIMIT = /(usage|rate|session|weekly)[ _-]limit|hit your .{0,20}limit|quota|credit balance/i;
const NOT_FOUND = 127;

/** The shell line that starts the agent. Words after a preset's name, such as `--model opus`, are passed on. */
export function launchOf(command: string, server: SeatServer, inherited: NodeJS.ProcessEnv) {
  const { preset, rest } = presetIn(command);
  const kept = Object.entries(inherited).filter(([name]) => !TELLTALE.test(name) && !preset?.foreign.test(name));
  const env = { ...Object.fromEntries(kept), ...preset?.env, CLEANROOM_MCP_CONFIG: server.configFile };
  if (preset) return { line: `${shellLine([preset.program, ...preset.args(server)])}${rest}`, env };
  return { line: command.replaceAll("{mcp_config}", () => shellLine([server.configFile])), env };
}

/** The program that a preset needs on PATH. */
export function presetProgram(command: string): string | undefined {
  return presetIn(command).preset?.program;
}

/** Why an agent that ended without finishing its session cannot go on for now. Undefined: it simply gave out. */
export function agentFault(ending: {
  text: string;
  exitCode: number | undefined;
  called: boolean;
}): ModelError | undefined {
  const { text, exitCode, called } = ending;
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
      "Install it, or give its absolute path with `cleanroom amend --model`.",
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
    "Check that it is logged in and starts the MCP server `cleanroom`, then resume.",
  );
}

function presetIn(command: string): { preset: Preset | undefined; rest: string } {
  const [name = ""] = command.split(" ", 1);
  return { preset: Object.hasOwn(PRESETS, name) ? PRESETS[name] : undefined, rest: command.slice(name.length) };
}
