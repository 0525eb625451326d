import { setTimeout as sleep } from "node:timers/promises";
import type { ServiceInput, ServiceSettings } from "../../artifacts/service.js";
import { UserError } from "../../support/errors.js";
import { limited } from "../../support/serial.js";
import { type Exchanged, exchange, NEUTRAL_ORIGIN, type Target } from "./client/exchange.js";
import type { Bounds } from "./client/guard.js";

const PAUSE_MS = 100;
const MOST_FAILURES_IN_A_ROW = 3;
const UNREACHED = /^request 0: (the connection failed|it did not end)/;

export function boundsOf({ address, allow_writes = false, credentials }: ServiceSettings): Bounds | undefined {
  if (!address) return undefined;
  const prefix = new URL(address).pathname.replace(/\/+$/, "");
  return {
    prefix,
    allowsWrites: allow_writes,
    credentialHeader: credentials?.header.toLowerCase().replaceAll("_", "-"),
  };
}

/** Asks a service that already runs, from the controller: one request at a time, and at most ten a second. */
export function askerOf(address: string, settings: ServiceSettings, signal?: AbortSignal) {
  const inTurn = limited(1);
  return (inputs: ServiceInput[]): Promise<Exchanged[]> =>
    inTurn(async () => {
      const target = { ...targetOf(address, settings), pace: () => sleep(PAUSE_MS, undefined, { signal }) };
      const results: Exchanged[] = [];
      let failures = 0;
      for (const input of inputs) {
        const isDown: boolean = failures >= MOST_FAILURES_IN_A_ROW;
        const result = isDown ? { no_answer: "the service has stopped answering" } : await exchange(input, target);
        signal?.throwIfAborted();
        failures = isDown || ("no_answer" in result && UNREACHED.test(result.no_answer)) ? failures + 1 : 0;
        results.push(result);
      }
      return results;
    });
}

function targetOf(address: string, settings: ServiceSettings): Target {
  const origin = new URL(new URL(address).origin);
  const { credentials } = settings;
  const secret = credentials && secretIn(credentials.env);
  const echoes = secret ? echoesOf(secret) : [];
  return {
    origin,
    bounds: boundsOf(settings),
    headers: credentials && secret ? { [credentials.header]: secret } : {},
    neutral: (text) =>
      echoes
        .reduce((rest, echo) => rest.replaceAll(echo, "<credentials>"), text)
        .replaceAll(origin.origin, NEUTRAL_ORIGIN),
  };
}

function secretIn(variable: string): string {
  const value = process.env[variable]?.trim();
  if (value && /^[ -~]+$/.test(value)) return value;
  throw new UserError("NO_CREDENTIALS", `${variable} is not set, or is not one line of ASCII.`, {
    remedy: 'Set it to the whole value of the header for the service, such as "Bearer …", wherever cleanroom runs.',
  });
}

/** The usual ways in which a service repeats a secret, the longest first. */
function echoesOf(secret: string): string[] {
  const token = secret.replace(/^\w+[ =]+(?=[^=])/, "");
  const login = /^basic /i.test(secret) ? Buffer.from(token, "base64").toString() : "";
  const parts = [secret, token, login, login.replace(/^[^:]*:/, "")].filter(Boolean);
  const forms = parts.flatMap((part) => [
    part,
    JSON.stringify(part).slice(1, -1),
    encodeURIComponent(part),
    Buffer.from(part).toString("base64").replace(/=+$/, ""),
  ]);
  return [...new Set(forms)].sort((a, b) => b.length - a.length);
}
