import { expect, test } from "vitest";
import { pryingIn } from "../../src/checks/prying.js";
import { unmentioned } from "../../src/checks/surface.js";
import { dialectOf } from "../../src/parity/compiled-text.js";
import { literalsOf, namesInScript, withLiteral } from "../../src/parity/script-text.js";

const SCRIPTS = {
  C: (body) => `/* it's "C" */\n#include <stdio.h>\n#include "lib.h"\nint main(void) {\n${body}\n}`,
  Go: (body) => `package main\nimport (\n"fmt"\n"example.com/lib"\n)\nfunc main() {\n${body}\n}`,
  Rust: (body) => `use std::io::Read;\nfn first<'a>(x: &'a str) -> &'a str { x }\nfn main() {\n${body}\n}`,
  Java: (body) => `import java.util.List;\nclass A { public static void main(String[] a) {\n${body}\n} }`,
};

test.each([
  ["C", String.raw`char q = '"'; printf("got %s\n", lib_get(0, "a \"b\""));`, String.raw`"é\001\n\302\205"`],
  ["Go", 'fmt.Printf("got %s\\n", lib.Get(0, `a "b"`))', String.raw`"é\001\n\u0085"`],
  ["Rust", 'println!("got {}", lib::get(0, r#"a "b""#));', String.raw`"é\u{1}\n\u{85}"`],
  ["Java", String.raw`System.out.println("got it " + Lib.get(0, "a \"b\""));`, String.raw`"é\001\n\u0085"`],
])("in %s, a variant changes the data alone, and spells it as the language does", (dialect, body, spelt) => {
  const script = SCRIPTS[dialect](body);
  expect(dialectOf(script)).toBe(dialect);
  const literals = literalsOf(script);
  expect(literals.map(({ value }) => value)).toEqual(['a "b"']);
  expect(withLiteral(script, literals[0].position, () => "é\u0001\n\u0085")).toContain(`(0, ${spelt}))`);
});

test("Python and JavaScript that hold compiled code are not taken for it", () => {
  const held = JSON.stringify(SCRIPTS.C("") + SCRIPTS.Rust("") + SCRIPTS.Java(""));
  for (const start of ["import lib", "# include these\nimport lib", 'const lib = require("lib");'])
    expect(dialectOf(`${start}\nlib.lex(${held})`)).toBeUndefined();
});

test("a script's names are found alone and with their owners", () => {
  expect(namesInScript(SCRIPTS.Rust("lib::Span::new().width(); // hidden"))).toEqual(
    expect.arrayContaining(["Span", "Span::new", "width"]),
  );
  expect(namesInScript(SCRIPTS.C("it->next; // hidden"))).not.toContain("hidden");
});

test.each([
  ["C", 'puts("#include <x.c> ../a");', undefined],
  ["C", '#include "lib.c"', '#include "lib.c"'],
  ["C", "# /**/ inc\\\nlude <../lib.h>", "#include <../lib.h>"],
  ["C", "#include NAME", "#include NAME"],
  ["C", "#define TEXT(x) #x", "`#` in a macro"],
  ["C", 'fopen("../../../../original/lib.c", "r");', "paths outside"],
  ["C", '__asm__(".incbin \\"lib.c\\"");', "__asm__"],
  ["Go", "fmt.Println(lib.Get())", undefined],
  ["Go", "runtime.Caller(0)", "runtime.Caller"],
  ["Rust", "let env = 1; let same = env != 2;", undefined],
  ["Rust", 'include_str!("lib.rs");', "include_str"],
  ["Rust", '#[path = "lib.rs"] mod inner;', "modules in other files"],
  ["Java", "Lib.class.getDeclaredFields();", "getDeclaredFields"],
])("%s: %s", (dialect, body, refused) => {
  const found = pryingIn(dialect, { script: SCRIPTS[dialect](body) }, ["lib.h"]);
  expect(found?.slice(0, refused?.length)).toBe(refused);
});

test("a spec mentions a Java member by its name, and need not list constructors or Rust's traits", () => {
  const names = ["A.count(String,int[]): int", "A.new()", "A.size (protected)", "A.<impl Clone>", "A.spare(): int"];
  const entries = names.map((name) => ({ path: "lib", name }));
  expect(unmentioned(entries, ["count and size give an int"])).toEqual(["lib: A.spare(): int"]);
});
