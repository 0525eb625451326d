import { join } from "node:path";
import { expect, test } from "vitest";
import { answerCalls } from "../../src/session/session.js";
import { Transcript } from "../../src/session/transcript.js";
import { sha256 } from "../../src/support/hash.js";
import { Mounts } from "../../src/wall/mounts.js";
import { hashFolder } from "../../src/wall/safe-files.js";
import { tempFolder, writeTree } from "../support/files.js";

test("generated files arrive after a crash that came between two of them", async () => {
  const root = writeTree(tempFolder(), { "data/b.bin": "old" });
  const blobs = new Map([Buffer.of(0, 1), Buffer.of(0, 2)].map((bytes) => [sha256(bytes), bytes]));
  const [a, b] = blobs.keys();
  const open = () =>
    new Mounts([{ name: "code", root, files: hashFolder(root), refuseWrite() {}, recall: (hash) => blobs.get(hash) }]);
  const before = open();
  const generated = [before.stageKept("code/data/a.bin", a), before.stageKept("code/data/b.bin", b)];
  const file = join(tempFolder(), "transcript.jsonl");
  new Transcript(file).append({ type: "result", callId: "1", text: "", outcome: "ok", generated });
  before.settle(generated[0]);

  await answerCalls({ transcript: new Transcript(file), mounts: open(), tools: [] });
  expect(Object.fromEntries(hashFolder(root))).toEqual({ "data/a.bin": a, "data/b.bin": b });
});
