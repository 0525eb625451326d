import { ModelError, type ModelFault } from "./model.js";
import { type Endpoint, StreamError } from "./protocol.js";

export interface PassingFault {
  kind: "passing";
  reason: string;
  retryAfterSeconds: number | undefined;
  /** What must be known of the endpoint for this fault to be an outage. */
  outage: "always" | "once-reached" | "once-served" | "never";
  /** How many are made where it is none. */
  attempts: number;
}

type Diagnosis = { kind: "overflow" } | { kind: "lasting"; error: ModelError } | PassingFault;

/** What the errors of both SDKs have in common. There is no status once the stream has begun. */
type ServerError = Error & { status?: number; headers?: Headers; error?: unknown };

const ATTEMPTS = 8;
const FEW_ATTEMPTS = 3;
const LONGEST_REASON = 500;

const BILLING =
  /spend_limit_|credit.balance|usage_limit_exceeded|insufficient_quota|billing_error|specified API usage limits|PerDay/i;
const BAD_KEY = /authentication_error|invalid_api_key|API.key.(not valid|invalid)/i;
const RATE_LIMIT = /rate.?limit|tokens per min/i;
const OVER_ALLOWANCE = /request too large for/i;
const OVERFLOW =
  /(prompt|input) is too long|request_too_large|context_length_exceeded|exceed_context_size|maximum (context|model) length|exceeds? (the )?(available )?context|input token count.*exceeds the maximum/i;
const BAD_REQUEST = /invalid_request|invalid_prompt|_policy|permission_error|not_found/i;
/** A key may be good for requests and still be kept from the look-up. */
const RESTRICTED_KEY = /scope|permission|route/i;
const BUSY = /overloaded|loading model/i;
const UNREACHABLE = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|ETIMEDOUT|EPROTO|certificate/i;
/** Each attempt takes the whole idle limit. */
const SILENT = /sent nothing|timed out/i;

export const TOOL_SETTINGS =
  "Turn on tool calling in the server. llama.cpp: --jinja, with a --chat-template-file that has tools if the model's own has none. " +
  "vLLM: --enable-auto-tool-choice and the model's --tool-call-parser. " +
  "Ollama: a model for which `ollama show` lists tools, and a large enough OLLAMA_CONTEXT_LENGTH.";

/** Faults of the server's set-up or of the request's content, with their remedies. llama.cpp reports them as a 500. */
const MISFITS: [RegExp, string][] = [
  [
    /requires --jinja|--enable-auto-tool-choice|(does not support|no endpoints found that support) tool/i,
    TOOL_SETTINGS,
  ],
  [/jinja exception|roles must alternate/i, "Give the server a chat template that takes a system prompt and tools."],
  [/(image|vision) input is not supported|support image/i, "Give this role a model that accepts images."],
  [
    /image (dimensions )?exceeds? /i,
    "Give this role a model that takes larger images, or begin again with smaller screenshots.",
  ],
];

/** Says what to do about a failed attempt. What came from neither the server nor the network is thrown again. */
export function diagnose(thrown: unknown, endpoint: Endpoint): Diagnosis {
  const error = serverError(thrown);
  const status = error.status ?? statusInBody(error.error);
  const account = accountOf(error);
  const evidence = `${account} ${JSON.stringify(error.error) ?? ""}`;
  const reason = printable(account, endpoint.key);
  const retryAfterSeconds = retryAfter(error.headers);
  const lasting = (fault: ModelFault, what: string, remedy: string): Diagnosis => ({
    kind: "lasting",
    error: new ModelError(fault, `${endpoint.name} ${what}`, remedy),
  });

  if (status === 401 || BAD_KEY.test(evidence)) return { kind: "lasting", error: keyRefused(endpoint) };
  if (BILLING.test(evidence) || (status === 402 && retryAfterSeconds === undefined)) {
    return lasting("billing", `is out of credit or quota: ${reason}`, "Add credit or raise the account's limit.");
  }
  if (OVER_ALLOWANCE.test(evidence)) {
    const remedy = "Raise the account's limit of tokens per minute, or choose another model.";
    return lasting("request", `allows no request this large: ${reason}`, remedy);
  }
  if (status !== 429 && !RATE_LIMIT.test(evidence) && (status === 413 || OVERFLOW.test(evidence))) {
    return { kind: "overflow" };
  }
  const misfit = MISFITS.find(([signs]) => signs.test(evidence));
  if (misfit) return lasting("request", `refused the request: ${reason}`, misfit[1]);
  if (status === 403) {
    return lasting("key", `denied access: ${reason}`, `Check that ${endpoint.keyVariable} may use this model.`);
  }
  if (status ? status < 500 && ![402, 408, 409, 429].includes(status) : BAD_REQUEST.test(evidence)) {
    const remedy = "Check the model's id, the base URL, and that the model can call tools.";
    return lasting("request", `refused the request: ${reason}`, remedy);
  }
  const passing = (outage: PassingFault["outage"], attempts = ATTEMPTS): PassingFault => ({
    kind: "passing",
    reason,
    retryAfterSeconds,
    outage,
    attempts,
  });
  if (error.headers?.get("x-should-retry") === "false") return passing("never", 1);
  if (status === 429 || retryAfterSeconds !== undefined || BUSY.test(evidence)) return passing("always");
  if (status) return passing(status > 501 ? "once-reached" : "once-served");
  if (UNREACHABLE.test(evidence)) return passing("once-reached", FEW_ATTEMPTS);
  return passing("once-served", SILENT.test(evidence) ? FEW_ATTEMPTS : ATTEMPTS);
}

/** What a failed look-up proves. Mostly nothing: many servers lack the route, and real requests have their retries. */
export function lookUpFault(thrown: unknown, endpoint: Endpoint): ModelError | undefined {
  const { status, error } = thrown as ServerError;
  const body = JSON.stringify(error) ?? "";
  if ((status === 401 || BAD_KEY.test(body)) && !RESTRICTED_KEY.test(body)) return keyRefused(endpoint);
  // A server that lacks the route names the id only as a part of the path, if at all.
  const namesModel = body.split(/[\s"'`\\]+/).includes(endpoint.id) && /\bmodel\b/i.test(body);
  if (status !== 404 || !(namesModel || body.includes("model_not_found"))) return undefined;
  return new ModelError(
    "request",
    `${endpoint.name} is no model that ${new URL(endpoint.url).origin} offers to this key.`,
    "Check the id, and set it with `cleanroom amend --model`.",
  );
}

/** The server's words are left out: they often quote a part of the key. */
function keyRefused({ name, key, keyVariable }: Endpoint): ModelError {
  const what = key ? `refused the key in ${keyVariable}.` : "needs a key.";
  return new ModelError("key", `${name} ${what}`, `Set ${keyVariable} to a key that this server accepts.`);
}

function serverError(thrown: unknown): ServerError {
  if (thrown instanceof SyntaxError) return new StreamError("the reply was garbled");
  if (thrown instanceof StreamError || (thrown instanceof Error && "status" in thrown)) return thrown as ServerError;
  throw thrown;
}

/** Gateways report an upstream status as the `code` of an error inside a 200. */
function statusInBody(body: unknown): number | undefined {
  const code = Number((body as { code?: unknown } | null | undefined)?.code);
  return code >= 400 && code < 600 ? code : undefined;
}

/** An SDK's "Connection error." says less than its cause. */
function accountOf(error: Error): string {
  return (error.cause instanceof Error && accountOf(error.cause)) || error.message;
}

function printable(text: string, key: string): string {
  const safe = key ? text.replaceAll(key, "[key]") : text;
  return safe.replace(/[\p{C}\s]+/gu, " ").slice(0, LONGEST_REASON);
}

function retryAfter(headers: Headers | undefined): number | undefined {
  const after = headers?.get("retry-after") || "NaN";
  const milliseconds = Number(headers?.get("retry-after-ms") || "NaN");
  // A date is on the server's clock, which may differ from ours.
  const now = Date.parse(headers?.get("date") ?? "") || Date.now();
  const seconds = [milliseconds / 1000, Number(after), (Date.parse(after) - now) / 1000].find(Number.isFinite);
  return seconds === undefined ? undefined : Math.max(0, seconds);
}
