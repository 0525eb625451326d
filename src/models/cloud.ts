import { systemCode } from "../support/errors.js";
import { untilAborted } from "./guard.js";
import { ModelError } from "./model.js";
import { type Endpoint, type Protocol, StreamError } from "./protocol.js";

const SIGN_IN_SECONDS = 60;
const NETWORK_FAULT = /^(ECONN\w+|ETIMEDOUT|EAI_AGAIN|ENOTFOUND|E(HOST|NET)UNREACH|EPIPE|TimeoutError)$/;
/** AWS answers 403 both to credentials that it does not accept and to those that lack a right. */
const STALE = /security token|signature|API key|expired/i;

/** How a seat signs in to its cloud. */
export interface Account {
  cloud: string;
  remedy: string;
}

/** What the clouds' libraries throw. */
type SignInError = Error & { status?: number; $metadata?: { httpStatusCode?: number } };

/**
 * Bounds a library's search for credentials, and tells a passing failure from a lasting one. The library's words are
 * left out: they can quote a key file or a helper's output.
 */
export async function credentialsFrom<T>(
  search: Promise<T>,
  { name }: Endpoint,
  { cloud, remedy }: Account,
): Promise<T> {
  try {
    return await untilAborted(search, AbortSignal.timeout(SIGN_IN_SECONDS * 1000));
  } catch (thrown) {
    const error = thrown as SignInError;
    const status = error.status ?? error.$metadata?.httpStatusCode;
    const network = [systemCode(error), error.name].find((code) => NETWORK_FAULT.test(String(code)));
    if (network || status === 429 || (status ?? 0) >= 500) {
      throw new StreamError(`signing in to ${cloud} failed (${network ?? status})`);
    }
    const what = status
      ? `could not sign in to ${cloud}, which answered ${status}`
      : `found no usable ${cloud} credentials`;
    throw new ModelError("key", `${name} ${what}.`, remedy);
  }
}

/** A cloud's protocol, whose refusals name the way to sign in. The clouds have no look-up. */
export function inCloud(
  send: Protocol["send"],
  endpoint: Endpoint,
  { cloud, remedy, signIn }: Account & { signIn?: () => Promise<unknown> },
): Protocol {
  const failure = (what: string, fault: "key" | "unavailable" = "key", advice = remedy) =>
    new ModelError(fault, `${endpoint.name}: ${what}.`, advice);
  return {
    name: "anthropic",
    send: (request, meter) =>
      send(request, meter).catch((error) => {
        const refused = error?.status === 401 || (error?.status === 403 && STALE.test(error.message));
        throw refused ? failure(`${cloud} did not accept the credentials, which may have expired`) : error;
      }),
    lookUp: async () => undefined,
    signIn: async () =>
      signIn?.().catch((error) => {
        throw error instanceof StreamError
          ? failure(error.message, "unavailable", "Check the network and the proxy.")
          : error;
      }),
  };
}
