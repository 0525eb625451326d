import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, sign, verify } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { Envelope } from "../artifacts/envelope.js";
import { systemCode, UserError } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { expandPath, realPath } from "../support/paths.js";
import { belongsToTask, type Task } from "../task/task.js";

const PAYLOAD_TYPE = "application/vnd.in-toto+json";

export interface Signer {
  file: string;
  /** Whether the key was made just now. */
  made: boolean;
  keyId: string;
  /** In PEM. */
  publicKey: string;
  sign(statement: unknown): Envelope;
}

/** The key in `keyFile`, else the user's own, which is made on first use. */
export function signerFor(task: Task, keyFile?: string): Signer {
  const file = expandPath(keyFile ?? defaultKeyFile());
  if (belongsToTask(task, realPath(file))) {
    throw new UserError("BAD_KEY", `The signing key ${file} would lie in a folder of the task.`, {
      remedy: "Keep it elsewhere, and name it with --key or CLEAN_ROOM_SIGNING_KEY.",
    });
  }
  const made = keyFile === undefined && !existsSync(file);
  if (made) makeKey(file);
  const key = readKey(file, createPrivateKey, "private");
  const keyId = keyIdOf(createPublicKey(key));
  return {
    file,
    made,
    keyId,
    publicKey: pemOf(createPublicKey(key)),
    sign(statement) {
      const payload = Buffer.from(JSON.stringify(statement));
      const sig = sign(null, signedBytes(payload), key).toString("base64");
      return { payloadType: PAYLOAD_TYPE, payload: payload.toString("base64"), signatures: [{ keyid: keyId, sig }] };
    },
  };
}

/** What the envelope holds, or undefined unless the key in that PEM signed exactly it. */
export function openEnvelope({ payload, signatures: [{ keyid, sig }] }: Envelope, publicKey: string): unknown {
  const [bytes, signature] = [Buffer.from(payload, "base64"), Buffer.from(sig, "base64")];
  // Base64 has spare bits, which would let a changed character pass.
  if (bytes.toString("base64") !== payload || signature.toString("base64") !== sig) return undefined;
  if (keyIdIn(publicKey) !== keyid || !verify(null, signedBytes(bytes), publicKey, signature)) return undefined;
  try {
    return JSON.parse(bytes.toString());
  } catch {
    return undefined;
  }
}

/** Undefined unless the PEM holds an Ed25519 key. */
export function keyIdIn(publicKey: string): string | undefined {
  try {
    const key = createPublicKey(publicKey);
    return key.asymmetricKeyType === "ed25519" ? keyIdOf(key) : undefined;
  } catch {
    return undefined;
  }
}

/** The id of the key that `--key` pins: an id as it is, or a PEM file's. */
export function pinnedKeyId(key: string): string {
  return /^[0-9a-f]{64}$/.test(key) ? key : keyIdOf(readKey(expandPath(key), createPublicKey, "public"));
}

/** DSSE signs the payload's type and length with it. */
function signedBytes(payload: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`DSSEv1 ${PAYLOAD_TYPE.length} ${PAYLOAD_TYPE} ${payload.length} `), payload]);
}

function defaultKeyFile(): string {
  const { CLEAN_ROOM_SIGNING_KEY, XDG_CONFIG_HOME } = process.env;
  return CLEAN_ROOM_SIGNING_KEY || join(XDG_CONFIG_HOME || join(homedir(), ".config"), "cleanroom", "signing-key.pem");
}

export function makeKey(file: string): void {
  const { privateKey, publicKey } = generateKeyPairSync("ed25519");
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(file, privateKey.export({ type: "pkcs8", format: "pem" }), { flag: "wx", mode: 0o600, flush: true });
    writeFileSync(`${file}.pub`, pemOf(publicKey));
  } catch (cause) {
    throw new UserError("BAD_KEY", `No signing key can be made at ${file} (${systemCode(cause)}).`, {
      remedy: "Set CLEAN_ROOM_SIGNING_KEY to a file that you may write.",
      cause,
    });
  }
}

function readKey(file: string, parse: (pem: Buffer) => KeyObject, kind: "private" | "public"): KeyObject {
  const refusal = (fault: string) =>
    new UserError("BAD_KEY", `The key ${file} ${fault}.`, {
      remedy: `Name an Ed25519 ${kind} key in PEM, without a passphrase. \`openssl genpkey -algorithm ed25519\` makes a pair.`,
    });
  let key: KeyObject;
  try {
    key = parse(readFileSync(file));
  } catch (error) {
    throw refusal(systemCode(error) === "ENOENT" ? "does not exist" : `cannot be read as a ${kind} key`);
  }
  if (key.asymmetricKeyType !== "ed25519") throw refusal(`is of the type ${key.asymmetricKeyType}`);
  return key;
}

function keyIdOf(publicKey: KeyObject): string {
  return sha256(publicKey.export({ type: "spki", format: "der" }));
}

function pemOf(publicKey: KeyObject): string {
  return publicKey.export({ type: "spki", format: "pem" }).toString();
}
