import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { extract } from "tar";
import { expect, test } from "vitest";
import { cleanroom } from "./support/cli.js";
import { tempFolder, writeTree } from "./support/files.js";
import { hasOpenssl, newCertificate, settingsFor, startGateway, startProxy } from "./support/gateway.js";
import { call, handIn, scriptedTask } from "./support/scripted.js";

const ADDRESSES = {
  azure: "AZURE_OPENAI_ENDPOINT",
  bedrock: "ANTHROPIC_BEDROCK_BASE_URL",
  vertex: "ANTHROPIC_VERTEX_BASE_URL",
};

const lookFirst = (files) => [[call("list_files")], handIn(files)];

test.skipIf(!hasOpenssl)("a run finishes on three clouds behind a proxy, and no secret reaches a file", async () => {
  const domain_overrides = { contaminated: "bedrock:global.anthropic.claude-opus-5-5" };
  const role_overrides = [{ role: "clean-architect", model: "vertex:claude-opus-5-5" }];
  const config = { model_preferences: { domain_overrides, role_overrides } };
  const script = Object.fromEntries(["sanitize", "plan", "polish"].map((step) => [step, lookFirst]));
  const room = await scriptedTask({ model: "azure:my-deployment", config, script });
  const [certificate, proxy] = [newCertificate(), await startProxy("me:secret-proxy")];
  const env = {
    ...settingsFor("http://127.0.0.1:9"),
    HOME: writeTree(join(room.home, "user"), { ".profile": "" }),
    HTTPS_PROXY: `http://me:secret-proxy@${proxy.host}`,
    NODE_EXTRA_CA_CERTS: certificate.file,
  };
  const gateways = {};
  for (const [kind, variable] of Object.entries(ADDRESSES)) {
    gateways[kind] = await startGateway(room.server, { certificate, isBusyAtFirst: true });
    env[variable] = `${gateways[kind].origin}?code=secret-${kind}-query`;
  }
  const command = (...args) => cleanroom([...args, "--task", room.task.dir, "--json"], { env });

  const run = await command("run", "--unattended");
  expect(run.json.stop.id).toBe("coverage-complete");
  const seen = Object.values(gateways).flatMap((gateway) => gateway.seen);
  expect(proxy.tunnels).toHaveLength(seen.length);
  expect(gateways.vertex.seen[0].url).toBe(
    "/projects/my-project/locations/us-east5/publishers/anthropic/models/claude-opus-5-5:streamRawPredict?code=secret-vertex-query",
  );
  for (const [kind, gateway] of Object.entries(gateways)) {
    expect(new Set(JSON.stringify(gateway.seen).match(/secret-\w+/g))).toEqual(new Set([`secret-${kind}`]));
    expect(gateway.seen.map(({ body }) => body).join()).toMatch(/"(tool_result|function_call_output)"/);
  }

  const file = join(tempFolder(), "evidence.tgz");
  const made = [
    await command("recording", "export", "--out", join(room.home, "recording")),
    await command("package", "--out", file),
  ];
  expect(made.map(({ exitCode }) => exitCode)).toEqual([0, 0]);
  await extract({ file, cwd: env.HOME });
  const files = readdirSync(room.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const written = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1"));
  const all = [...written, ...[run, ...made].map(({ stdout, stderr }) => stdout + stderr)].join("\n");
  expect(all).toContain("Busy: /openai/v1/responses?code=[key]");
  expect(all.match(/secret-(azure|bedrock|vertex|proxy|anthropic|openai)|AKIDDUMMY/g)).toBeNull();
});
