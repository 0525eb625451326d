import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Access, type Env, homeOf, pick, readSettings, textsIn } from "./preset.js";

const FROM_MACHINE = "credentials come from a program or from the machine itself, which the sandbox shuts out";

/** `services` are those of Bedrock that the client calls. */
export function awsAccess(env: Env, services: (region: string) => string[], chosenRegion?: string): Access {
  const folder = join(homeOf(env), ".aws");
  const profiles = [
    env.AWS_CONFIG_FILE || join(folder, "config"),
    env.AWS_SHARED_CREDENTIALS_FILE || join(folder, "credentials"),
  ].filter(existsSync);
  const text = profiles.map((file) => readFileSync(file, "utf8")).join("\n");
  const stated = (key: string) =>
    textsIn([...text.matchAll(new RegExp(`^${key} *= *([\\w-]+)`, "gm"))].map((at) => at[1]));
  const named = chosenRegion || env.AWS_REGION || env.AWS_DEFAULT_REGION;
  const regions = textsIn([
    ...(named ? [named] : [...stated("region"), "us-east-1"]),
    env.ANTHROPIC_SMALL_FAST_MODEL_AWS_REGION,
  ]);
  const kept = pick(env, /^AWS_(?!CONTAINER_)/);
  const models = [...regions.flatMap(services), ...textsIn(Object.values(pick(env, /^AWS_ENDPOINT_URL/)))];
  const files = textsIn([env.AWS_CA_BUNDLE]);
  if (env.AWS_BEARER_TOKEN_BEDROCK || (env.AWS_ACCESS_KEY_ID && !env.AWS_PROFILE))
    return { env: kept, addresses: models, files };

  const logins = [
    ...["sts", ...regions.map((region) => `sts.${region}`)],
    ...stated("sso_region").flatMap((region) => [`portal.sso.${region}`, `oidc.${region}`]),
  ];
  const usable = env.AWS_WEB_IDENTITY_TOKEN_FILE || /^(aws_access_key_id|sso_|web_identity)/m.test(text);
  return {
    env: kept,
    addresses: [...models, ...logins.map((host) => `https://${host}.amazonaws.com`)],
    files: [...files, ...profiles, join(folder, "sso"), ...textsIn([env.AWS_WEB_IDENTITY_TOKEN_FILE])],
    obstacle: usable && !/^credential_(process|source)/m.test(text) ? undefined : `its AWS ${FROM_MACHINE}`,
  };
}

export function vertexAccess(env: Env): Access {
  const regions = textsIn([env.CLOUD_ML_REGION || "us-east5", ...Object.values(pick(env, /^VERTEX_REGION_/))]);
  const hosts = regions.map((region) => {
    if (region === "global") return "aiplatform";
    return region.includes("-") ? `${region}-aiplatform` : `aiplatform.${region}.rep`;
  });
  const settings = env.CLOUDSDK_CONFIG || join(homeOf(env), ".config/gcloud");
  const file = env.GOOGLE_APPLICATION_CREDENTIALS || join(settings, "application_default_credentials.json");
  const usable = existsSync(file) && !readSettings(file).credential_source;
  return {
    env: {
      ...pick(env, /^(CLOUD_ML_REGION|VERTEX_REGION_\w+|GCLOUD_PROJECT|GOOGLE_CLOUD_\w+)$/),
      ...(usable && { GOOGLE_APPLICATION_CREDENTIALS: file }),
    },
    addresses: [...hosts, "oauth2", "www", "iamcredentials"].map((host) => `https://${host}.googleapis.com`),
    files: [file],
    obstacle: usable ? undefined : `its Google ${FROM_MACHINE}`,
  };
}

export function foundryAccess(env: Env): Access {
  const resources = textsIn([env.ANTHROPIC_FOUNDRY_RESOURCE]).map((name) => `https://${name}.services.ai.azure.com`);
  if (env.ANTHROPIC_FOUNDRY_API_KEY || env.ANTHROPIC_FOUNDRY_AUTH_TOKEN)
    return { env: {}, addresses: resources, files: [] };
  return {
    env: pick(env, /^AZURE_(CLIENT_ID|TENANT_ID|CLIENT_SECRET|AUTHORITY_HOST)$/),
    addresses: [...resources, env.AZURE_AUTHORITY_HOST || "https://login.microsoftonline.com"],
    files: [],
    obstacle: env.AZURE_CLIENT_SECRET ? undefined : `its Azure ${FROM_MACHINE}`,
  };
}
