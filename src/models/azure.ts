import { chatProtocol } from "./chat.js";
import type { Endpoint, Protocol } from "./protocol.js";
import { responsesProtocol } from "./responses.js";

/** Older versions of Azure's API have only Chat Completions. */
const FIRST_WITH_RESPONSES = "2025-03";

/** Azure OpenAI, through its v1 API unless a dated version is asked for. */
export function azureProtocol(endpoint: Endpoint, env: NodeJS.ProcessEnv): Protocol {
  const { url, id, key, keyVariable } = endpoint;
  const stated = new URLSearchParams(endpoint.query).get("api-version");
  const version = stated ?? env.OPENAI_API_VERSION?.trim() ?? "";
  const added = stated === null && version && `api-version=${encodeURIComponent(version)}`;
  const query = [endpoint.query.slice(1), added].filter(Boolean).join("&");
  // The portal shows the resource's address in some places, and a whole request's in others.
  const root = `${url.replace(/\/openai(\/(v1|deployments|responses)\b.*)?\/?$|\/$/, "")}/openai`;
  const isDated = /^\d{4}-/.test(version);
  const isChat = isDated && version < FIRST_WITH_RESPONSES;
  const path = isChat ? `/deployments/${encodeURIComponent(id)}` : isDated ? "" : "/v1";
  // A key has a header of its own. An Entra token is a bearer token.
  const keyed = key &&
    keyVariable === "AZURE_OPENAI_API_KEY" && { key: "", headers: { "api-key": key, ...endpoint.headers } };
  const protocol = (isChat ? chatProtocol : responsesProtocol)({ ...endpoint, ...keyed, url: root + path, query });
  // Azure's look-up knows models and not deployments, so it would deny a good name.
  return { ...protocol, lookUp: async () => undefined };
}
