import { join } from "node:path";
import { expect, test } from "vitest";
import { attest, usualStatement } from "../../src/report/attest.js";
import { claimsOf } from "../../src/report/claims.js";
import { orderOf } from "../../src/report/order.js";
import { addMember, teamOf } from "../../src/report/team.js";
import { sha256 } from "../../src/support/hash.js";
import { tempFolder } from "../support/files.js";
import { scriptedTask } from "../support/scripted.js";

const journalOf = ({ task }) => [...task.store.journal.entries()];
const standing = (entries) =>
  Object.fromEntries(claimsOf(entries).map(({ id, basis, holds }) => [id, `${basis} ${holds}`]));

test("a task that never ran claims nothing, and keeps whoever saw the original off the clean side", async () => {
  const room = await scriptedTask();
  expect(new Set(Object.values(standing(journalOf(room))))).toEqual(new Set(["not tested false"]));

  expect(await addMember(room.task, { name: " Analyst-A ", side: "contaminated" })).toMatchObject({
    name: "Analyst-A",
    seen_original: true,
  });
  for (const joining of [
    { side: "clean" },
    { side: "clean", seenOriginal: false },
    { side: "contaminated", seenOriginal: false },
  ])
    await expect(addMember(room.task, { name: "analyst-a", ...joining })).rejects.toMatchObject({ exit: 4 });
  await expect(async () => addMember(room.task, { name: "a\nb", side: "clean" })).rejects.toMatchObject({
    code: "BAD_NAME",
  });
  await expect(attest(room.task, { name: "stranger", statement: "So." })).rejects.toMatchObject({
    code: "NOT_IN_TEAM",
  });
  expect(room.events("team.added")).toHaveLength(1);
});

test("statements, claims and order follow the journal", async () => {
  const room = await scriptedTask();
  await addMember(room.task, { name: "builder-b", side: "clean" });
  await attest(room.task, { name: "builder-b", statement: "Before the work." });
  await room.run();
  const files = [join(tempFolder({ "terms.txt": "terms" }), "terms.txt")];
  const { attestation } = await attest(room.task, {
    name: "BUILDER-B",
    statement: usualStatement(room.task, "builder-b"),
    files,
  });
  expect(attestation.subjects).toEqual(
    expect.arrayContaining([
      { name: "code", sha256: room.events("code.committed")[0].tree_sha256 },
      { name: "file:terms.txt", sha256: sha256("terms") },
    ]),
  );

  const entries = journalOf(room);
  const [person, ...models] = teamOf(entries);
  expect(person.attestations).toMatchObject([
    { valid: true, current: false },
    { valid: true, current: true },
  ]);
  expect(models.map(({ side, seen_original, roles }) => [side, seen_original, roles])).toEqual([
    ["contaminated", true, ["manager", "analyst"]],
    ["contaminated", false, ["sanitizer"]],
    ["clean", false, ["architect", "implementer", "polish"]],
  ]);
  for (const { caveat } of models) expect(caveat).toContain("training");
  expect(standing(entries)).toMatchObject({
    "no-source": "enforced true",
    sandbox: "enforced true",
    "no-copy": "observed true",
    "no-hand-edits": "observed true",
    order: "observed true",
    parity: "not tested false",
    statements: "attested true",
    law: "not tested false",
  });

  const changed = (type, fields) => entries.map((entry) => (entry.type === type ? { ...entry, ...fields } : entry));
  expect(standing(changed("person.attested", { name: "another" })).statements).toBe("attested false");
  expect(standing(changed("session.started", { model: "external" }))["no-source"]).toBe("attested true");
  expect(standing(changed("sandbox.ready", { backend: "none" })).sandbox).toBe("observed false");
  expect(standing(changed("code.screened", { verdict: "block" }))["no-copy"]).toBe("observed false");

  const brokenWithLast = (isLate) => {
    const moved = [...entries.filter((entry) => !isLate(entry)), ...entries.filter(isLate)];
    const proofs = orderOf(moved.map((entry, at) => ({ ...entry, seq: at + 1 })));
    return proofs.filter(({ verdict }) => verdict === "broken").map(({ rule }) => rule);
  };
  expect(brokenWithLast(() => false)).toEqual([]);
  expect(brokenWithLast(({ session_id }) => session_id?.startsWith("plan."))).toEqual([
    expect.stringContaining("The plan"),
  ]);
  expect(brokenWithLast(({ type }) => type === "gate.crossed")).toEqual([expect.stringContaining("The spec")]);
  expect(brokenWithLast(({ type }) => type === "code.verified")).toEqual([
    expect.stringContaining("before it was committed"),
    expect.stringContaining("called covered"),
  ]);
});
