import { expect, test } from "vitest";
import { runSession } from "../../src/session/turn-loop.js";
import { calls, newDesk, scripted, USAGE } from "./desk.js";

const FULL = { ending: "context-full" };
const NOTES = { text: "Notes." };
const SUBMIT = calls(["submit"]);
const write = (name) => calls(["write_file", { path: `out/${name}`, content: "x" }]);

/** `sizes` are the tokens that the server counts in each request. */
async function play(replies, sizes = []) {
  const { session, transcript } = newDesk();
  const seat = scripted(replies);
  const { complete } = seat.model;
  seat.model.complete = async (request) => {
    const input = sizes[seat.requests.length] ?? 10;
    return { ...(await complete(request)), usage: { ...USAGE, input } };
  };
  const { kind } = await runSession(session, seat);
  return { kind, restarts: transcript.all("restart").length, requests: seat.requests };
}

test("a session that makes progress outlives any number of full contexts", async () => {
  const rounds = [1, 2, 3, 4, 5, 6].flatMap((name) => [write(name), FULL, NOTES]);
  expect(await play([...rounds, SUBMIT])).toMatchObject({ kind: "submitted", restarts: 6 });
});

test("a session that only does the same again is ended", async () => {
  const rounds = [1, 2, 3, 4, 5, 6].flatMap(() => [write("a"), FULL, NOTES]);
  expect(await play([...rounds, SUBMIT])).toMatchObject({ kind: "too-big", restarts: 3 });
});

test("near the limit, the notes are written with the whole conversation in view", async () => {
  const { kind, requests } = await play([write("a"), write("b"), NOTES, SUBMIT], [9000, 170_000]);
  expect(kind).toBe("submitted");
  expect(requests[2].messages.map(({ role }) => role).join(" ")).toBe("user assistant tool assistant tool user");
  expect(requests[2].tools).toEqual(requests[1].tools);
  expect(requests[3].messages).toEqual([{ role: "user", text: expect.stringMatching(/^Brief\..*Notes\.$/s) }]);
});

test("a small window overflows once, and is compacted in time from then on", async () => {
  const replies = [write("a"), write("b"), FULL, NOTES, write("c"), write("d"), NOTES, SUBMIT];
  const { kind, restarts, requests } = await play(replies, [5000, 30_000, 0, 10, 5000, 24_000]);
  expect([kind, restarts]).toEqual(["submitted", 2]);
  expect(requests[6].messages.at(-1).text).toContain("nearly full");
});

test("a brief that nearly fills the context is not compacted, which would free nothing", async () => {
  const played = await play([write("a"), write("b"), SUBMIT], [165_000, 170_000]);
  expect(played).toMatchObject({ kind: "submitted", restarts: 0 });
});
