/** A shell line, and the smallest project on which it exits with 0. */
export interface Probe {
  command: string;
  files: Record<string, string>;
  /** Matches the test frameworks that cannot run without it. */
  framework?: RegExp;
  /** A program that the stack can do without. Where it is not installed, the probe is left out. */
  optional?: string;
}

/** By the name of the stack. */
export const PROBES: Readonly<Record<string, Probe[]>> = {
  Node: [
    {
      command: "node --test",
      files: { "probe.test.cjs": 'require("node:test")("starts", () => {});\n' },
      framework: /\bnode\W+test/i,
    },
    {
      command: "npm test",
      files: { "package.json": '{ "scripts": { "test": "node --version" } }\n' },
      framework: /^npm\b/i,
      optional: "npm",
    },
  ],
  Python: [
    {
      command: "python3 -m unittest",
      files: { "test_probe.py": "import unittest\nclass Probe(unittest.TestCase):\n    def test_starts(self): pass\n" },
      framework: /unittest/i,
    },
    {
      command: "python3 -m pytest",
      // Plugins are still loaded, since a mask can break one, but their assertions are not rewritten.
      files: { "test_probe.py": "def test_starts(): pass\n", "pytest.ini": "[pytest]\naddopts = --assert=plain\n" },
      framework: /py\.?test/i,
      optional: "pytest",
    },
  ],
  Rust: [
    {
      command: "cargo test",
      files: {
        "Cargo.toml": '[package]\nname = "probe"\nversion = "0.0.0"\n',
        "src/main.rs": "#[test]\nfn starts() {}\n",
      },
    },
  ],
  // It has no test, since one would have Go compile much of its standard library first.
  Go: [{ command: "go test ./...", files: { "go.mod": "module probe\n", "probe.go": "package probe\n" } }],
  Java: [
    {
      command: "javac -d build Tests.java && java -cp build Tests",
      files: { "Tests.java": "class Tests { public static void main(String[] args) {} }\n" },
    },
  ],
  C: compilerProbes("cc", "CC", "tests.c", "int main(void) { return 0; }\n"),
  "C++": compilerProbes("c++", "CXX", "tests.cpp", "#include <iostream>\nint main() { std::cout << 1; }\n"),
};

function compilerProbes(compiler: string, variable: string, source: string, text: string): Probe[] {
  const build = `-o tests ${source} && ./tests`;
  return [
    { command: `${compiler} ${build}`, files: { [source]: text } },
    {
      command: "make test",
      files: { [source]: text, Makefile: `test:\n\t$(${variable}) ${build}\n` },
      optional: "make",
    },
  ];
}
