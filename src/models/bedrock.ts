import { AnthropicBedrock } from "@anthropic-ai/bedrock-sdk";
import { AnthropicError } from "@anthropic-ai/sdk";
import { fromNodeProviderChain } from "@aws-sdk/credential-providers";
import { anthropicOptions, senderFor } from "./anthropic.js";
import { type Account, credentialsFrom, inCloud } from "./cloud.js";
import { watched } from "./progress.js";
import { type Endpoint, type Protocol, StreamError } from "./protocol.js";
import { agentFor, proxyFor } from "./proxy.js";

const ACCOUNT: Account = {
  cloud: "AWS",
  remedy:
    "Set AWS_BEARER_TOKEN_BEDROCK, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE (after `aws sso login`, if it uses that).",
};

/** Models whose ids end in a version, such as `-v1:0`, refuse the SDK's own version of the API. */
const VERSIONED = /-v\d+(:\d+)?$/;

/** Claude on Amazon Bedrock. */
export async function bedrockProtocol(endpoint: Endpoint, region: string, env: NodeJS.ProcessEnv): Promise<Protocol> {
  const { key, headers, id, idleSeconds } = endpoint;
  const signIn = key || headers.authorization ? undefined : await credentialChain(endpoint, region, env);
  const client = new AnthropicBedrock({
    ...anthropicOptions(endpoint),
    // The signature covers the query.
    defaultQuery: Object.fromEntries(new URLSearchParams(endpoint.query)),
    awsRegion: region,
    apiKey: key || null,
    skipAuth: Boolean(headers.authorization),
    providerChainResolver: signIn && (async () => signIn),
    middleware: [
      async (request, next) => {
        const response = await next(request);
        return response.ok && response.body ? new Response(watched(response.body, idleSeconds), response) : response;
      },
    ],
  });
  const version = VERSIONED.test(id) && { "anthropic-version": "bedrock-2023-05-31" };
  const send = senderFor(client, { ...endpoint, headers: { ...version, ...headers } }, "last-block");
  return inCloud((request, meter) => send(request, meter).catch(translated), endpoint, { ...ACCOUNT, signIn });
}

/** AWS's own search, with its calls to STS and SSO sent through the proxy. */
async function credentialChain(endpoint: Endpoint, region: string, env: NodeJS.ProcessEnv) {
  const sts = URL.parse(env.AWS_ENDPOINT_URL_STS ?? "") ?? new URL(`https://sts.${region}.amazonaws.com`);
  const proxy = proxyFor(sts, env);
  const requestHandler = proxy && {
    [sts.protocol === "https:" ? "httpsAgent" : "httpAgent"]: await agentFor(proxy, sts),
  };
  const chain = fromNodeProviderChain({ clientConfig: { maxAttempts: 1, ...(requestHandler && { requestHandler }) } });
  return async () => {
    const credentials = await credentialsFrom(chain(), endpoint, ACCOUNT);
    const { accessKeyId, secretAccessKey, sessionToken } = credentials;
    for (const secret of [accessKeyId, secretAccessKey, sessionToken]) if (secret) endpoint.secrets.add(secret);
    return credentials;
  };
}

/** Puts Bedrock's own faults as other servers would. */
function translated(error: Error & { status?: number }): never {
  // The decoder of its frames throws these, which say nothing of where they come from.
  if (error.constructor === Error || error.constructor === AnthropicError)
    throw new StreamError("the reply was garbled");
  if (/validationException/.test(error.message)) error.status ??= 400;
  throw error;
}
