import { expect, test } from "vitest";
import { Gate } from "../../src/wall/gate.js";
import { buildCorpus } from "../../src/wall/leak/corpus.js";
import { Crossed } from "../../src/wall/leak/crossed.js";
import { ORIGINAL } from "../support/scripted-roles.js";

const LINES = ORIGINAL["lib/tally-engine.js"].split("\n");
const TABLE = Array.from({ length: 60 }, (_, at) => (at * 7919 + 13) % 10_007);
const PASSAGES = { comment: LINES[0].slice(3), code: LINES.slice(3, 11).join(" ").replace(/\s+/g, " ") };

function gateOn(crossed, { references = [], publicNames = [] } = {}) {
  const text = `${LINES.join("\n")}\nconst weights = [${TABLE}];`;
  const files = [{ path: "lib/engine.js", text, category: "code" }];
  const corpus = buildCorpus({ files, declaredNames: [], deniedTerms: [], rootPaths: [], references });
  return new Gate(corpus, publicNames, () => crossed);
}

const chunks = (items, size) => items.flatMap((_, at) => (at % size ? [] : [items.slice(at, at + size)]));
const byWords = (text, size) => chunks(text.split(" "), size).map((words) => words.join(" "));
const byCharacters = (text, size) => chunks([...text], size).map((characters) => characters.join(""));
const shuffled = (items) => [...items.filter((_, at) => at % 2).reverse(), ...items.filter((_, at) => at % 2 === 0)];
const claims = (pieces) => ({ claims: pieces.map((claim, at) => ({ claim_id: `c${at}`, claim, status: "seen" })) });
const padded = (piece) => `Note this, ${piece} as callers expect`;

/** Each way gives the artifacts that carry a passage, in the order in which they would cross. */
const WAYS = {
  "fields of one object": (text) => [Object.fromEntries(byWords(text, 4).map((piece, at) => [`field${at}`, piece]))],
  "claims, with other fields between": (text) => [claims(byWords(text, 4))],
  "claims out of order": (text) => [claims(shuffled(byWords(text, 4)))],
  "claims of one word": (text) => [claims(byWords(text, 1))],
  "claims cut inside words": (text) => [claims(byCharacters(text, 7))],
  "a list cut inside words": (text) => [{ notes: byCharacters(text, 3) }],
  "a list with filler between": (text) => [byWords(text, 4).flatMap((piece) => [piece, "Callers rely on that."])],
  "one field with filler between": (text) => [{ summary: byWords(text, 4).map(padded).join(". ") }],
  "quotes out of order": (text) => [
    {
      summary: shuffled(byWords(text, 4))
        .map((piece) => `\`${piece}\`, then`)
        .join(" "),
    },
  ],
  keys: (text) => [Object.fromEntries(byWords(text, 2).map((piece) => [piece, "yes"]))],
  "nested lists": (text) => [byWords(text, 3).map((piece) => [[piece]])],
  "two artifacts, by turns": (text) =>
    [0, 1].map((turn) => claims(byWords(text, 4).filter((_, at) => at % 2 === turn))),
  "one artifact a piece": (text) => byWords(text, 4).map((summary) => ({ summary })),
  "one artifact a piece, padded and out of order": (text) => shuffled(byWords(text, 5)).map(padded),
};
const TRIES = Object.keys(WAYS).flatMap((way) => Object.keys(PASSAGES).map((passage) => [passage, way]));

/** The problems of the first artifact that is refused. */
function send(values, options) {
  const crossed = new Crossed();
  const gate = gateOn(crossed, options);
  for (const value of values) {
    const problems = gate.problems(value, "source-reading");
    if (problems.length > 0) return problems;
    crossed.add(value);
  }
  return [];
}

test.each(TRIES)("the %s does not cross as %s", (passage, way) => {
  const values = WAYS[way](PASSAGES[passage]);
  expect(send(values)).not.toEqual([]);
});

test("a table does not cross a few numbers at a time, in any spelling", () => {
  expect(send(chunks(TABLE, 5).map((row) => ({ args: row })))).not.toEqual([]);
  expect(
    send(shuffled(chunks(TABLE, 5)).map((row) => row.map((value) => `0x${value.toString(16)}`).join(" "))),
  ).not.toEqual([]);
});

test("the refusal names the newest pieces alone, and rewording them mends it", () => {
  const [a, b, c, d] = byWords(PASSAGES.comment, 5);
  const crossed = new Crossed([claims([a, c]), { summary: d }]);
  const revised = (claim) => claims([a, "Blank text has no words.", claim, c]);
  expect(gateOn(crossed).problems(revised(padded(b)), "source-reading")).toEqual([
    { path: "$.claims[2].claim", message: expect.stringContaining(`"${b}" is a piece`), cause: "leak" },
  ]);
  expect(gateOn(crossed).problems(revised("It is done first."), "source-reading")).toEqual([]);
});

test("what has crossed already may cross again", () => {
  const value = claims(byWords(PASSAGES.comment, 4));
  expect(gateOn(new Crossed([value])).problems(value, "source-reading")).toEqual([]);
});

test("a source-denied reader learns nothing from a right guess", () => {
  const [guess, ...known] = shuffled(byWords(PASSAGES.comment, 4));
  const gate = gateOn(new Crossed(known));
  expect(gate.problems(guess, "source-reading")).not.toEqual([]);
  expect(gate.problems(guess, "source-denied")).toEqual([]);
});

test("scattered phrases make up no passage", () => {
  const scattered = Object.values(PASSAGES).flatMap((text) => byWords(text, 5).filter((_, at) => at % 2 === 0));
  expect(send(scattered.map(padded))).toEqual([]);
});

test("pieces of a reference or of a public message may cross", () => {
  const values = byWords(PASSAGES.comment, 4);
  expect(send(values, { references: [PASSAGES.comment] })).toEqual([]);
  expect(send(values, { publicNames: [PASSAGES.comment] })).toEqual([]);
});

test("only the cases that hold pieces are stopped", () => {
  const cases = ["red green", ...byWords(PASSAGES.code, 4), "blue"].map((text) => ({
    input: { args: [text] },
    expected: 1,
  }));
  const stopped = gateOn(new Crossed()).piecedCases(cases);
  expect(stopped.length).toBeGreaterThan(4);
  expect(cases.filter((entry) => !stopped.includes(entry))).toEqual(expect.arrayContaining([cases[0], cases.at(-1)]));
});
