import { expect, test } from "vitest";
import { Gate } from "../../src/wall/gate.js";
import { buildCorpus } from "../../src/wall/leak/corpus.js";
import { verdictOf } from "../../src/wall/leak/finding.js";
import { unexplainedLiterals } from "../../src/wall/leak/literals.js";
import { lexCode, streamOf } from "../../src/wall/leak/streams.js";

const ids = (text) => [...streamOf(text, lexCode).ids];

test.each([
  "255 0xff 0XFF 0o377 0377 0b1111_1111 2_5_5 255.0 255. 2.55e2 2550E-1 255n 255u8 255_usize 255UL 255f 0xFFL 0x1.fep7",
  "0.5 .5 0.50 5e-1 0.5f 0.5_f64 0.5d 0x1p-1",
  "1000000 1'000'000 1e6 1E+6 1.e6 0xF_4240",
  "18446744073709551557 0xFFFFFFFFFFFFFFC5n 0xffff_ffff_ffff_ffc5u64 18446744073709551557ULL",
  String.raw`"Aé" '\x41\xe9' "\101\351" "\u0041\u{e9}" u"A\U000000e9" b'Aé' L"Aé" r#"Aé"#`,
  String.raw`"😀" "\ud83d\ude00" "\u{1F600}" "\U0001f600"`,
  String.raw`"ox" "\u043e\u0445"`,
  String.raw`"\\d+\\n" r'\d+\n' ${"`"}\d+\n${"`"} r##"\d+\n"##`,
  String.raw`'\n' "\x0a" '\12'`,
  `"abc", """abc""", '''abc''', r"""abc""",`,
  "true True",
  "false False",
  "null None nil NULL nullptr",
])("these are one value: %s", (spellings) => {
  const [first, ...others] = spellings.split(" ").map(ids);
  expect(first).toHaveLength(1);
  for (const other of others) expect(other).toEqual(first);
});

test("other values stay apart", () => {
  const all = String.raw`0 1 10 0x10 010 1.5 15 1e3 0x1e3 1.2.3 1.2.4 10px 4294967296 "1" "n" "\n" "\\" "" true false null`;
  expect(new Set(all.split(" ").map((text) => ids(text).join())).size).toBe(all.split(" ").length);
});

test("an unusual literal that no spec explains is listed in any spelling", () => {
  const file = (text) => [{ path: "a.c", text }];
  const source = file('f(48813, "quota héld back");');
  const found = unexplainedLiterals({
    source,
    code: file(String.raw`g(0137255, "\x71uota h\u00e9ld back");`),
    explainedBy: [],
  });
  expect(found).toHaveLength(2);
});

let state = 7;
const draw = () => {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return state;
};
const WORDS = Array.from({ length: 600 }, draw);
const BYTES = Array.from({ length: 600 }, () => draw() >>> 24);
const LONGS = WORDS.map((word) => (BigInt(draw()) << 32n) | BigInt(word));
const NAMED = Array.from({ length: 60 }, () => [`k${draw().toString(36)}`, draw() >>> 12]);
const rows = (items, size) => items.flatMap((_, at) => (at % size ? [] : [items.slice(at, at + size)]));
const hex = (value, width = 2) => value.toString(16).padStart(width, "0");
const escaped = (bytes) => bytes.map((byte) => `\\x${hex(byte)}`).join("");
const printed = (byte) => (/[\w ]/.test(String.fromCharCode(byte)) ? String.fromCharCode(byte) : escaped([byte]));

const SPELLINGS = {
  words: {
    decimal: `const t = [${WORDS.join(", ")}];`,
    hexadecimal: `const t = [${WORDS.map((word) => `0x${hex(word, 8)}`).join(", ")}];`,
    "Rust suffixes": `static T: [u32; 600] = [${WORDS.map((word) => `${word}_u32`).join(", ")}];`,
    "signed Java": `int[] t = {${WORDS.map((word) => word | 0).join(", ")}};`,
    "rows in brackets": `t = [${rows(WORDS, 4).map((row) => `[${row}]`)}]`,
    "Go structs": `var t = []p{${rows(WORDS, 2).map(([a, b]) => `{lo: ${a}, hi: ${b}}`)}}`,
    "a string to split": `t = "${WORDS.join(" ")}".split(" ")`,
  },
  bytes: {
    decimal: `t = [${BYTES.join(", ")}]`,
    "Java casts": `byte[] t = {${BYTES.map((byte) => `(byte) 0x${hex(byte)}`).join(", ")}};`,
    "signed Java": `byte[] t = {${BYTES.map((byte) => (byte << 24) >> 24).join(", ")}};`,
    characters: `char t[] = {${BYTES.map((byte) => `'${printed(byte)}'`).join(", ")}};`,
    "one escaped string": `const t = "${escaped(BYTES)}"`,
    "lines of Python bytes": `t = (${rows(BYTES, 16)
      .map((row) => `b'${row.map(printed).join("")}'`)
      .join("\n")})`,
    "a string of hex digits": `t = bytes.fromhex("${BYTES.map((byte) => hex(byte)).join("")}")`,
  },
  longs: {
    "big integers": `t = [${LONGS.map((long) => `0x${hex(long)}n`)}]`,
    "signed Java": `long[] t = {${LONGS.map((long) => `${BigInt.asIntN(64, long)}L`)}};`,
  },
  map: {
    "bare keys": `t = {${NAMED.map(([key, value]) => `${key}: ${value}`).join(", ")}}`,
    "quoted keys": `t = {${NAMED.map(([key, value]) => `"${key}": 0x${hex(value)}`).join(", ")}}`,
    calls: NAMED.map(([key, value]) => `t.put("${key}", ${value});`).join("\n"),
  },
};

function gateOn(text, references = []) {
  const files = [
    { path: "a.js", text: "start();\n", category: "code" },
    { path: "table.js", text: `// A table.\n\n${text}\nfinish();\n`, category: "code" },
  ];
  return new Gate(buildCorpus({ files, declaredNames: [], deniedTerms: [], rootPaths: [], references }), []);
}

const EACH = Object.entries(SPELLINGS).flatMap(([table, all]) => Object.keys(all).map((name) => [table, name]));

test.each(EACH)("a table of %s, spelt as %s, is found in each other spelling", (table, name) => {
  const gate = gateOn(SPELLINGS[table][name]);
  for (const [other, text] of Object.entries(SPELLINGS[table])) {
    const found = gate.code("new.txt.js", `begin();\n${text}`).filter(({ level }) => level === "block");
    expect(found[0], other).toMatchObject({ line: 2, source: { path: "table.js", line: 3 } });
    expect(gate.problems({ claim: text }, "source-reading"), other).not.toEqual([]);
  }
});

test("a table does not cross as JSON numbers or in Markdown", () => {
  const gate = gateOn(SPELLINGS.words.hexadecimal);
  expect(gate.admitsCase({ input: { args: WORDS }, expected: null })).toBe(false);
  expect(gate.admitsCase({ input: { args: WORDS.slice(0, 20) }, expected: null })).toBe(true);
  const markdown = rows(WORDS, 3).map((row) => `| ${row.join(" | ")} |`);
  expect(verdictOf(gate.text(markdown.join("\n")))).toBe("block");
});

test("a table that a reference gives is exempt in any spelling", () => {
  const gate = gateOn(SPELLINGS.bytes.decimal, [SPELLINGS.bytes["Java casts"]]);
  expect(verdictOf(gate.code("new.go", SPELLINGS.bytes["one escaped string"]))).toBe("clear");
});

test("two lists that only count are no copy", () => {
  const counting = (prefix) => Array.from({ length: 80 }, (_, at) => `${prefix}${draw()} = ${at},`).join("\n");
  expect(gateOn(counting("A")).code("new.rs", counting("B"))).toEqual([]);
});
