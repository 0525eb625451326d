import { existsSync } from "node:fs";
import { join } from "node:path";
import { shellLine } from "../../support/text.js";
import { ModelError } from "../model.js";
import { awsAccess, foundryAccess, vertexAccess } from "./clouds.js";
import {
  type Access,
  CALL_SECONDS,
  CERTIFICATES,
  type Env,
  fromHome,
  homeOf,
  PROXIES,
  type Preset,
  pick,
  readSettings,
  type Settings,
  systemFolder,
  tableOf,
  takeFlag,
  textOf,
  textsIn,
} from "./preset.js";

/** `CLAUDE_CODE_EXTRA_BODY` is not among them: it can add tools to a request. */
const MODEL_VARIABLES = [
  /^ANTHROPIC_/,
  /^CLAUDE_CODE_(USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC_AWS|GATEWAY)|SKIP_\w+_AUTH|OAUTH_TOKEN|CERT_STORE)$/,
  /^CLAUDE_CODE_(CLIENT_(CERT|KEY|KEY_PASSPHRASE)|API_KEY_HELPER_TTL_MS|MAX_(OUTPUT_TOKENS|RETRIES)|EFFORT_LEVEL)$/,
  /^CLAUDE_CODE_DISABLE_(EXPERIMENTAL_BETAS|1M_CONTEXT|ADAPTIVE_THINKING)$/,
  /^(API_TIMEOUT_MS|MAX_THINKING_TOKENS|DISABLE_PROMPT_CACHING\w*)$/,
  CERTIFICATES,
];
const FILE_VARIABLES = [CERTIFICATES, /^(CLAUDE_CODE_CLIENT_(CERT|KEY)|ANTHROPIC_IDENTITY_TOKEN_FILE)$/];
const MODEL_SETTINGS = /^(model|modelOverrides|effortLevel|alwaysThinkingEnabled|forceLogin\w+)$/;
/** Programs of the user's that log in to a cloud. They need the user's own machine. */
const CLOUD_COMMANDS = /^(awsAuthRefresh|awsCredentialExport|gcpAuthRefresh)$/;
const OWN_SERVICE = "https://api.anthropic.com";

const SWITCHES = {
  CLAUDE_CODE_DISABLE_ATTACHMENTS: "1",
  CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1",
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  ENABLE_TOOL_SEARCH: "false",
  MCP_TOOL_TIMEOUT: String(CALL_SECONDS * 1000),
};

export const claudeCode: Preset = {
  program: "claude",
  foreign: /^(OPENAI_|CLAUDE_CODE_EXTRA_BODY$)/,
  setUp(inherited, words) {
    const folder = inherited.CLAUDE_CONFIG_DIR || join(homeOf(inherited), ".claude");
    const { value: given, rest } = takeFlag(words, ["--settings"]);
    const state = readSettings(join(inherited.CLAUDE_CONFIG_DIR || homeOf(inherited), ".claude.json"));
    const layers = [
      { env: state.env },
      readSettings(join(folder, "settings.json")),
      given ? givenSettings(given, inherited) : {},
      readSettings(join(systemFolder(inherited, "claude-code"), "managed-settings.json")),
    ];
    const settings: Settings = Object.assign({}, ...layers);
    const stated = layers.flatMap(({ env }) => Object.entries(tableOf(env)).map(([name, value]) => [name, `${value}`]));
    const env: Env = { ...inherited, ...Object.fromEntries(stated) };
    const keyCommand = textOf(settings.apiKeyHelper);
    const service = cloudOf(env, settings) ?? ownService(env, folder, keyCommand ? undefined : state);
    return {
      rest,
      proxyEnv: pick(env, PROXIES),
      access: {
        ...service,
        keyCommand,
        env: { ...pick(env, ...MODEL_VARIABLES), ...service.env, ...SWITCHES },
        addresses: [...textsIn(Object.values(pick(env, /^ANTHROPIC_(\w+_)?BASE_URL$/))), ...service.addresses],
        files: [...service.files, ...textsIn(Object.values(pick(env, ...FILE_VARIABLES)))],
      },
      args: ({ configFile, keyArgv }) => {
        const kept = pick(settings, MODEL_SETTINGS, ...(service.obstacle ? [CLOUD_COMMANDS] : []));
        return [
          ["--print", "--no-session-persistence", "--disable-slash-commands"],
          ["--tools", ""],
          ["--setting-sources", ""],
          ["--settings", JSON.stringify({ ...kept, apiKeyHelper: keyCommand && shellLine(keyArgv) })],
          ["--mcp-config", configFile, "--strict-mcp-config"],
          ["--allowedTools", "mcp__cleanroom"],
          ["--permission-mode", "dontAsk"],
        ].flat();
      },
    };
  },
};

/** `--settings` takes a file, or the JSON itself. */
function givenSettings(given: string, env: Env): Settings {
  const file = fromHome(given, env);
  if (existsSync(file)) return readSettings(file);
  try {
    return tableOf(JSON.parse(given));
  } catch {
    throw new ModelError(
      "request",
      "The agent's --settings is neither a file nor JSON.",
      "Give an absolute path with `cleanroom amend --model`.",
    );
  }
}

/** `state` is the client's own file, where a login to the Console leaves a key. */
function ownService(env: Env, folder: string, state: Settings | undefined): Access {
  const addresses = env.ANTHROPIC_BASE_URL ? [] : [OWN_SERVICE];
  if (!state || env.ANTHROPIC_API_KEY || env.ANTHROPIC_AUTH_TOKEN || env.CLAUDE_CODE_OAUTH_TOKEN)
    return { env: {}, addresses, files: [] };
  const file = join(folder, ".credentials.json");
  if (readSettings(file).claudeAiOauth) {
    const login = { file, inHome: ".claude/.credentials.json", fields: ["claudeAiOauth"] };
    return { env: {}, addresses: [...addresses, "https://platform.claude.com"], files: [], login };
  }
  const key = textOf(state.primaryApiKey);
  if (key) return { env: { ANTHROPIC_API_KEY: key }, addresses, files: [] };
  const obstacle = env.ANTHROPIC_BASE_URL ? undefined : "no key or login of its was found to take into the sandbox";
  return { env: {}, addresses, files: [], obstacle };
}

function cloudOf(env: Env, settings: Settings): Access | undefined {
  const isOn = (name: string) => /^(1|true|yes|on)$/i.test(env[`CLAUDE_CODE_${name}`] ?? "");
  const clouds: Record<string, () => Access> = {
    BEDROCK: () =>
      awsAccess(env, (at) => ["bedrock-runtime", "bedrock"].map((name) => `https://${name}.${at}.amazonaws.com`)),
    MANTLE: () => awsAccess(env, (at) => [`https://bedrock-mantle.${at}.api.aws`]),
    ANTHROPIC_AWS: () => awsAccess(env, (at) => [`https://aws-external-anthropic.${at}.api.aws`]),
    VERTEX: () => vertexAccess(env),
    FOUNDRY: () => foundryAccess(env),
  };
  const [name, find] = Object.entries(clouds).find(([name]) => isOn(`USE_${name}`)) ?? [];
  if (!find) return undefined;
  const access = find();
  // A gateway stands in for the cloud, and signs the requests itself.
  if (isOn(`SKIP_${name}_AUTH`)) {
    const env = pick(access.env, /REGION|PROJECT|BEARER/);
    return { env, addresses: [], files: [] };
  }
  if (settings.awsCredentialExport)
    return { ...access, obstacle: "its cloud credentials come from a program of the user's" };
  return access;
}
