import { createHash } from "node:crypto";
import { appendFileSync, closeSync, mkdirSync, openSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Envelope } from "../../artifacts/envelope.js";
import { PackageStatement, type Predicate } from "../../artifacts/package.js";
import { systemCode, UserError } from "../../support/errors.js";
import { sha256 } from "../../support/hash.js";
import { serialize } from "../../task/store.js";
import { keyIdIn, openEnvelope } from "../signing.js";
import { ArchiveReader, Tampered } from "./archive.js";
import { ENVELOPE, SIGNER } from "./make.js";

const MAX_SEAL_BYTES = 100 << 20;

export interface Unpacked {
  predicate: Predicate;
  keyId: string;
  names: string[];
}

/** Checks the signature, then each part against it while writing it below `folder`. Throws `Tampered`. */
export function unpack(file: string, folder: string): Unpacked {
  const descriptor = open(file);
  try {
    const reader = new ArchiveReader(descriptor);
    const envelope = envelopeIn(readSmall(reader, ENVELOPE));
    const publicKey = readSmall(reader, SIGNER);
    const { subject, predicate } = statementIn(envelope, publicKey.toString());
    const [signer, ...others] = subject;
    if (signer?.digest.sha256 !== sha256(publicKey)) throw changed(SIGNER);
    for (const { name, digest } of others) if (extract(reader, name, folder) !== digest.sha256) throw changed(name);
    reader.end();
    return { predicate, keyId: envelope.signatures[0].keyid, names: [ENVELOPE, ...subject.map(({ name }) => name)] };
  } finally {
    closeSync(descriptor);
  }
}

function open(file: string): number {
  const refusal = (fault: string) =>
    new UserError("BAD_PACKAGE", `${file} ${fault}.`, {
      remedy: "Name a file that `cleanroom package` wrote. To check a task's folder, pass it as --task.",
    });
  try {
    if (statSync(file).isFile()) return openSync(file, "r");
  } catch (error) {
    throw refusal(systemCode(error) === "ENOENT" ? "does not exist" : `cannot be read (${systemCode(error)})`);
  }
  throw refusal("is not a file");
}

function readSmall(reader: ArchiveReader, name: string): Buffer {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for (const chunk of reader.part(name)) {
    bytes += chunk.length;
    if (bytes > MAX_SEAL_BYTES) throw new Tampered(name, "It is larger than any that cleanroom writes.");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The signature cannot cover its own envelope, so that has one permitted spelling. */
function envelopeIn(bytes: Buffer): Envelope {
  try {
    const envelope = Envelope.parse(JSON.parse(bytes.toString()));
    if (bytes.equals(Buffer.from(serialize(envelope)))) return envelope;
  } catch {
    throw new Tampered(ENVELOPE, "It was changed, and is no DSSE envelope.");
  }
  throw new Tampered(ENVELOPE, "It was changed.");
}

function statementIn(envelope: Envelope, publicKey: string): PackageStatement {
  if (keyIdIn(publicKey) !== envelope.signatures[0].keyid)
    throw new Tampered(SIGNER, `It is not the key that ${ENVELOPE} names. One of the two was changed.`);
  const signed = openEnvelope(envelope, publicKey);
  if (signed === undefined) throw new Tampered(ENVELOPE, "Its signature does not fit what it says.");
  const statement = PackageStatement.safeParse(signed);
  if (statement.success) return statement.data;
  throw new Tampered(ENVELOPE, "It is signed, but is no statement of a package that this release knows.");
}

/** Returns the part's hash. Anyone can sign a package, so a signed name is not yet a safe one. */
function extract(reader: ArchiveReader, name: string, folder: string): string {
  if (/[\\\p{Cc}]/u.test(name) || name.split("/").some((step) => ["", ".", ".."].includes(step)))
    throw new Tampered(name, "Its name is no plain relative path.");
  const [file, hash] = [join(folder, name), createHash("sha256")];
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, "", { flag: "wx" });
  } catch (error) {
    if (!["EEXIST", "ENOTDIR", "ENAMETOOLONG"].includes(systemCode(error) ?? "")) throw error;
    throw new Tampered(name, "Its name is taken by another part, or is too long.");
  }
  for (const chunk of reader.part(name)) {
    hash.update(chunk);
    appendFileSync(file, chunk);
  }
  return hash.digest("hex");
}

function changed(name: string): Tampered {
  return new Tampered(name, "Its content differs from what was signed.");
}
