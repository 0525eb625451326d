// The packages of parity-self, with their cases. `corpus` and `exam` are paths in the package, or else files to write.
const calls = (call, ...lists) => lists.map((args) => ({ call, args }));
const each = (call, ...values) => calls(call, ...values.map((value) => [value]));
const script = (...lines) => ({ script: lines.join("\n") });

const YAML = {
  "service.yaml": "name: api\nports: [80, 443]\nstarted: 2020-01-02T03:04:05+02:00\nlimits:\n  cpu: 0.5\n",
  "anchors.yaml": "base: &base {a: 1}\nderived:\n  <<: *base\n  b: |\n    two\n    lines\n",
  "broken.yaml": "a: [1, 2\nb: 3\n",
};
const TOML = {
  "owner.toml": '[owner]\nname = "Ada"\nborn = 1979-05-27T07:32:00-08:00\n',
  "tables.toml": '[[fruit]]\nname = "pear"\n\n[[fruit]]\nname = "fig"\nsizes = [1, 2]\n',
  "broken.toml": "a = 1\na = 2\n",
};

export const PACKAGES = [
  {
    spec: "ms@2.1.3",
    cases: [
      ...each("", "2 days", "1.5h", "-3s", "100", "soon", "", 60_000, 0.5, null, { $number: "NaN" }),
      { call: "", args: [90_000], options: { long: true } },
    ],
  },
  {
    spec: "semver@7.6.3",
    cases: [
      ...each("parse", "1.2.3-beta.1+build", "v2.0.0", "1.2"),
      ...calls("satisfies", ["1.2.3", "^1.0.0"], ["2.0.0", "1.x || >=2.5"], ["1.0.0", "nonsense"]),
      ...calls("compare", ["1.0.0", "1.0.1"], ["a", "b"]),
      ...each("sort", ["2.0.0", "1.10.0", "1.9.0"]),
      {
        calls: [
          { call: "SemVer", args: ["1.2.3"] },
          { call: "inc", on: 0, args: ["minor"] },
        ],
      },
      script('console.log(require("semver/functions/coerce")("v3.4 final").version);'),
      { argv: ["-r", "^1", "1.2.3", "2.0.0"] },
      { argv: ["-i", "prerelease", "--preid", "rc", "1.2.3"] },
    ],
  },
  {
    spec: "minimist@1.2.8",
    with: ["tape@5.9.0"],
    exam: "test",
    cases: [
      ...each("", ["-x", "3", "--no-color", "file"], ["--a.b=1", "--", "-z"], ["--__proto__.x=1"], []),
      { call: "", args: [["-v", "1"]], options: { boolean: ["v"], alias: { v: "verbose" } } },
      script('require("minimist")(["-q", "x"], { unknown: (word) => console.log(word) });'),
    ],
  },
  {
    spec: "js-yaml@4.1.0",
    corpus: YAML,
    cases: [
      ...each("load", "b: 1\na: [x, ~]", "2001-12-14", "!!binary aGk=", "a: 1\na: 2", "{"),
      ...each("dump", { b: [1, null], a: "yes" }, { $date: "2020-01-02T03:04:05Z" }, { $undefined: true }),
      script('require("js-yaml").loadAll("a\\n---\\nb\\n", (part) => console.log(part));'),
      { argv: ["in.yaml"], files: { "in.yaml": "a: 1\n" } },
    ],
  },
  {
    spec: "eventemitter3@5.0.1",
    cases: [
      {
        calls: [
          { call: "" },
          { call: "on", on: 0, args: ["a", { $function: "first" }] },
          { call: "eventNames", on: 0 },
        ],
      },
      { calls: [{ call: "" }, { call: "on", on: 0, args: ["a", 7] }] },
      script(
        'class Bell extends require("eventemitter3") {}',
        'const bell = new Bell().once("ring", (n) => console.log("once", n)).on("ring", console.log);',
        'console.log(bell.emit("ring", 1), bell.emit("ring", 2), bell.emit("other"));',
      ),
      script('import Emitter from "eventemitter3";', 'console.log(new Emitter().listenerCount("a"));'),
    ],
  },
  {
    spec: "sqlparse==0.4.4",
    isSource: true,
    exam: "tests",
    corpus: "tests/files",
    cases: [
      ...each("split", "select 1; select 2;", "begin; update t set a = ';'; end;", ""),
      ...each("parse", "select a from t where b = 1"),
      { call: "format", args: ["select a,b from t join u on t.id=u.id"], options: { reindent: true } },
      { call: "format", args: ["select 1"], options: { keyword_case: "sideways" } },
      script(
        "import sqlparse",
        'for token in sqlparse.parse("select 1 -- one")[0].flatten():',
        "    print(token.ttype)",
      ),
      { argv: ["-k", "upper", "-"], stdin: "select * from t" },
    ],
  },
  {
    spec: "inflection==0.5.1",
    isSource: true,
    exam: "test_inflection.py",
    cases: [
      ...each("pluralize", "person", "octopus", "sheep", "", 3),
      ...each("parameterize", "Donald E. Knuth", "Ærøskøbing"),
      ...each("ordinalize", 1, 112, -23, "x"),
      { call: "camelize", args: ["device_type"], options: { uppercase_first_letter: false } },
    ],
  },
  {
    spec: "cachetools==5.3.3",
    isSource: true,
    exam: "tests",
    cases: [
      {
        calls: [
          { call: "LRUCache", args: [2] },
          { call: "setdefault", on: 0, args: ["a", 1] },
          { call: "popitem", on: 0 },
        ],
      },
      {
        calls: [
          { call: "FIFOCache", args: [1] },
          { call: "popitem", on: 0 },
        ],
      },
      ...calls("keys.hashkey", [1, "a"], []),
      script(
        "import cachetools",
        "@cachetools.cached(cachetools.LFUCache(2), info=True)",
        "def square(n):",
        "    return n * n",
        "print([square(n) for n in (1, 2, 1, 3, 1)], square.cache_info())",
      ),
      // Unsteady on purpose.
      script("import cachetools", "print(cachetools.TTLCache(1, 1).timer())"),
    ],
  },
  {
    spec: "toml==0.10.2",
    corpus: TOML,
    cases: [
      ...each("loads", 'b = 1\na = "x"', "t = 1979-05-27T07:32:00Z", "a = [1, 2", "x = 1e400", 7),
      ...each("dumps", { b: { c: [1, 2] }, a: true }, { t: { $date: "2020-01-02T03:04:05+02:00" } }),
      script("import io, toml", "out = io.StringIO()", 'toml.dump({"a": {"b": 1.5}}, out)', "print(out.getvalue())"),
    ],
  },
  {
    spec: "isodate==0.7.2",
    cases: [
      ...each("parse_datetime", "2020-01-02T03:04:05+05:30", "20200102T030405Z", "2020-01-02"),
      ...each("parse_duration", "P1Y2M3DT4H", "-PT0.5S", "P"),
      ...each("parse_date", "2020-W10-3", "2020-366", "2021-366"),
      ...each("datetime_isoformat", { $date: "2020-01-02T03:04:05-08:00" }),
    ],
  },
];
