import { expect, test } from "vitest";
import { shrink } from "../../src/parity/shrink.js";

const call = (name, args, options = {}) => ({ calls: [{ call: name, args, options }] });

test("shrinks all inputs together in a few bounded rounds", async () => {
  const ini = Array.from({ length: 60 }, (_, n) => (n === 37 ? "odd = 😀;x" : `key${n} = value ${n}`)).join("\n");
  const options = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`o${n}`, "word"]));
  const fails = {
    ini: ({ args }) => args[0].includes("😀;"),
    query: ({ args, options }) => /\[.*%/.test(args[0]) && options.o7 && options.o22,
    words: ({ args }) => args[0] % 100 === 13,
    data: ({ args }) => Object.hasOwn(args[0], "__proto__"),
  };
  const inputs = [
    call("ini", [ini, "utf8"]),
    call("query", ["first=1&list[0]=abc&other=two&name=a%20b&last=9"], options),
    call("words", [987654313]),
    call("data", [JSON.parse('{"a":1,"__proto__":[1,2],"$b":"x"}')]),
  ];
  const sizes = [];
  const smallest = await shrink(inputs, async (candidates) => {
    sizes.push(candidates.length);
    return candidates.map(({ calls: [it] }) => Boolean(fails[it.call](it)));
  });
  expect(smallest).toEqual([
    call("ini", ["😀;", "utf8"]),
    call("query", ["[%"], { o7: "word", o22: "word" }),
    call("words", [13]),
    call("data", [JSON.parse('{"__proto__":[]}')]),
  ]);
  expect(sizes.length).toBeLessThanOrEqual(8);
  expect(Math.max(...sizes)).toBeLessThanOrEqual(80 * inputs.length);
});

test("drops a flag with its value, and keeps file names", async () => {
  const input = { argv: ["--format", "json", "in.ini"], files: { "in.ini": "a=1" } };
  expect(await shrink([input], async (all) => all.map(() => true))).toEqual([
    { argv: ["in.ini"], files: { "in.ini": "" } },
  ]);
  expect(await shrink([input], async (all) => all.map(() => false))).toEqual([input]);
});
