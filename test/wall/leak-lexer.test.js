import fc from "fast-check";
import { expect, test } from "vitest";
import { GramIndex } from "../../src/wall/leak/gram-index.js";
import { lex } from "../../src/wall/leak/lexer.js";
import { lexCode, streamOf, streamsOf } from "../../src/wall/leak/streams.js";
import { lexWords } from "../../src/wall/leak/words.js";

const SEEDED = { seed: 20_931, numRuns: 1000 };
const PIECES = [..."'\"`\\/*#-=<>.:;(){}[]@ \n\r\t_é語\u200b\ud83d", '"""', "/*", "*/", "//", "://", "if", "ab", "1.5"];
const awkward = fc.oneof(
  fc.string({ unit: fc.constantFrom(...PIECES), size: "medium" }),
  fc.string({ unit: "binary" }),
);
const ids = (text) => [...streamOf(text, lexCode).ids];

function spellings(text, lexer) {
  const { starts, ends } = streamOf(text, lexer);
  return [...starts].map((start, at) => text.slice(start, ends[at]));
}

test("drops comments, brackets and declaration keywords", () => {
  const text = "const n = f(1.5, 'a b'); // note\nif (n !== 2) { n >>= 1 } /* more */ # too";
  expect(spellings(text, lexCode).join(" ")).toBe("n = f 1.5 'a b' if n !== 2 n >>= 1");
});

test("unifies quote styles", () => {
  expect(ids(`x = 'it\\'s'`)).toEqual(ids(`x = "it's"`));
  expect(ids("x = `a`")).toEqual(ids("x = 'a'"));
  expect(ids("x = 'a'")).not.toEqual(ids("x = 'b'"));
});

test("an apostrophe, a glob or an unclosed opener swallows nothing", () => {
  expect(spellings(`it's a user's "x src/*.js /* y`, lexCode).join(" ")).toBe("it s a user s x src / * . js / * y");
});

test("words leave out numbers, URLs and doc tags", () => {
  expect(spellings("@param See https://a.example/b, 12 times\\nover", lexWords)).toEqual(["See", "times", "over"]);
});

test.each([
  ["tokens", (text) => streamOf(text, lex)],
  ["words", (text) => streamOf(text, lexWords)],
  ["quoted tokens", (text) => streamsOf(text, lexCode).quoted],
])("%s of any text are in order, within it and never empty", (_, streamFor) => {
  const property = fc.property(awkward, (text) => {
    const { ids, starts, ends } = streamFor(text);
    for (const [at, id] of ids.entries()) {
      expect(id !== 0 && (ends[at - 1] ?? 0) <= starts[at] && starts[at] < ends[at] && ends[at] <= text.length).toBe(
        true,
      );
    }
  });
  fc.assert(property, SEEDED);
});

test("the lines before an excerpt do not change its tokens, unless they open a block", () => {
  const line = awkward.filter((text) => !/\/\*|"""|'''/.test(text));
  const property = fc.property(line, line, (before, excerpt) => {
    expect(ids(`${before}\n${excerpt}`)).toEqual([...ids(`${before}\n`), ...ids(excerpt)]);
  });
  fc.assert(property, SEEDED);
});

test("layout does not change tokens", () => {
  const tokens = fc.array(fc.constantFrom("a", "b1", "if", "42", "'s t'", "===", "+", "[", "]", "."));
  const property = fc.property(tokens, fc.constantFrom("\t", "\r\n", " ; ", " /* c */ "), (parts, gap) => {
    expect(ids(parts.join(gap))).toEqual(ids(parts.join(" ")));
  });
  fc.assert(property, SEEDED);
});

test("the index finds true runs only, and the longest that a plain search finds", () => {
  const stream = fc.array(fc.integer({ min: 1, max: 3 }), { maxLength: 45, size: "max" });
  const property = fc.property(stream, stream, fc.integer({ min: 4, max: 7 }), (source, query, least) => {
    const runs = new GramIndex(Int32Array.from(source), 4).runs(Int32Array.from(query), least);
    for (const { start, sourceStart, length } of runs) {
      expect(query.slice(start, start + length)).toEqual(source.slice(sourceStart, sourceStart + length));
    }
    let longest = 0;
    for (const start of query.keys()) {
      while (
        start + longest < query.length &&
        source.join("").includes(query.slice(start, start + longest + 1).join(""))
      )
        longest++;
    }
    expect(Math.max(0, ...runs.map((run) => run.length))).toBe(longest >= least ? longest : 0);
  });
  fc.assert(property, SEEDED);
});
