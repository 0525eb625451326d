import { describe, expect, test } from "vitest";
import { checkCode, checkJson, checkText } from "../../src/wall/leak/check.js";
import { buildCorpus } from "../../src/wall/leak/corpus.js";
import { verdictOf } from "../../src/wall/leak/finding.js";

const COMMENT = "Late parcels wait in the yard until a driver with spare room comes by";
const MORE = "and whoever has waited longest is always loaded before any newer arrival";
const BODY = `let carry = 0;
for (const crate of crates) {
  if (crate.mass > limit * 3 && !crate.fragile) continue;
  carry += crate.mass / 7 - tare[crate.kind];
  if (carry >= limit) return [crate, carry % 11];
}`;
const MESSAGE = "the parcel is too heavy for any van that we have";
const TEST_NAME = "sends fragile crates ahead of heavy ones on rainy days";
const GRANT = "Anyone may use this work for any purpose so long as this notice stays";
const RENAMED = BODY.replace(/carry|crates?|mass|limit|fragile|tare|kind/g, (name) => `my${name}`);
const FILES = [
  { path: "lib/index.js", category: "code", text: `// ${GRANT}\nthrow new Error("${MESSAGE}");\n` },
  { path: "lib/routing/yard.js", category: "code", text: `// ${COMMENT}\n// ${MORE}\n\n${BODY}\n` },
  {
    path: "lib/defaults.js",
    category: "code",
    text: "x = { maxLoad: 40, vanCount: 2, express: false, depot: 'north' }",
  },
  { path: "test/yard.js", category: "test", text: `it("${TEST_NAME}", () => expect(ship(3, "kg")).toBe("van"));` },
  { path: "LICENSE", category: "licence", text: GRANT },
];
const corpusOf = (more) =>
  buildCorpus({
    files: FILES.values(),
    declaredNames: ["carry", "pickSpareDriver", "yard_queue", "maxLoad", "toString", "whiteSpace", "Van.loadPlan"],
    deniedTerms: ["Project Osprey", "area", "K++", " "],
    rootPaths: ["/home/kim/parcel-mover"],
    references: [],
    ...more,
  });
const corpus = corpusOf();
const names = (...more) => ({ publicNames: new Set(["ship", "max_load", "vanCount", "express", "depot", ...more]) });
const summary = (findings) => [...new Set(findings.map(({ level, kind }) => `${level} ${kind}`))].sort();
const eachLine = (text, change) => text.split("\n").map(change).join("\n");

describe("text", () => {
  test("a finding gives both places and no source text", () => {
    const text = `Intro.\nSo: ${COMMENT.toUpperCase()}!`;
    expect(checkText(corpus, text, names())).toEqual([
      {
        level: "block",
        kind: "words",
        start: 11,
        end: text.length - 1,
        line: 2,
        endLine: 2,
        length: 14,
        source: { path: "lib/routing/yard.js", line: 1, endLine: 1 },
      },
    ]);
  });

  test.each([
    ["code in a fence", `It's so:\n\`\`\`js\n${BODY}\n\`\`\``, "block exact"],
    ["code on one line in backticks", `Do \`${BODY.replaceAll("\n", " ")}\`.`, "block exact"],
    ["code as a JSON string", JSON.stringify(RENAMED), "block renamed"],
    ["code in comments", eachLine(RENAMED, (line) => `// ${line}`), "block renamed"],
    ["code in a diff", eachLine(RENAMED, (line) => `+${line}`), "block renamed"],
    ["code in a listing", eachLine(RENAMED, (line, at) => `  ${at + 8} | ${line}`), "block renamed"],
    ["a test's name", `It ${TEST_NAME}.`, "block words"],
    ["words split by invisible characters", COMMENT.replaceAll("a", "a\u200b"), "block words"],
    [
      "words with Cyrillic and Greek look-alikes",
      COMMENT.replaceAll("a", "\u0430").replaceAll("o", "\u03bf"),
      "block words",
    ],
    [
      "code in full-width characters",
      BODY.replace(/[!-~]/g, (c) => String.fromCharCode(c.charCodeAt(0) + 0xfee0)),
      "block exact",
    ],
    ["a name with mathematical letters", "pick\u{1d412}pareDriver", "block private-name"],
    ["a message that is not public", MESSAGE, "block words"],
    ...[
      "pickSpareDriver",
      "PICK_SPARE_DRIVER",
      "pick-spare-driver",
      "picksparedriver",
      "x.YardQueue()",
      "load_plan",
    ].map((name) => [name, `Use ${name}.`, "block private-name"]),
    ...["project  osprey", "newProjectOspreyClient", "an AREA", "k++"].map((term) => [
      term,
      term,
      "block private-name",
    ]),
    ...["/home/kim/parcel-mover/a", "see routing/yard.js.", "lib\\routing\\yard.js", "ParcelMover"].map((path) => [
      path,
      path,
      "block source-path",
    ]),
  ])("blocks %s", (_, text, expected) => {
    expect(summary(checkText(corpus, text, names()))).toContain(expected);
  });

  test.each([
    ["We pick spare driver seats.", "review private-name"],
    ["@@ -1,2 +1,3 @@", "review code-shape"],
    ["    at run (/x/y.js:3:9)", "review code-shape"],
    ["def f(a):\n  if a > 1:\n    return a\n", "review code-shape"],
  ])("only reviews %j", (text, expected) => {
    expect(summary(checkText(corpus, text, names()))).toEqual([expected]);
  });

  test.each([
    "",
    'ship(3, "kg") returns "van" (see api.example.com, os.path.join and lib/index.js).',
    "Defaults: { maxLoad: 40, vanCount: 2, express: false, depot: 'north' }",
    "These are a carry, a yard queue, whitespace, toString and MAX_LOAD in several areas.",
    GRANT,
  ])("clears %j", (text) => {
    expect(checkText(corpus, text, names())).toEqual([]);
  });

  test("a public literal is exempt as a whole, up to 200 characters", () => {
    expect(checkText(corpus, `It fails with "${MESSAGE}".`, names(MESSAGE))).toEqual([]);
    expect(verdictOf(checkText(corpus, MESSAGE, names(MESSAGE.padEnd(201, "!"))))).toBe("block");
    expect(verdictOf(checkText(corpus, MESSAGE, names(`${MESSAGE} today`)))).toBe("block");
  });

  test("public names exempt neither code, nor a name made of them, nor a denied term", () => {
    const line = BODY.split("\n")[2];
    expect(summary(checkText(corpus, line, names(line, ...line.match(/\w+/g))))).toEqual(["block exact"]);
    expect(verdictOf(checkText(corpus, "yardQueue", names("yard", "queue")))).toBe("block");
    expect(verdictOf(checkText(corpus, "area", names("area")))).toBe("block");
  });

  test("a reference exempts what it contains, and no more", () => {
    const referred = corpusOf({ references: [`${COMMENT}. Call yardQueue.`, BODY].values() });
    expect(summary(checkText(referred, `${COMMENT}\n${BODY}\nyard_queue`, names()))).toEqual(["review code-shape"]);
    expect(checkText(referred, `${COMMENT} ${MORE}`, names())).toMatchObject([
      { start: COMMENT.length + 1, length: 12 },
    ]);
  });

  test("a root named by one plain word never blocks", () => {
    const check = (root, text) => summary(checkText(corpusOf({ rootPaths: [root] }), text, names()));
    expect(check("/x/parcels", "Parcels and parcels")).toEqual(["review source-path"]);
    expect(check("/x/ship", "ship")).toEqual([]);
    expect(check("/src", "code/src/a.js")).toEqual([]);
  });

  test("test cases may equal the source's tests, but not quote its code", () => {
    const options = { ...names(), testCases: true };
    expect(checkText(corpus, `${TEST_NAME}\n${RENAMED}`, options)).toEqual([]);
    expect(verdictOf(checkText(corpus, BODY, options))).toBe("block");
  });

  test("a Cyrillic sentence and term are still found in any case, at the place where they are written", () => {
    const text = "поздние посылки ждут во дворе пока не приедет водитель";
    const other = corpusOf({ files: [{ path: "a.py", category: "code", text: `# ${text}` }], deniedTerms: ["Сокол"] });
    expect(checkText(other, `\u{1d412} ${text.toUpperCase()}`, names())).toMatchObject([{ kind: "words", start: 3 }]);
    expect(summary(checkText(other, "сокол", names()))).toEqual(["block private-name"]);
  });

  test.each([
    ["few tokens between comments", "  stop(van);\n}\n// Unload it.\nreturn depot;", "block"],
    ["closing brackets", "  });\n  }\n }\n}", "clear"],
    ["public options", "express: false,\ndepot: null,\nvanCount: 2,\nmaxLoad: 40,", "clear"],
    [
      "a pasted table of public options",
      "express: false,\ndepot: null,\nvanCount: 2,\nmaxLoad: 40,\nship: 1,\nship: 2,",
      "block",
    ],
    ["bare names", "north\nsouth\neast\nwest\nup\ndown", "clear"],
    ["a legal notice", "// Copyright Parcels\n// Licensed freely\n// No warranty\n// No liability", "review"],
  ])("judges whole lines of %s", (_, text, verdict) => {
    const other = corpusOf({ files: [{ path: "a.js", category: "code", text }] });
    const reindented = eachLine(text, (line) => `\t${line.trim()}\r\n`);
    expect(verdictOf(checkText(other, reindented, names()))).toBe(verdict);
  });

  test("renaming inside a template string hides nothing", () => {
    const text = BODY.replace("limit * 3", `\`over $\{limit} kg\``).replace("/ 7", `/ \`$\{crate}\``);
    const other = corpusOf({ files: [{ path: "a.js", category: "code", text }] });
    const runs = checkText(other, text.replace(/limit|crate/g, "z$&"), names()).filter(
      ({ kind }) => kind === "renamed",
    );
    expect(runs).toMatchObject([{ level: "block", line: 1, endLine: 5 }]);
  });

  test("finds a sentence in a script without spaces", () => {
    const text = "迟到的包裹会留在院子里直到有空位的司机经过";
    const other = corpusOf({ files: [{ path: "a.py", category: "code", text: `# ${text}` }] });
    expect(summary(checkText(other, `注意${text}`, names()))).toEqual(["block words"]);
  });
});

describe("code", () => {
  test.each([
    ["a copy", BODY, ["block exact"]],
    ["a renamed copy", RENAMED, ["block renamed"]],
    ["one shared sentence", `# ${COMMENT}`, ["review words"]],
    ["the comments of a translation", `"""${COMMENT}\n${MORE}"""`, ["block words"]],
    [
      "a private name and a file name",
      "pickSpareDriver('routing/yard.js')",
      ["review private-name", "review source-path"],
    ],
    ["a denied term", "projectOsprey()", ["block private-name"]],
  ])("judges %s", (_, text, expected) => {
    expect(summary(checkCode(corpus, text, names()))).toEqual(expected);
  });

  test("a run of public and built-in names converges, unless it is very long", () => {
    const step = (name) => `if (typeof value === 'string' && options.${name}) return ship(value.trim(), null);\n`;
    const text = ["express", "depot", "maxLoad", "vanCount", "length", "name"].map(step);
    const other = corpusOf({ files: [{ path: "a.js", category: "code", text: text.join("") }] });
    expect(summary(checkCode(other, text.slice(0, 3).join(""), names()))).toEqual(["review exact"]);
    expect(summary(checkCode(other, text.join(""), names()))).toEqual(["block exact"]);
  });

  test("one shared pattern is for review, but minified code blocks", () => {
    const pattern = "/^[a-f0-9]{8}-[a-f0-9]{4}-[1-5][a-f0-9]{3}-[89ab][a-f0-9]{3}-[a-f0-9]{12}$/";
    const other = corpusOf({ files: [{ path: "a.js", category: "code", text: `x = ${pattern}` }] });
    expect(summary(checkCode(other, `test(${pattern})`, names()))).toEqual(["review exact"]);
    expect(verdictOf(checkCode(corpus, BODY.replace(/\s*([^\w\s])\s*/g, "$1"), names()))).toBe("block");
  });

  test("the path tells prose and tests from code", () => {
    expect(summary(checkCode(corpus, COMMENT, { ...names(), path: "README.md" }))).toEqual(["review words"]);
    expect(checkCode(corpus, RENAMED, { ...names(), path: "test/a.js" })).toEqual([]);
  });
});

describe("JSON", () => {
  const places = (value) =>
    checkJson(corpus, value, names()).map(({ jsonPath, text, start, end }) => [jsonPath, text.slice(start, end)]);

  test("gives the path and the place in the decoded string", () => {
    expect(places({ inputs: [{ claim: "a\nyardQueue b", n: null }], "a b": [1, "loadPlan"] })).toEqual([
      ["$.inputs[0].claim", "yardQueue"],
      ['$["a b"][1]', "loadPlan"],
    ]);
  });

  test("finds an excerpt spread over an array", () => {
    const words = COMMENT.split(" ");
    expect(places(["Fine.", ...words, "Fine."])).toEqual(words.map((word, at) => [`$[${at + 1}]`, word]));
  });

  test("checks keys, but takes snake_case ones for fields of the format", () => {
    expect(places({ yard_queue: 1, loadPlan: 2 })).toEqual([["$.loadPlan", "loadPlan"]]);
  });
});
