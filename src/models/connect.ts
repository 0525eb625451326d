import { type ApiModel, apiModel } from "./api-model.js";
import { guarded, secretsOf } from "./guard.js";
import { ModelError } from "./model.js";
import type { Endpoint } from "./protocol.js";
import { addressOf, type Given, PROVIDERS } from "./providers.js";
import { proxyFor } from "./proxy.js";
import type { ApiSeat } from "./seat.js";
import { firstSet, headersIn, idleSecondsIn } from "./settings.js";

interface ConnectOptions {
  /** The source of keys, headers, addresses and proxies. Only the clouds' own sign-in reads the process's. */
  env: NodeJS.ProcessEnv;
  /** Required for a `compatible` seat, and ignored for the others. */
  baseUrl?: string;
  /** How long a server may send nothing. */
  idleSeconds?: number;
  /** Also fetch a cloud's credentials now, rather than with the first request. */
  signIn?: boolean;
}

/** Checks the seat's settings, and sends the model's server nothing. */
export async function connect(seat: ApiSeat, options: ConnectOptions): Promise<ApiModel> {
  const { env, baseUrl, idleSeconds = idleSecondsIn(env) } = options;
  const given: Given = { name: `${seat.kind}:${seat.id}`, env, baseUrl };
  const endpoint = endpointOf(seat, given, idleSeconds);
  const protocol = await PROVIDERS[seat.kind].open(endpoint, given);
  if (options.signIn) await protocol.signIn?.();
  return apiModel(endpoint, guarded(protocol, endpoint));
}

function endpointOf({ kind, id }: ApiSeat, given: Given, idleSeconds: number): Endpoint {
  const { name, env } = given;
  const { keyVariables, needsKey, headersVariable, urlSetting } = PROVIDERS[kind];
  const { variable: keyVariable, value: key } = firstSet(env, keyVariables);
  const headers = headersIn(env, headersVariable);
  // A gateway may hold the maker's key itself, and know its callers by a header.
  const knownByHeader = Object.keys(headers).length > 0 && Boolean(env[urlSetting]?.trim());
  const remedy = `Set ${keyVariables.join(" or ")} to your key.`;
  if (needsKey && !key && !knownByHeader) {
    throw new ModelError("key", `${name} needs a key, and ${keyVariable} is not set.`, remedy);
  }
  if (/[^!-~]/.test(key)) throw new ModelError("key", `${keyVariable} holds characters that no key has.`, remedy);
  const address = addressOf(kind, given);
  const sent = { key, headers, query: address.search, proxy: proxyFor(address, env) };
  const url = address.origin + address.pathname;
  return { name, id, url, keyVariable, idleSeconds, ...sent, secrets: secretsOf(sent) };
}
