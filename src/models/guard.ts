import { OPEN_PARAMETER } from "./address.js";
import { ModelError } from "./model.js";
import type { Endpoint, Protocol } from "./protocol.js";

/** A shorter value is a label such as `red` or `1`, and hiding it would garble the server's words. */
const SHORTEST_SECRET = 6;

/** Each call ends with its signal, whatever an SDK is waiting for, and no error that it throws holds a secret. */
export function guarded(protocol: Protocol, { secrets }: Endpoint): Protocol {
  const guard = <T>(work: Promise<T>, signal?: AbortSignal) =>
    untilAborted(work, signal).catch((error) => {
      signal?.throwIfAborted();
      // The SDKs call all that fails beneath them a connection error.
      throw hidden(error?.cause instanceof ModelError ? error.cause : error, secrets);
    });
  return {
    ...protocol,
    send: (request, meter) => guard(protocol.send(request, meter), request.signal),
    lookUp: (signal) => guard(protocol.lookUp(signal), signal),
  };
}

/** All that is sent for an endpoint and may be a secret, in each spelling that a server could quote. */
export function secretsOf({ key, headers, query, proxy }: Pick<Endpoint, "key" | "headers" | "query" | "proxy">) {
  const parameters = query
    .slice(1)
    .split("&")
    .filter((pair) => !OPEN_PARAMETER.test(pair.replace(/=.*/, "")))
    .map((pair) => pair.replace(/^[^=]*=/, ""));
  const values = [
    key,
    ...Object.values(headers).flatMap((value) => [value, value.replace(/^\w+ +/, "")]),
    ...parameters.flatMap((value) => [value, new URLSearchParams(`v=${value}`).get("v") ?? ""]),
    ...(proxy
      ? [proxy.url.password, proxy.login.replace(/^[^:]*:/, ""), Buffer.from(proxy.login).toString("base64")]
      : []),
  ];
  const long = values.filter((value) => value.length >= SHORTEST_SECRET);
  return new Set(long.flatMap((value) => [value, JSON.stringify(value).slice(1, -1)]));
}

export function untilAborted<T>(work: Promise<T>, signal?: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}

/** Changes the error in place, so that it keeps its class and its status. */
function hidden(error: unknown, secrets: Set<string>): unknown {
  if (!(error instanceof Error) || error instanceof DOMException) return error;
  const longestFirst = [...secrets].sort((a, b) => b.length - a.length);
  const hide = (text: string) => longestFirst.reduce((rest, secret) => rest.replaceAll(secret, "[key]"), text);
  error.message = hide(error.message);
  error.stack &&= hide(error.stack);
  if ("error" in error && error.error) {
    error.error = JSON.parse(JSON.stringify(error.error), (_, value) =>
      typeof value === "string" ? hide(value) : value,
    );
  }
  hidden(error.cause, secrets);
  return error;
}
