import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { agreesInPort } from "../../src/parity/mapping/agreement.js";
import { runCases } from "../../src/parity/run-cases.js";
import { packagePath } from "../../src/support/paths.js";
import { findProgram } from "../../src/wall/sandbox/system.js";
import { mappingWith } from "../support/port.js";
import { machine, readTree } from "../support/scripted.js";
import { localSubject } from "../support/subjects.js";
import { WARM_FLAGS, warmGoCache } from "../support/warm-go.js";

const has = (program) => findProgram(program, process.env.PATH.split(":")) !== undefined;

/** As a JavaScript original would answer. Each is `[calls, expected, whether the port meets it]`. */
const CASES = [
  [[{ call: "pad_left", args: ["a"], options: { width: 3 } }], { returns: "  a" }, true],
  [[{ call: "padLeft", args: ["a"] }], { returns: "a" }, true],
  [[{ call: "padLeft", args: ["a"], options: { width: -1 } }], { raises: "value" }, true],
  [[{ call: "padLeft", args: [7] }], { raises: "type" }, true],
  [[{ call: "padLeft", args: [7] }], { returns: "7" }, false],
  [[{ call: "padLeft", args: ["a"] }], { raises: "type" }, false],
  [[{ call: "", args: ["ab", "b"] }], { returns: { startsAt: 1 } }, true],
  [[{ call: "", args: ["ab", "c"] }], { returns: { $undefined: true } }, true],
  [[{ call: "", args: ["ab", "a"] }], { returns: null }, false],
  [[{ call: "Tally" }, { on: 0, call: "add", args: [2] }, { on: 0, call: "total", read: true }], { returns: 2 }, true],
  [[{ call: "absent" }], { raises: "type" }, false],
];

async function expectCases(subject, library, cases) {
  const inputs = cases.map(([calls]) => ({ calls }));
  const outcomes = await runCases({ ...subject, library: { paths: [], spelling: "native", ...library } }, inputs);
  const judged = cases.map(([calls, expected], at) => [calls, expected, agreesInPort(expected, outcomes[at], library)]);
  expect(judged, JSON.stringify(outcomes)).toEqual(cases);
}

const GO = `package main
import ("errors"; "fmt"; "strings")
type Options struct{ Width int }
func PadLeft(text string, options Options) (string, error) {
  if options.Width < 0 { return "", errors.New("negative width") }
  return fmt.Sprintf("%*s", options.Width, text), nil
}
type Match struct{ StartsAt int }
func Find(text, part string) (Match, bool) { at := strings.Index(text, part); return Match{at}, at >= 0 }
type Tally struct{ total int }
func (it *Tally) Add(more int) { it.total += more }
func (it *Tally) Total() int { return it.total }
type Option func(string) string
func Say(text string, options ...Option) string { for _, option := range options { text = option(text) }; return text }
func init() {
  functions := fields{
    "PadLeft": PadLeft, "Find": Find, "NewTally": func() *Tally { return &Tally{} }, "Say": Say,
    "WithLoud": func() Option { return strings.ToUpper },
    "WithTimes": func(times int) Option { return func(text string) string { return strings.Repeat(text, times) } },
    "First": func(items []int) int { return items[0] },
    "Apply": func(text string, change func(string) string) string { return change(text) },
  }
  for name, value := range functions { table["lib:"+name] = row{value: value} }
  table["lib:Tally"] = row{ofType: (*Tally)(nil)}
}`;

test.skipIf(!has("go"))("calls reach a Go port by its mapping, and a crash is no error", async () => {
  const subject = localSubject({ ...readTree(packagePath("adapters", "go", "calls")), "lib.go": GO });
  const go = ["env", `GOCACHE=${await warmGoCache((await machine.sandbox("auto")).backend)}`, "go"];
  const built = await subject.execute([
    ...go,
    "build",
    ...WARM_FLAGS,
    "-o",
    "adapter",
    ...readdirSync(subject.scratch),
  ]);
  expect(built).toMatchObject({ exitCode: 0, output: "" });
  const library = (options) => ({
    adapter: ["./adapter"],
    module: "lib",
    mapping: mappingWith({ renames: { "": "Find" }, absent: ["ok-result"], options }),
  });
  await expectCases(subject, library("struct"), [
    ...CASES,
    [[{ call: "padLeft", args: [null] }], { raises: "type" }, true],
    [[{ call: "first", args: [[]] }], { raises: "lookup" }, false],
    [[{ call: "apply", args: ["a", { $function: "upper" }] }], { returns: "A" }, true],
  ]);
  await expectCases(subject, library("functional"), [
    [[{ call: "say", args: ["a"], options: { loud: true, times: 2 } }], { returns: "AA" }, true],
    [[{ call: "say", args: ["a", { loud: false }] }], { returns: "a" }, true],
  ]);
});

const JAVA = {
  "Text.java": `package lib;
import java.util.Optional;
public final class Text {
  public record Options(int width) {}
  public record Match(int startsAt) {}
  public static String padLeft(String text) { return text; }
  public static String padLeft(String text, Options options) { return " ".repeat(options.width() - 1) + text; }
  public static Optional<Match> find(String text, String part) {
    return Optional.of(text.indexOf(part)).filter(at -> at >= 0).map(Match::new);
  }
  public static String say(String text, Voice voice) { return text.repeat(voice.times); }
  public static final class Voice {
    private int times = 1;
    public static Voice builder() { return new Voice(); }
    public Voice times(int times) { this.times = times; return this; }
    public Voice build() { return this; }
  }
}`,
  "Tally.java": `package lib;
public final class Tally {
  private int total;
  public void add(int more) { total += more; }
  public int getTotal() { return total; }
}`,
};

test.skipIf(!has("javac"))("calls reach a Java port by its mapping", async () => {
  const subject = localSubject({ ...readTree(packagePath("adapters", "java")), ...JAVA });
  const built = await subject.execute([
    "javac",
    "-J-XX:TieredStopAtLevel=1",
    "-d",
    ".",
    ...readdirSync(subject.scratch),
  ]);
  expect(built.exitCode, built.output).toBe(0);
  const mapping = mappingWith({ renames: { "": "find" }, merged: [], absent: ["optional"] });
  await expectCases(subject, { adapter: ["java", "-cp", ".", "cleanroom.Adapter"], module: "lib.Text", mapping }, [
    ...CASES,
    [[{ call: "padLeft", args: ["a"], options: { width: -1 } }], { raises: "lookup" }, false],
    [[{ call: "say", args: ["a"], options: { times: 2 } }], { returns: "aa" }, true],
    [[{ call: "Tally" }], { returns: { $object: { total: 0 } } }, true],
  ]);
});
