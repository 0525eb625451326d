import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import http from "node:http";
import https from "node:https";
import type { HttpRequest, ServiceInput } from "../../../artifacts/service.js";
import { type Bounds, requestProblem } from "./guard.js";
import { filledIn } from "./references.js";

/** What a service's own origin reads as, wherever it runs. */
export const NEUTRAL_ORIGIN = "http://service.test";
const REQUEST_SECONDS = 10;
const MOST_BYTES = 400_000;
const MOST_DEPTH = 40;

/** A response with all its headers, and nothing masked. */
export interface Received {
  status: number;
  headers: Record<string, string>;
  body?: string;
  json?: unknown;
}

export type Exchanged = { responses: Received[] } | { no_answer: string };

export interface Target {
  origin: URL;
  bounds?: Bounds;
  /** Sent with each request. */
  headers?: Record<string, string>;
  /** Takes out of a response's text what tells of this place, or is secret. */
  neutral(text: string): string;
  /** Awaited before each request. */
  pace?(): Promise<unknown>;
}

/** Makes a case's requests in order. It connects to the target's origin alone, and follows no redirect. */
export async function exchange({ requests }: ServiceInput, target: Target): Promise<Exchanged> {
  const responses: Received[] = [];
  for (const [at, written] of requests.entries()) {
    try {
      const request = filledIn(written, responses);
      if (request.path.startsWith(`${NEUTRAL_ORIGIN}/`)) request.path = request.path.slice(NEUTRAL_ORIGIN.length);
      const problem = requestProblem(request, target.bounds);
      if (problem) return { no_answer: `request ${at} was not sent: ${problem}` };
      await target.pace?.();
      responses.push(await send(request, target));
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      return { no_answer: `request ${at}: ${code ? `the connection failed (${code})` : message}` };
    }
  }
  return { responses };
}

function send({ method = "GET", path, headers, body, json }: HttpRequest, target: Target): Promise<Received> {
  const payload = json === undefined ? body : JSON.stringify(json);
  const length = Buffer.byteLength(payload ?? "");
  if (length > MOST_BYTES) throw new Error(`its body is over ${MOST_BYTES / 1000} kB`);
  const options = {
    method,
    path: path.toWellFormed().replace(/[^!-~]+|[#"<>]/g, encodeURIComponent),
    headers: {
      ...(json !== undefined && { "content-type": "application/json" }),
      ...(payload !== undefined && { "content-length": length }),
      ...headers,
      ...target.headers,
    },
    agent: false,
  };
  return new Promise((resolve, reject) => {
    const request = (target.origin.protocol === "https:" ? https : http).request(target.origin, options);
    const fail = (error: Error) => {
      clearTimeout(timer);
      reject(error);
      request.destroy();
    };
    const timer = setTimeout(fail, REQUEST_SECONDS * 1000, new Error(`it did not end within ${REQUEST_SECONDS} s`));
    request.on("error", fail).on("response", (response) => {
      const chunks: Buffer[] = [];
      let size = 0;
      response.on("error", fail).on("data", (chunk: Buffer) => {
        size += chunk.length;
        if (size > MOST_BYTES) fail(new Error(`its response is over ${MOST_BYTES / 1000} kB`));
        else chunks.push(chunk);
      });
      response.on("end", () => {
        clearTimeout(timer);
        resolve(received(response, Buffer.concat(chunks), target));
      });
    });
    request.end(payload);
  });
}

function received(response: http.IncomingMessage, bytes: Buffer, { neutral }: Target): Received {
  const fields = Object.entries(response.headers).map(([name, value]) => [name, neutral([value].flat().join(", "))]);
  const head = { status: response.statusCode ?? 0, headers: Object.fromEntries(fields) };
  if (!isUtf8(bytes) || bytes.includes(0))
    return {
      ...head,
      body: `<${bytes.length} bytes with SHA-256 ${createHash("sha256").update(bytes).digest("hex")}>`,
    };
  const text = bytes.toString();
  const json = /json/i.test(response.headers["content-type"] ?? "") ? jsonIn(text, neutral) : undefined;
  return json === undefined ? { ...head, body: neutral(text) } : { ...head, json };
}

/** It is written again first, so that no escape hides a text from `neutral`. */
function jsonIn(text: string, neutral: Target["neutral"]): unknown {
  try {
    const value = JSON.parse(neutral(JSON.stringify(JSON.parse(text))));
    return isShallow(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function isShallow(value: unknown, room = MOST_DEPTH): boolean {
  if (typeof value !== "object" || value === null) return true;
  return room > 0 && Object.values(value).every((item) => isShallow(item, room - 1));
}
