import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { appendFileSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { writeArchive } from "../../src/report/package/archive.js";
import { textPart } from "../../src/report/package/contents.js";
import { makePackage } from "../../src/report/package/make.js";
import { pinnedKeyId, signerFor } from "../../src/report/signing.js";
import { verifyLiveTask, verifyPackage } from "../../src/report/verify.js";
import { sha256 } from "../../src/support/hash.js";
import { serialize } from "../../src/task/store.js";
import { tempFolder, writeTree } from "../support/files.js";
import { call, handIn, ORIGINAL, readTree, scriptedTask } from "../support/scripted.js";

afterEach(() => vi.unstubAllEnvs());

/** One test, since a task takes seconds to make. Each part says what it checks. */
test("a package", async () => {
  const peek = (files) => [[call("read_file", { path: "source/index.js" })], handIn(files)];
  const room = await scriptedTask({ script: { plan: peek } });
  await room.run();
  const odd = `odd\n\\ é/${"long-".repeat(30)}.txt`;
  writeTree(room.task.roots.quarantine, { [odd]: "set aside" });
  const [full, shareable] = [join(room.home, "full.tar"), join(room.home, "shareable.tar")];
  const made = await makePackage(room.task, { out: full, shareable: false });
  await makePackage(room.task, { out: shareable, shareable: true });
  const kit = { room, made, full, shareable, files: untar(full), original: { sources: [room.source], references: [] } };

  await holdsTheRecord(kit);
  await namesEachChangedByte(kit);
  await namesMovedParts(kit);
  await pinsItsSigner(kit);
  await seesThroughAResigning(kit);
  await leavesTheOriginalOut(kit);
  await signsNoBrokenRecord(kit);
});

async function holdsTheRecord({ room, made, full, files, original }) {
  expect(files["wall.log"]).toMatch(/^[^\n]*plan\.unit-foundation\.1[^\n]*source\/index\.js[^\n]*\n$/);
  for (const id of room.sessions()) expect(files).toHaveProperty([`contaminated/sessions/${id}/transcript.jsonl`]);
  expect(Object.keys(files)).toEqual(expect.arrayContaining([...room.task.store.inventory.keys(), "report.html"]));
  expect(files[`quarantine/odd%0A%5C é/${"long-".repeat(30)}.txt`]).toBe("set aside");
  execFileSync("sha256sum", ["--check"], {
    cwd: room.task.roots.implementation,
    input: files["implementation.sha256"],
  });

  expect(await verifyPackage(full, made.key.id, original)).toMatchObject({
    ok: true,
    package: {
      stop: "coverage-complete",
      source: { sha256: room.read("contaminated/source-index.json").source_digest },
      journal: { hash: [...room.task.store.journal.entries()].at(-1).hash },
      implementation: { commit: room.git("rev-parse", "HEAD") },
    },
    leak_check: { sessions: 4, findings: [] },
  });
  const other = { ...original, sources: [writeTree(tempFolder(), { "a.js": "export const a = 1;" })] };
  expect(placesOf(await verifyPackage(full, undefined, other))).toEqual(["--source"]);
}

async function namesEachChangedByte({ shareable }) {
  const bytes = readFileSync(shareable);
  const parts = partsOf(shareable);
  const sealEnd = parts[2].start;
  const place = fc.oneof(
    fc.nat(bytes.length - 1),
    fc.nat(sealEnd),
    fc.constantFrom(...parts.map(({ start }) => start + 130)),
  );
  const flipped = fc.asyncProperty(place, fc.nat(7), async (at, bit) => {
    const changed = Buffer.from(bytes);
    changed[at] ^= 1 << bit;
    const owner = parts.find(({ end }) => at < end)?.name ?? "the end of the package";
    // A key and the id that names it can only be blamed together.
    expect(at < sealEnd ? ["envelope.json", "signer.pem"] : [owner]).toContain((await faultsOf(changed))[0]);
  });
  await fc.assert(flipped, { seed: 7, numRuns: 150 });
}

async function namesMovedParts({ full }) {
  const bytes = readFileSync(full);
  const parts = partsOf(full);
  const [first, second] = parts.slice(4);
  const spliced = (...ranges) => Buffer.concat(ranges.map((range) => bytes.subarray(...range)));
  const { end } = parts.at(-1);
  const added = join(tempFolder(), "added.tar");
  writeArchive(added, [textPart("extra.txt", "more")]);

  expect(await faultsOf(spliced([0, first.start], [first.end]))).toEqual([first.name]);
  const swapped = spliced([0, first.start], [second.start, second.end], [first.start, first.end], [second.end]);
  expect(await faultsOf(swapped)).toEqual([first.name]);
  expect(await faultsOf(Buffer.concat([spliced([0, end]), readFileSync(added)]))).toEqual(["extra.txt"]);
  expect(await faultsOf(Buffer.concat([bytes, Buffer.alloc(1)]))).toEqual(["the end of the package"]);
  expect(await faultsOf(spliced([0, end]))).toEqual(["the end of the package"]);
  expect(await faultsOf(spliced([0, second.start + 600]))).toEqual([second.name]);
  expect(await faultsOf(Buffer.alloc(0))).toEqual(["envelope.json"]);
}

async function pinsItsSigner({ room, full, made }) {
  const key = join(room.home, "keys", "key.pem");
  vi.stubEnv("CLEAN_ROOM_SIGNING_KEY", key);
  expect([signerFor(room.task).made, signerFor(room.task).made, statSync(key).mode & 0o777]).toEqual([
    true,
    false,
    0o600,
  ]);
  expect(pinnedKeyId(`${key}.pub`)).not.toBe(made.key.id);
  expect(placesOf(await verifyPackage(full, pinnedKeyId(`${key}.pub`)))).toEqual(["signer.pem"]);

  const other = join(room.home, "other.pem");
  writeFileSync(
    other,
    generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" }),
  );
  expect(() => signerFor(room.task, other)).toThrow(/of the type ec/);
  expect(() => signerFor(room.task, join(room.task.dir, "key.pem"))).toThrow(/folder of the task/);
  const inClean = join(room.task.roots.clean, "evidence.tar");
  await expect(makePackage(room.task, { out: inClean, shareable: true })).rejects.toMatchObject({ code: "BAD_OUT" });
}

/** Whoever signs may sign anything, so the parts must also agree with each other. */
async function seesThroughAResigning({ room, files, original }) {
  const statement = JSON.parse(Buffer.from(JSON.parse(files["envelope.json"]).payload, "base64"));
  const resigned = (changes, predicate = {}) => {
    const signer = signerFor(room.task);
    const names = [...new Set([...statement.subject.map(({ name }) => name), ...Object.keys(changes)])];
    const texts = { ...files, "signer.pem": signer.publicKey, ...changes };
    const subject = names.map((name) => ({ name, digest: { sha256: sha256(texts[name]) } }));
    const envelope = signer.sign({ ...statement, subject, predicate: { ...statement.predicate, ...predicate } });
    const file = join(tempFolder(), "resigned.tar");
    writeArchive(file, [
      textPart("envelope.json", serialize(envelope)),
      ...names.map((name) => textPart(name, texts[name])),
    ]);
    return file;
  };
  const transcript = "contaminated/sessions/plan.unit-foundation.1/transcript.jsonl";
  const spec = "clean/specs/spec-foundation/v1/behavior-spec.json";
  const quoting = serialize({ ...JSON.parse(files[spec]), summary: Object.values(ORIGINAL).join("\n") });

  expect(placesOf(await verifyPackage(resigned({})))).toEqual([]);
  expect(placesOf(await verifyPackage(resigned({ [transcript]: "" })))).toEqual([transcript]);
  const implementation = { ...statement.predicate.implementation, commit: "0".repeat(40) };
  expect(placesOf(await verifyPackage(resigned({}, { implementation })))).toEqual(["envelope.json"]);
  expect(placesOf(await verifyPackage(resigned({ "../escaped.txt": "x" })))).toEqual(["../escaped.txt"]);
  const leaking = resigned({ [spec]: quoting }, { form: "shareable" });
  expect(placesOf(await verifyPackage(leaking))).toEqual([]);
  expect(placesOf(await verifyPackage(leaking, undefined, original))).toContain(spec);
}

async function leavesTheOriginalOut({ room, shareable, original }) {
  const tops = new Set(Object.keys(untar(shareable)).map((name) => name.split("/")[0]));
  expect([...tops]).toEqual([
    "README.txt",
    "SHA256SUMS",
    "clean",
    "envelope.json",
    "implementation.sha256",
    "shortfalls.json",
    "signer.pem",
  ]);
  expect(JSON.parse(untar(shareable)["shortfalls.json"])).toContainEqual({ kind: "unchecked", message: "Withheld." });
  for (const text of [room.home, "tally-engine", "splitIntoChunks"])
    expect(readFileSync(shareable, "latin1").includes(text), text).toBe(false);
  expect(await verifyPackage(shareable, undefined, original)).toMatchObject({ ok: true, record: null });

  // As if the wall had failed: a report that quotes the original, and a session that was sent it.
  const [{ store }, quote] = [room.task, Object.values(ORIGINAL).join("\n")];
  const report = "clean/iterations/unit-foundation.1/implementation-report.json";
  const session = { session_id: "plan.unit-foundation.2", role: "clean-architect", unit_id: "unit-foundation" };
  const start = { type: "start", system: "", brief: quote, tools: [] };
  writeTree(store.pathOf(`contaminated/sessions/${session.session_id}`), {
    "transcript.jsonl": `${JSON.stringify(start)}\n`,
  });
  const started = { type: "session.started", ...session, step: "plan", attempt: 2, model: "external", wall: {} };
  store.publish({ [report]: serialize({ ...store.read(report), summary: quote }) }, [started]);
  const places = new Set(placesOf(await verifyLiveTask(room.task, original)));
  expect([...places]).toEqual([report, `contaminated/sessions/${session.session_id}, the brief`]);
  expect(await makePackage(room.task, { out: shareable, shareable: true })).toMatchObject({ withheld: [report] });
  expect(untar(shareable)).not.toHaveProperty([report]);

  rmSync(room.source, { recursive: true });
  expect(await makePackage(room.task, { out: shareable, shareable: true })).toMatchObject({ rechecked: false });
}

async function signsNoBrokenRecord({ room }) {
  appendFileSync(room.task.store.pathOf("contaminated/sessions/decompose.1/transcript.jsonl"), "{}\n");
  const out = join(room.home, "broken.tar");
  await expect(makePackage(room.task, { out, shareable: false })).rejects.toMatchObject({ exit: 4 });
  expect(existsSync(out)).toBe(false);
}

function untar(file) {
  const folder = tempFolder();
  execFileSync("tar", ["-xf", file, "-C", folder], { stdio: "ignore" });
  return readTree(folder);
}

/** Each part's range of bytes, from the sizes in its headers. A long name adds a header of the type `x`. */
function partsOf(file) {
  const bytes = readFileSync(file);
  const names = execFileSync("tar", ["-tf", file], { encoding: "utf8" }).trim().split("\n");
  const after = (at) =>
    at + 512 + Math.ceil(Number.parseInt(bytes.toString("ascii", at + 124, at + 136), 8) / 512) * 512;
  let end = 0;
  return names.map((name) => {
    const start = end;
    end = bytes[start + 156] === "x".charCodeAt(0) ? after(after(start)) : after(start);
    return { name, start, end };
  });
}

async function faultsOf(bytes) {
  const file = join(tempFolder(), "changed.tar");
  writeFileSync(file, bytes);
  return placesOf(await verifyPackage(file));
}

const placesOf = ({ faults }) => faults.map(({ place }) => place);
