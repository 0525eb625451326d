import { z } from "zod";
import { Sha256 } from "./common.js";

/** A DSSE envelope with one Ed25519 signature. `keyid` is the SHA-256 of the public key in DER. */
export const Envelope = z.strictObject({
  payloadType: z.literal("application/vnd.in-toto+json"),
  payload: z.base64(),
  signatures: z.tuple([z.strictObject({ keyid: Sha256, sig: z.base64() })]),
});
export type Envelope = z.infer<typeof Envelope>;

/** An in-toto statement: what is said, and the digests of what it is said about. */
export function statementOf<P extends z.ZodType>(predicateType: string, predicate: P) {
  return z.object({
    _type: z.literal("https://in-toto.io/Statement/v1"),
    subject: z.array(z.object({ name: z.string(), digest: z.object({ sha256: Sha256 }) })).min(1),
    predicateType: z.literal(predicateType),
    predicate,
  });
}
