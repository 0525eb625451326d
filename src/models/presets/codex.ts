import { existsSync } from "node:fs";
import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { shellLine } from "../../support/text.js";
import { ModelError } from "../model.js";
import { awsAccess } from "./clouds.js";
import {
  type Access,
  CALL_SECONDS,
  CERTIFICATES,
  type Env,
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

const FEATURES = [
  ...["shell_tool", "unified_exec", "shell_snapshot", "view_image", "image_generation", "browser_use", "computer_use"],
  ...["memories", "hooks", "apps", "plugins", "tool_suggest", "multi_agent", "goals", "sleep_tool"],
];
const MODEL_SETTINGS = [
  /^model(_provider|_reasoning_\w+|_verbosity|_context_window|_auto_compact_token_limit|_catalog_json)?$/,
  /^(service_tier|oss_provider|(openai|chatgpt)_base_url|forced_(login_method|chatgpt_workspace_id))$/,
  /^cli_auth_credentials_store$/,
];
const MODEL_VARIABLES = /^(OPENAI_|CODEX_(API_KEY|ACCESS_TOKEN|CA_CERTIFICATE|OSS_\w+|REFRESH_TOKEN_URL_OVERRIDE)$)/;
const LOCAL_SERVERS: Record<string, string> = { ollama: "http://localhost:11434", lmstudio: "http://localhost:1234" };

export const codex: Preset = {
  program: "codex",
  foreign: /^ANTHROPIC_/,
  setUp(env, words) {
    const folder = env.CODEX_HOME || join(homeOf(env), ".codex");
    const { value: profile, rest } = takeFlag(words, ["--profile", "-p"]);
    const settings = settingsOf(env, folder, profile, rest);
    const name = textOf(settings.model_provider) ?? "openai";
    const { provider, variables, keyCommand } = withoutSecrets(tableOf(tableOf(settings.model_providers)[name]));
    const named = textsIn([provider.env_key, ...Object.values(tableOf(provider.env_http_headers))]);
    const service = serviceOf(env, folder, settings, provider, /\s--oss\b/.test(rest));
    return {
      rest,
      proxyEnv: pick(env, PROXIES),
      access: {
        ...service,
        keyCommand,
        env: {
          ...pick(env, MODEL_VARIABLES, CERTIFICATES),
          ...Object.fromEntries(named.map((variable) => [variable, env[variable]])),
          ...variables,
          ...service.env,
        },
        files: [
          ...service.files,
          ...textsIn([
            settings.model_catalog_json,
            env.CODEX_CA_CERTIFICATE,
            ...Object.values(pick(env, CERTIFICATES)),
          ]),
        ],
      },
      args: ({ command, args, keyArgv }) => {
        const auth = keyCommand && {
          ...pick(tableOf(provider.auth), /_ms$/),
          command: keyArgv[0],
          args: keyArgv.slice(1),
        };
        return [
          ...["exec", "--ephemeral", "--ignore-user-config", "--skip-git-repo-check", "--sandbox", "read-only"],
          ...Object.entries({
            ...pick(settings, ...MODEL_SETTINGS),
            ...(Object.keys(provider).length > 0 && {
              model_providers: { [name]: { ...provider, ...(auth && { auth }) } },
            }),
            ...Object.fromEntries(FEATURES.map((feature) => [`features.${feature}`, false])),
            web_search: "disabled",
            project_doc_max_bytes: 0,
            "analytics.enabled": false,
            approval_policy: "never",
            "skills.bundled.enabled": false,
            "mcp_servers.cleanroom.command": command,
            "mcp_servers.cleanroom.args": args,
            "mcp_servers.cleanroom.required": true,
            "mcp_servers.cleanroom.tool_timeout_sec": CALL_SECONDS,
            "mcp_servers.cleanroom.default_tools_approval_mode": "approve",
          }).flatMap(([key, value]) => ["-c", `${key}=${inlineToml(value)}`]),
        ];
      },
    };
  },
};

/** The files, then the profile, then the user's own `-c` words. */
function settingsOf(env: Env, folder: string, profile: string | undefined, rest: string): Settings {
  const read = (file: string) => readSettings(file, parseToml);
  const system = systemFolder(env, "codex");
  const base = merged(read(join(system, "config.toml")), read(join(folder, "config.toml")));
  const chosen = profile ?? textOf(base.profile);
  const file = join(folder, `${chosen}.config.toml`);
  const table = chosen && tableOf(base.profiles)[chosen];
  if (profile && !table && !existsSync(file))
    throw new ModelError(
      "request",
      `Codex has no profile ${profile}.`,
      `Write ${file}, or name another with \`cleanroom amend --model\`.`,
    );
  const layers = [
    tableOf(table),
    chosen ? read(file) : {},
    ...overridesIn(rest),
    read(join(system, "managed_config.toml")),
  ];
  return layers.reduce(merged, base);
}

/** As Codex does, this takes a value that is no TOML for a string. */
function overridesIn(words: string): Settings[] {
  const found = words.matchAll(/\s(?:-c|--config)[ =]+((?:'[^']*'|"(?:\\.|[^"\\])*"|[^\s'"])+)/g);
  return [...found].flatMap(([, word = ""]) => {
    const pair = word.replace(
      /'([^']*)'|"((?:\\.|[^"\\])*)"/g,
      (_, single, double) => single ?? double.replace(/\\(["\\])/g, "$1"),
    );
    for (const text of [pair, pair.replace(/=(.*)/s, (_, value) => `=${JSON.stringify(value)}`)]) {
      try {
        return [parseToml(text)];
      } catch {
        // Codex itself reports a word that is neither.
      }
    }
    return [];
  });
}

function merged(under: Settings, over: Settings): Settings {
  const deeper = Object.entries(over).map(([name, value]) => [
    name,
    tableOf(value) === value ? merged(tableOf(under[name]), tableOf(value)) : value,
  ]);
  return { ...under, ...Object.fromEntries(deeper) };
}

/** Every user of a machine can read a command line, so a provider's token and headers go in variables. */
function withoutSecrets({ experimental_bearer_token: token, http_headers, ...provider }: Settings) {
  const headers = Object.entries(tableOf(http_headers)).map(([name, value], at) => ({
    name,
    value,
    variable: `CODEX_SEAT_HEADER_${at}`,
  }));
  const variables: Env = Object.fromEntries(headers.map(({ variable, value }) => [variable, `${value}`]));
  if (headers.length > 0) {
    const moved = Object.fromEntries(headers.map(({ name, variable }) => [name, variable]));
    provider.env_http_headers = { ...moved, ...tableOf(provider.env_http_headers) };
  }
  if (token && !provider.env_key) {
    provider.env_key = "CODEX_SEAT_TOKEN";
    variables.CODEX_SEAT_TOKEN = `${token}`;
  }
  const { command, args, cwd } = tableOf(provider.auth);
  const line = textOf(command) && shellLine([`${command}`, ...(Array.isArray(args) ? args.map(String) : [])]);
  return { provider, variables, keyCommand: line && cwd ? `${shellLine(["cd", `${cwd}`])} && ${line}` : line };
}

function serviceOf(env: Env, folder: string, settings: Settings, provider: Settings, isLocal: boolean): Access {
  const name = textOf(settings.model_provider) ?? "openai";
  if (isLocal || (Object.hasOwn(LOCAL_SERVERS, name) && !provider.base_url)) {
    const given = env.CODEX_OSS_BASE_URL || (env.CODEX_OSS_PORT && `http://localhost:${env.CODEX_OSS_PORT}`);
    return {
      env: {},
      addresses: given ? [given] : textsIn(isLocal ? Object.values(LOCAL_SERVERS) : [LOCAL_SERVERS[name]]),
      files: [],
    };
  }
  const gateways = textsIn(name === "openai" ? [settings.openai_base_url] : [provider.base_url]);
  if (provider.gateway_oauth)
    return { env: {}, addresses: [], files: [], obstacle: "its gateway has a login of its own" };
  if (provider.aws || name.startsWith("amazon-bedrock")) {
    const { region, profile } = tableOf(provider.aws);
    const services = (at: string) => [
      ...gateways,
      `https://bedrock-mantle.${at}.api.aws`,
      `https://bedrock-runtime.${at}.amazonaws.com`,
    ];
    return awsAccess({ ...env, AWS_PROFILE: textOf(profile) ?? env.AWS_PROFILE }, services, textOf(region));
  }
  if (name !== "openai" && gateways.length > 0 && !provider.requires_openai_auth)
    return { env: {}, addresses: gateways, files: [] };

  const file = join(folder, "auth.json");
  const stored = readSettings(file);
  const renewal = env.CODEX_REFRESH_TOKEN_URL_OVERRIDE || "https://auth.openai.com";
  const isSubscription = !env.CODEX_API_KEY && Boolean(stored.tokens || env.CODEX_ACCESS_TOKEN);
  const own = isSubscription ? [textOf(settings.chatgpt_base_url) ?? "https://chatgpt.com", renewal] : [];
  const usual = gateways.length > 0 || isSubscription ? gateways : ["https://api.openai.com"];
  const store = textOf(settings.cli_auth_credentials_store) ?? "file";
  const inKeyring = store === "keyring" || (store === "auto" && !existsSync(file));
  return {
    env: {},
    addresses: [...usual, ...own, ...textsIn([env.OPENAI_BASE_URL])],
    files: [],
    login: existsSync(file) ? { file, inHome: ".codex/auth.json" } : undefined,
    obstacle: inKeyring && !env.CODEX_API_KEY ? "its login is in the system's keyring" : undefined,
  };
}

/** The TOML library writes only whole documents. */
function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(",")}]`;
  if (tableOf(value) !== value) return JSON.stringify(value);
  const fields = Object.entries(tableOf(value)).map(([name, field]) => `${JSON.stringify(name)}=${inlineToml(field)}`);
  return `{${fields.join(",")}}`;
}
