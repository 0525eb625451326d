import { join } from "node:path";
import { expect, test } from "vitest";
import { peekState } from "../../src/engine/peek.js";
import { exportRecording } from "../../src/runner/recording.js";
import { fitnessOf } from "../../src/views/shortfalls.js";
import { findProgram } from "../../src/wall/sandbox/system.js";
import { mappingWith, portTask, README } from "../../test/support/port.js";
import { call, handIn, ORIGINAL } from "../../test/support/scripted.js";

const hasGo = findProgram("go", process.env.PATH.split(":")) !== undefined;
const SOURCE = "code/wordtally.go";
const ENGINE = "lib/tally-engine.js";

const code = {
  "go.mod": "module example.com/wordtally\n\ngo 1.21\n",
  "wordtally.go": `// Package wordtally measures texts.
package wordtally
import ("errors"; "fmt"; "strings")
// ErrBlank is for a text with no words.
var ErrBlank = errors.New("wordtally: blank text")
// CountWords gives the number of words.
func CountWords(text string) int { return len(strings.Fields(text)) }
// Initials gives each word's first letter, as a capital.
func Initials(text string) (string, error) {
  words := strings.Fields(text)
  if len(words) == 0 { return "", fmt.Errorf("%d: %w", text, ErrBlank) }
  var short strings.Builder
  for _, word := range words { short.WriteRune([]rune(word)[0]) }
  return strings.ToUpper(short.String()), nil
}
`,
  "wordtally_test.go": `package wordtally

import "testing"

func TestCountWords(t *testing.T) {
\tif got := CountWords("a b"); got != 2 {
\t\tt.Fatal(got)
\t}
}
`,
};

test.skipIf(!hasGo)(
  "an idiomatic Go API passes as a port of JavaScript, and replays",
  { timeout: 1_800_000 },
  async () => {
    const refusing = ORIGINAL[ENGINE].replace(
      'let gatheredLetters = "";',
      (line) => `if (!text.trim()) throw new RangeError("blank");\n  ${line}`,
    );
    const port = {
      language: "Go",
      original: { ...ORIGINAL, [ENGINE]: refusing },
      mapping: mappingWith({ renames: { initialsOf: "Initials" } }),
      command: ["go", "test", "-v", "./..."],
      code,
    };
    const room = await portTask({
      ...port,
      script: {
        cases(files) {
          files["out/cases.json"].cases.push(
            ...["", " "].map((text) => ({ call: "initialsOf", args: [text], raises: "value" })),
          );
        },
        implement(files) {
          const calls = handIn({ ...files, "code/README.md": README });
          return [
            [...calls.slice(0, -1), call("run_check", { id: "port-format" }), call("run_check", { id: "port-lint" })],
            [
              call("format_file", { path: SOURCE }),
              call("edit_file", {
                path: SOURCE,
                old_text: '\t\treturn "", fmt.Errorf("%d',
                new_text: '\t\treturn "", fmt.Errorf("%q',
              }),
            ],
            [call("submit")],
          ];
        },
      },
    });
    expect(await room.run()).toMatchObject({ id: "coverage-complete" });
    expect(room.results("implement.unit-counting.1", "run_check")).toEqual([
      { outcome: "error", text: expect.stringMatching(/gofmt finds:\n\.\/wordtally\.go\nCall format_file/) },
      { outcome: "error", text: expect.stringMatching(/go vet finds:[\s\S]*format %d has arg text/) },
    ]);
    const { shortfalls, looseness } = fitnessOf(room.task, peekState(room.task));
    expect(shortfalls.filter(({ kind }) => kind !== "unreached")).toEqual([]);
    expect(looseness).toContain("any error equals any other");

    const { folder } = await exportRecording(room.task, join(room.home, "recording"));
    const again = await portTask({ ...port, model: `replay:${folder}` });
    expect(await again.run()).toMatchObject({ id: "coverage-complete" });
    expect(again.git("rev-parse", "HEAD^{tree}")).toBe(room.git("rev-parse", "HEAD^{tree}"));
  },
);
