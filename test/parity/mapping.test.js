import { expect, test } from "vitest";
import { CUSTOMS } from "../../src/checks/port/customs.js";
import { lackingIn } from "../../src/checks/port/expected.js";
import { changesTo } from "../../src/checks/port/mapping-checks.js";
import { agreesInPort, loosenessOf } from "../../src/parity/mapping/agreement.js";
import { renamedCall } from "../../src/parity/mapping/renames.js";
import { runCases } from "../../src/parity/run-cases.js";
import { mappingWith, README } from "../support/port.js";
import { localSubject } from "../support/subjects.js";

const NIL_SLICE = { $object: { nil: "slice" } };
const struct = ($object) => ({ $object });

test.each([
  [true, ["null"], { majorPart: 1, tags: [] }, struct({ MajorPart: 1, Tags: NIL_SLICE, Next: null })],
  [true, ["null"], { type: "a" }, struct({ Kind: "a" })],
  [true, ["null"], null, NIL_SLICE],
  [true, ["null"], { $set: [1, 2] }, [2, 1]],
  [true, ["ok-result"], { $undefined: true }, { $tuple: [0, false] }],
  [true, ["ok-result"], 0, { $tuple: [0, true] }],
  [true, ["zero-value"], null, struct({ Name: "", Size: 0 })],
  [false, ["null"], { major: 1 }, struct({ Major: 2 })],
  [false, ["null"], { major: 1 }, { Major: 1 }],
  [false, ["null"], { major: 1 }, struct({ Major: 1, Minor: 0 })],
  [false, ["null"], { major: 1, minor: 0 }, struct({ Major: 1 })],
  [false, ["null"], [], null],
  [false, ["null"], {}, NIL_SLICE],
  [false, ["null"], null, 0],
  [false, ["null"], 5, { $tuple: [5, true] }],
  [false, ["null"], struct({ "String()": "1.2" }), struct({ toString: "1.3" })],
  [false, ["ok-result"], 0, { $tuple: [0, false] }],
  [false, ["ok-result"], null, { $tuple: [0, true] }],
  [false, ["zero-value"], 0, null],
  [false, ["zero-value"], null, struct({ Name: "a", Size: 0 })],
])("it is %s that with absent values as %j, %j is met by %j", (isMet, absent, expected, actual) => {
  const mapping = mappingWith({ absent, renames: { type: "Kind" } });
  expect(agreesInPort({ returns: expected }, { returns: actual }, { mapping, from: "Node" })).toBe(isMet);
});

test("an original's own ways to say that a value is absent are read only for its language", () => {
  const meets = (from, expected, actual) =>
    agreesInPort({ returns: expected }, { returns: actual }, { mapping: mappingWith({}), from });
  expect(["Go", "Python"].map((from) => meets(from, { $tuple: ["", false] }, null))).toEqual([true, false]);
  expect(["Java", "Python"].map((from) => meets(from, struct({ value: 3 }), 3))).toEqual([true, false]);
});

test("merged kinds of error are equal, and no mapping excuses a missing error or a message", () => {
  const meets = (merged, expected, actual) => agreesInPort(expected, actual, { mapping: mappingWith({ merged }) });
  const some = [["type", "value"]];
  expect(meets(some, { raises: "type" }, { raises: "value" })).toBe(true);
  expect(meets(some, { raises: "type" }, { raises: "lookup" })).toBe(false);
  expect(meets("all", { raises: "type" }, { raises: "other" })).toBe(true);
  expect(meets("all", { raises: "type" }, { returns: null })).toBe(false);
  expect(meets("all", { raises: "type" }, { no_answer: "It crashes." })).toBe(false);
  expect(meets("all", { returns: null }, { raises: "other", message: "The types refuse it: no." })).toBe(false);
  expect(meets("all", { raises: "type", message: "bad" }, { raises: "other", message: "worse" })).toBe(false);
  expect(loosenessOf(mappingWith({ merged: some, absent: ["zero-value"] }))).toEqual([
    "names are matched in any letter case",
    "errors of the kinds type, value are equal",
    "a zero or empty value passes for an absent one",
  ]);
});

test("renames apply to whole names, to their starts and to options", () => {
  const mapping = mappingWith({ renames: { "": "Parse", "org.x.Text": "", len: "Size" } });
  const calls = ["", "org.x.Text.pad(String,int)", "List.len", "constructor"];
  expect(calls.map((call) => renamedCall({ call }, mapping).call)).toEqual([
    "Parse",
    "pad",
    "List.Size",
    "constructor",
  ]);
  expect(renamedCall({ call: "f", options: { len: { len: 1 } } }, mapping).options).toEqual({ Size: { len: 1 } });
});

test("the calls of a Go original reach a Node port", async () => {
  const library = { adapter: "node", module: "a.cjs", paths: [], spelling: "native" };
  const subject = localSubject(
    { "a.cjs": "exports.urlOf = (host, { useTls }) => [useTls, host];" },
    { library: { ...library, mapping: mappingWith({ renames: { Secure: "useTls" } }) } },
  );
  const calls = [{ call: "URLOf", args: ["h"], options: { Secure: true } }];
  expect(await runCases(subject, [{ calls }])).toEqual([{ returns: [true, "h"] }]);
});

test("a port lacks its manifest, its tests, or a README that tells the mapping", () => {
  const lacking = (files, renames) =>
    lackingIn(Object.keys(files), (path) => files[path], CUSTOMS.Rust, mappingWith({ renames }));
  const whole = { "README.md": README, "Cargo.toml": "", "src/lib.rs": "#[test]\nfn works() {}" };
  expect(lacking(whole)).toEqual([]);
  expect(lacking(whole, { a: "brand_new" })).toEqual(["in the API mapping of README.md, the renames to brand_new"]);
  expect(lacking({ "README.md": "# Words\n", "src/lib.rs": "fn a() {}" })).toEqual([
    expect.stringContaining('a section headed "API mapping"'),
    "a manifest (Cargo.toml)",
    "tests (#[test] functions)",
  ]);
});

test("a later unit may add renames to the mapping, and change nothing else", () => {
  const changed = (fields) =>
    changesTo(mappingWith({ renames: { a: "B" } }), mappingWith(fields)).map(({ path }) => path);
  expect(changed({ renames: { c: "D", a: "B" } })).toEqual([]);
  expect(changed({ renames: {}, absent: ["zero-value"] })).toEqual(["$.mapping.names", "$.mapping.absent"]);
});
