import { UserError } from "../support/errors.js";
import { type ApiModel, apiModel } from "./api-model.js";
import { ModelError } from "./model.js";
import type { Endpoint } from "./protocol.js";
import type { ApiSeat } from "./seat.js";

interface ConnectOptions {
  /** The only source of keys, and of the vendors' base URLs. */
  env: NodeJS.ProcessEnv;
  /** Required for a `compatible` seat, and ignored for the others. */
  baseUrl?: string;
  /** How long a server may send nothing. */
  idleSeconds?: number;
}

// Reasoning models and small local machines can be quiet for minutes.
const IDLE_SECONDS = 600;

const PROVIDERS = {
  anthropic: {
    keyVariable: "ANTHROPIC_API_KEY",
    vendor: { urlVariable: "ANTHROPIC_BASE_URL", url: "https://api.anthropic.com" },
    load: async () => (await import("./anthropic.js")).anthropicProtocol,
  },
  openai: {
    keyVariable: "OPENAI_API_KEY",
    vendor: { urlVariable: "OPENAI_BASE_URL", url: "https://api.openai.com/v1" },
    load: async () => (await import("./responses.js")).responsesProtocol,
  },
  compatible: {
    keyVariable: "CLEAN_ROOM_COMPATIBLE_API_KEY",
    vendor: undefined,
    load: async () => (await import("./chat.js")).chatProtocol,
  },
} as const;

/** Checks the key and the URL, and sends nothing. */
export async function connect(seat: ApiSeat, options: ConnectOptions): Promise<ApiModel> {
  const { env, baseUrl, idleSeconds = IDLE_SECONDS } = options;
  const { keyVariable, vendor, load } = PROVIDERS[seat.kind];
  const name = `${seat.kind}:${seat.id}`;
  const key = env[keyVariable]?.trim() ?? "";
  const remedy = `Set ${keyVariable} to your API key.`;
  if (vendor && !key) throw new ModelError("key", `${name} needs a key, and ${keyVariable} is not set.`, remedy);
  if (/[^!-~]/.test(key)) throw new ModelError("key", `${keyVariable} holds characters that no key has.`, remedy);
  const url = vendor
    ? checkedUrl(env[vendor.urlVariable]?.trim() || vendor.url, vendor.urlVariable, name)
    : checkedUrl(baseUrl ?? "", "--base-url", name);
  const endpoint: Endpoint = { name, id: seat.id, url, key, keyVariable, idleSeconds };
  return apiModel(endpoint, (await load())(endpoint));
}

/** The error does not quote the URL, which may hold a password. */
function checkedUrl(text: string, setting: string, name: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !(url.username || url.password || /[?#]/.test(text))) return url.href;
  throw new UserError("BAD_BASE_URL", `${name} needs its server's address in ${setting}.`, {
    remedy: `Set ${setting} to an http or https URL with no password or query, such as http://localhost:11434/v1.`,
  });
}
