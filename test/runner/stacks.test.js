import { describe, expect, test } from "vitest";
import { findToolchain } from "../../src/wall/sandbox/toolchain.js";
import { FOUNDATION, handIn, scriptedTask } from "../support/scripted.js";

const STACKS = [
  {
    language: "Python",
    testFramework: "pytest",
    program: "pytest",
    command: ["python3", "-m", "pytest"],
    failure: "1 failed",
    code: {
      "pyproject.toml": '[project]\nname = "wordtally"\nversion = "0.1.0"\n',
      "wordtally.py": 'NAME = "wordtally"\n',
    },
    tests: (name) => ({
      "tests/test_name.py": `import wordtally\n\ndef test_name():\n    assert wordtally.NAME == "${name}"\n`,
    }),
  },
  {
    language: "Rust",
    testFramework: "cargo test",
    program: "cargo",
    command: ["cargo", "test"],
    failure: "test result: FAILED",
    code: {
      "Cargo.toml": '[package]\nname = "wordtally"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": 'pub const NAME: &str = "wordtally";\n',
    },
    tests: (name) => ({ "tests/name.rs": `#[test]\nfn name() {\n    assert_eq!(wordtally::NAME, "${name}");\n}\n` }),
  },
];

for (const { language, testFramework, program, command, failure, code, tests } of STACKS) {
  const toolchain = await findToolchain({ language }).catch(() => undefined);

  const plan = (files) => {
    const [target_paths, test_paths] = [Object.keys(code), Object.keys(tests(""))];
    files["out/skeleton-draft.json"].areas[0].owned_path_prefixes = [...target_paths, "tests/"];
    Object.assign(files["out/plan-draft.json"].work_items[0], { target_paths, test_paths });
    files["out/plan-draft.json"].verification_strategy[0].command = command;
  };
  const implement = (files) => {
    const drafts = Object.entries(files).filter(([path]) => path.startsWith("out/"));
    const written = (name) => Object.entries({ ...code, ...tests(name) }).map(([path, text]) => [`code/${path}`, text]);
    return ["wrong", "wordtally"].map((name) => handIn(Object.fromEntries([...drafts, ...written(name)])));
  };

  describe.skipIf(!toolchain?.programs.includes(program))(`a ${language} destination`, () => {
    test("is sent back while its test fails in the sandbox, and completes once it passes", async () => {
      const room = await scriptedTask({
        language,
        testFramework,
        script: { plan, implement },
        config: { pipeline: { polish: false } },
      });
      expect(await room.run()).toEqual({ id: "coverage-complete", message: expect.any(String), next_command: null });
      expect(room.results(`implement.${FOUNDATION}.1`, "submit")).toEqual([
        { outcome: "error", text: expect.stringContaining(failure) },
        { outcome: "ok", text: expect.any(String) },
      ]);
      const verified = room.events("code.verified");
      expect([verified[0].passed, verified.at(-1).passed]).toEqual([false, true]);
      expect(verified.map(({ backend }) => backend)).not.toContain("none");
      expect(room.git("ls-files").split("\n")).toEqual(Object.keys({ ...code, ...tests("") }).sort());
    }, 120_000);
  });
}
