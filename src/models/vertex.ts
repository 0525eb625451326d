import { AnthropicVertex } from "@anthropic-ai/vertex-sdk";
import { type AuthClient, GoogleAuth } from "google-auth-library";
import { anthropicOptions, senderFor } from "./anthropic.js";
import { type Account, credentialsFrom, inCloud } from "./cloud.js";
import type { Endpoint, Protocol } from "./protocol.js";

const ACCOUNT: Account = {
  cloud: "Google Cloud",
  remedy:
    "Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS to a key file, or CLOUDSDK_AUTH_ACCESS_TOKEN to a fresh token.",
};

/** Claude on Google Vertex AI. */
export function vertexProtocol(endpoint: Endpoint, region: string, projectId: string): Protocol {
  const { key, headers, secrets } = endpoint;
  const auth = new GoogleAuth({ projectId, scopes: "https://www.googleapis.com/auth/cloud-platform" });
  const signIn = async () => {
    if (key || headers.authorization) return new Headers(key ? { authorization: `Bearer ${key}` } : {});
    const signed = await credentialsFrom(auth.getRequestHeaders(), endpoint, ACCOUNT);
    const token = signed.get("authorization")?.split(" ")[1];
    if (token) secrets.add(token);
    return signed;
  };
  // With a client of ours, the SDK starts no search for credentials of its own.
  const authClient = { getRequestHeaders: signIn } as AuthClient;
  const client = new AnthropicVertex({ ...anthropicOptions(endpoint), region, projectId, authClient });
  return inCloud(senderFor(client, endpoint, "last-block"), endpoint, { ...ACCOUNT, signIn });
}
