import { checkedBaseUrl, checkedUrl, QUERY_VARIABLE } from "./address.js";
import type { Endpoint, Protocol } from "./protocol.js";
import type { ApiSeat } from "./seat.js";
import { firstSet, placeIn } from "./settings.js";

/** What the user gave for one seat. */
export interface Given {
  /** The seat's full name. */
  name: string;
  env: NodeJS.ProcessEnv;
  baseUrl: string | undefined;
}

export interface Provider {
  /** As people know it. */
  title: string;
  /** The first that is set is used. */
  keyVariables: readonly [string, ...string[]];
  needsKey: boolean;
  headersVariable: string;
  /** The setting that names the server, or one in place of the maker's. */
  urlSetting: string;
  /** The address when that setting is unset. */
  makersUrl?(given: Given): string;
  /** Loads the SDK, which nothing else may import: together they would slow every command's start. */
  open(endpoint: Endpoint, given: Given): Promise<Protocol>;
}

const awsRegion = ({ env, name }: Given) =>
  placeIn(env, ["AWS_REGION", "AWS_DEFAULT_REGION"], name, "the region of your models, such as us-east-1");
const googleRegion = ({ env, name }: Given) =>
  placeIn(env, ["CLOUD_ML_REGION", "GOOGLE_CLOUD_LOCATION"], name, "global, or a region such as us-east5");
const googleProject = ({ env, name }: Given) =>
  placeIn(env, ["ANTHROPIC_VERTEX_PROJECT_ID", "GOOGLE_CLOUD_PROJECT"], name, "the id of your Google Cloud project");

export const PROVIDERS: Record<ApiSeat["kind"], Provider> = {
  anthropic: {
    title: "Anthropic",
    keyVariables: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
    needsKey: true,
    headersVariable: "ANTHROPIC_CUSTOM_HEADERS",
    urlSetting: "ANTHROPIC_BASE_URL",
    makersUrl: () => "https://api.anthropic.com",
    open: async (endpoint) => (await import("./anthropic.js")).anthropicProtocol(endpoint),
  },
  openai: {
    title: "OpenAI",
    keyVariables: ["OPENAI_API_KEY"],
    needsKey: true,
    headersVariable: "OPENAI_CUSTOM_HEADERS",
    urlSetting: "OPENAI_BASE_URL",
    makersUrl: () => "https://api.openai.com/v1",
    open: async (endpoint) => (await import("./responses.js")).responsesProtocol(endpoint),
  },
  compatible: {
    title: "a compatible server",
    keyVariables: ["CLEAN_ROOM_COMPATIBLE_API_KEY"],
    needsKey: false,
    headersVariable: "CLEAN_ROOM_COMPATIBLE_CUSTOM_HEADERS",
    urlSetting: "--base-url",
    open: async (endpoint) => (await import("./chat.js")).chatProtocol(endpoint),
  },
  azure: {
    title: "Azure OpenAI",
    keyVariables: ["AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"],
    needsKey: true,
    headersVariable: "CLEAN_ROOM_AZURE_CUSTOM_HEADERS",
    urlSetting: "AZURE_OPENAI_ENDPOINT",
    open: async (endpoint, { env }) => (await import("./azure.js")).azureProtocol(endpoint, env),
  },
  bedrock: {
    title: "Amazon Bedrock",
    keyVariables: ["AWS_BEARER_TOKEN_BEDROCK"],
    needsKey: false,
    headersVariable: "CLEAN_ROOM_BEDROCK_CUSTOM_HEADERS",
    urlSetting: "ANTHROPIC_BEDROCK_BASE_URL",
    makersUrl: (given) => `https://bedrock-runtime.${awsRegion(given)}.amazonaws.com`,
    open: async (endpoint, given) =>
      (await import("./bedrock.js")).bedrockProtocol(endpoint, awsRegion(given), given.env),
  },
  vertex: {
    title: "Google Vertex AI",
    keyVariables: ["CLOUDSDK_AUTH_ACCESS_TOKEN"],
    needsKey: false,
    headersVariable: "CLEAN_ROOM_VERTEX_CUSTOM_HEADERS",
    urlSetting: "ANTHROPIC_VERTEX_BASE_URL",
    makersUrl: (given) => `https://${vertexHost(googleRegion(given))}/v1`,
    open: async (endpoint, given) =>
      (await import("./vertex.js")).vertexProtocol(endpoint, googleRegion(given), googleProject(given)),
  },
};

/** Where a seat's requests go, with the query that each of them carries. */
export function addressOf(kind: ApiSeat["kind"], given: Given): URL {
  const { urlSetting, makersUrl } = PROVIDERS[kind];
  if (kind !== "compatible") {
    return checkedUrl(given.env[urlSetting]?.trim() || makersUrl?.(given) || "", urlSetting, given.name);
  }
  const url = checkedBaseUrl(given.baseUrl, given.name);
  const more = firstSet(given.env, [QUERY_VARIABLE]).value.replace(/^\?/, "");
  url.search = [url.search.slice(1), more].filter(Boolean).join("&");
  return url;
}

function vertexHost(region: string): string {
  if (region === "global") return "aiplatform.googleapis.com";
  return region === "us" || region === "eu"
    ? `aiplatform.${region}.rep.googleapis.com`
    : `${region}-aiplatform.googleapis.com`;
}
