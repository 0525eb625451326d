import { expect, test } from "vitest";
import { buildIndex } from "../../src/source/build-index.js";
import { Crossed } from "../../src/wall/leak/crossed.js";
import { Wall } from "../../src/wall/task-wall.js";
import { tempFolder } from "../support/files.js";

const NAMES = ["plain", "quoted", "nested", "folded", "spaced", "dashed", "hidden", "marked"];
const declaring = (type) => NAMES.map((name) => `${type} count_${name}(const char *${name}, size_t most_${name});`);
const BODY = ["int weight = crates * 3;", "if (weight > ceiling)", "weight = ceiling - slack;", "while (slack < 77)"];
const MORE = ["slack += weight / 5;", "burden = slack * crates;", "return burden + ceiling;"];

test("an ABI's declarations cross though the header spells them otherwise, and pieces of its code do not", async () => {
  const header = [...declaring("TALLY_API(int)"), "static inline int weigh(int crates) {", ...BODY, ...MORE, "}"];
  const index = await buildIndex([tempFolder({ "tally.h": header.join("\n") })]);
  const declarations = { headers: ["tally.h"], lines: declaring("int"), in_header: {} };
  const wall = new Wall({ index: () => index, references: () => [], declarations: () => declarations });
  const gate = wall.gate([], () => new Crossed([declarations]));

  expect(wall.gate([], () => new Crossed()).pieces({ declarations })).toEqual([]);
  expect(gate.pieces([...BODY, ...MORE].reverse())).not.toEqual([]);
});
