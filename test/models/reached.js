import { onTestFinished, vi } from "vitest";
import { connect } from "../../src/models/connect.js";
import { tempFolder } from "../support/files.js";
import { settingsFor, startGateway } from "../support/gateway.js";
import { startLoopback } from "../support/loopback-server.js";
import { READ, user } from "./seated.js";

/** Sets the process's environment, which the cloud SDKs read, with a new home, until the test ends. */
export function useSettings(settings) {
  for (const [name, value] of Object.entries({ HOME: tempFolder(), ...settings })) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

/** One request to the server at `url`. */
export async function askAt(kind, url, { env, id = "m", baseUrl = url, idleSeconds, ...request } = {}) {
  useSettings({ ...settingsFor(url), ...env });
  const model = await connect({ kind, id }, { env: process.env, baseUrl, idleSeconds });
  await model.check(request.signal);
  return model.complete({
    conversationId: "c",
    system: "Be brief.",
    tools: [READ],
    messages: [user("Go.")],
    ...request,
  });
}

/** A gateway to a model that says "Ok.". */
export async function okGateway(certificate) {
  const loopback = await startLoopback(() => ({ text: "Ok." }));
  onTestFinished(loopback.close);
  return startGateway(loopback, { certificate });
}

/** The first wait for a retry, which then ends the request. */
export async function firstWait(kind, url, options) {
  const stop = new AbortController();
  const outcome = askAt(kind, url, { ...options, signal: stop.signal, onWait: (wait) => stop.abort(wait) });
  return outcome.catch((thrown) => thrown);
}
