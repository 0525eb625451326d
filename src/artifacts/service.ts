import { z } from "zod";
import { Text, Texts } from "./common.js";

const HeaderName = z.string().regex(/^[\w-]+$/, "must be a header's name");

export const HttpRequest = z
  .strictObject({
    method: z.enum(["GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"]).optional().describe("Left out: GET."),
    path: z.string().min(1).max(2000).describe("From the first slash, with the query."),
    headers: z.record(HeaderName, z.string().max(2000)).optional(),
    body: z.string().optional(),
    json: z.unknown().optional().describe("A body that is sent as application/json."),
  })
  .meta({ id: "HttpRequest" });
export type HttpRequest = z.infer<typeof HttpRequest>;

export const ServiceInput = z.strictObject({
  requests: z
    .array(HttpRequest)
    .min(1)
    .max(20)
    .describe("For a service. {{0.json.id}} or {{0.headers.location}} is a value of an earlier response."),
});
export type ServiceInput = z.infer<typeof ServiceInput>;

export const HttpResponse = z
  .strictObject({
    status: z.int().optional(),
    headers: z.record(HeaderName, z.string().nullable()).optional().describe("Null: the header is absent."),
    body: z.string().optional().describe("A body that is not JSON."),
    json: z.unknown().optional(),
  })
  .meta({ id: "HttpResponse" });
export type HttpResponse = z.infer<typeof HttpResponse>;

export const ServiceOutcome = z.strictObject({
  responses: z.array(HttpResponse).describe("For a service: one for each request. What is left out may be anything."),
});
export type ServiceOutcome = z.infer<typeof ServiceOutcome>;

const Pattern = Text.refine((source) => {
  try {
    return !new RegExp(source).test("");
  } catch {
    return false;
  }
}, "must be a regular expression that does not match the empty text");

const Masks = z.strictObject({
  uuids: z.boolean().default(true),
  times: z.boolean().default(true).describe("ISO 8601 timestamps and HTTP dates."),
  id_fields: Texts.describe("JSON fields, at any depth, whose values are ids that the service makes up."),
  time_fields: Texts.describe("JSON fields whose values follow the clock."),
  patterns: z.array(Pattern).default([]).describe("Regular expressions for more ids, in any text."),
});
export type Masks = z.infer<typeof Masks>;

/** What of a response is compared. */
export const ServiceRules = z.strictObject({
  headers: z.array(HeaderName).default(["content-type", "location", "link", "allow", "x-total-count"]),
  masks: Masks.prefault({}),
});
export type ServiceRules = z.infer<typeof ServiceRules>;

export const ServiceSettings = ServiceRules.extend({
  address: z
    .url({ protocol: /^https?$/ })
    .regex(/^[^@?#]*$/, "must have no password or query")
    .optional()
    .describe("Where it already runs. Left out, `original.command` starts it."),
  allow_writes: z.boolean().optional().describe("The user's consent to requests that change state at that address."),
  credentials: z
    .strictObject({
      env: Text.regex(/^[A-Za-z_]\w*$/, "must be a variable's name, without a value"),
      header: HeaderName.default("authorization"),
    })
    .optional()
    .describe("The environment variable whose value is sent to that address, and the header that carries it."),
});
export type ServiceSettings = z.infer<typeof ServiceSettings>;
