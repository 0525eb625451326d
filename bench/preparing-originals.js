// The originals of preparing.js. They were chosen before any was tried. Each script prints `prints`.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fromDebianSource } from "../scripts/debian-source.js";

const c = (header, body) => `#include <stdio.h>\n#include <${header}>\nint main(void) { ${body} return 0; }`;
const go = (path, body) => `package main\nimport ("fmt"; "${path}")\nfunc main() { ${body} }`;
const rust = (body) => `fn main() { ${body} }`;
const java = (value) => `class A { public static void main(String[] a) { System.out.print(${value}); } }`;

export const ORIGINALS = [
  [
    "jansson",
    "2.14",
    fromDebianSource,
    "3",
    c("jansson.h", 'printf("%zu", json_array_size(json_loads("[1,2,3]", 0, NULL)));'),
  ],
  [
    "lz4",
    "1.9.4",
    fromDebianSource,
    "4",
    c("lz4.h", 'char out[64]; printf("%d", LZ4_compress_default("abc", out, 3, 64));'),
  ],
  [
    "fribidi",
    "1.0.8",
    fromDebianSource,
    ")",
    c("fribidi.h", "FriBidiChar m; fribidi_get_mirror_char('(', &m); putchar(m);"),
  ],
  [
    "yaml-cpp",
    "0.7.0",
    fromDebianSource,
    "7",
    c("yaml-cpp/yaml.h", 'printf("%d", YAML::Load("a: 7")["a"].as<int>());'),
  ],
  ["fmtlib", "9.1.0", fromDebianSource, "  7", c("fmt/core.h", 'fmt::print("{:>3}", 7);')],
  [
    "libjsoncpp",
    "1.9.5",
    fromDebianSource,
    "2",
    c("json/json.h", 'Json::Value v; Json::Reader().parse("[1,2]", v); printf("%u", v.size());'),
  ],
  [
    "github.com/spf13/cobra",
    "v1.8.1",
    fromGo,
    "add",
    go("github.com/spf13/cobra", 'fmt.Print((&cobra.Command{Use: "add x"}).Name())'),
  ],
  [
    "github.com/sirupsen/logrus",
    "v1.9.3",
    fromGo,
    "warning",
    go("github.com/sirupsen/logrus", 'l, _ := logrus.ParseLevel("WARN"); fmt.Print(l)'),
  ],
  [
    "github.com/BurntSushi/toml",
    "v1.4.0",
    fromGo,
    "7",
    go("github.com/BurntSushi/toml", 'var v struct{ A int }; toml.Decode("a = 7", &v); fmt.Print(v.A)'),
  ],
  [
    "csv",
    "1.3.0",
    fromCrates,
    "2",
    rust('print!("{}", csv::Reader::from_reader(&b"a\\n1\\n2"[..]).records().count());'),
  ],
  ["toml", "0.8.19", fromCrates, "7", rust('print!("{}", "a = 7".parse::<toml::Table>().unwrap()["a"]);')],
  ["url", "2.5.2", fromCrates, "/b", rust('print!("{}", url::Url::parse("http://h/a/../b").unwrap().path());')],
  [
    "org.apache.commons:commons-text",
    "1.12.0",
    fromMaven,
    "A B",
    java('org.apache.commons.text.WordUtils.capitalize("a b")'),
  ],
  ["org.jsoup:jsoup", "1.17.2", fromMaven, "a b", java('org.jsoup.Jsoup.parse("<p>a<p>b").text()')],
  [
    "com.google.code.gson:gson",
    "2.11.0",
    fromMaven,
    "[1,2]",
    java("new com.google.gson.Gson().toJson(new int[] {1, 2})"),
  ],
  ["yargs", "17.7.2", fromNpm, "7", 'console.log(require("yargs/yargs")(["--n", "7"]).parse().n)'],
  ["Jinja2", "3.1.4", fromPyPi, "&lt;", 'import jinja2\nprint(jinja2.Template("{{ a|e }}").render(a="<"))'],
].map(([name, version, from, prints, script]) => ({
  name,
  version,
  prints,
  script,
  get: (into) => from(into, name, version),
}));

function fromGo(into, name, version) {
  const env = { ...process.env, GOMODCACHE: join(into, "modules"), GOFLAGS: "-modcacherw" };
  return JSON.parse(execFileSync("go", ["mod", "download", "-json", `${name}@${version}`], { cwd: into, env })).Dir;
}

/** The crate is moved away from those that came with it. */
function fromCrates(into, name, version) {
  const work = join(into, "work");
  mkdirSync(join(work, "src"), { recursive: true });
  writeFileSync(join(work, "src/lib.rs"), "");
  const manifest = `[package]\nname = "getting"\nversion = "0.0.0"\n[workspace]\n[dependencies]\n${name} = "=${version}"\n`;
  writeFileSync(join(work, "Cargo.toml"), manifest);
  run(work, "cargo", "vendor", "--quiet", "--respect-source-config", "--versioned-dirs");
  const root = join(into, `${name}-${version}`);
  renameSync(join(work, "vendor", `${name}-${version}`), root);
  rmSync(work, { recursive: true });
  return root;
}

function fromMaven(into, name, version) {
  const stem = `${name.split(":")[1]}-${version}`;
  for (const kind of ["pom", "jar:sources"]) {
    const goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy";
    run(into, "mvn", "-B", "-q", goal, `-Dartifact=${name}:${version}:${kind}`, "-DoutputDirectory=.");
  }
  const root = join(into, stem);
  mkdirSync(join(root, "src/main/java"), { recursive: true });
  run(join(root, "src/main/java"), "jar", "xf", join(into, `${stem}-sources.jar`));
  cpSync(join(into, `${stem}.pom`), join(root, "pom.xml"));
  return root;
}

function fromNpm(into, name, version) {
  run(into, "npm", "pack", "--silent", "--ignore-scripts", `${name}@${version}`);
  return unpacked(into);
}

function fromPyPi(into, name, version) {
  run(into, "python3", "-m", "pip", "download", "--quiet", "--no-deps", "--no-binary", name, `${name}==${version}`);
  return unpacked(into);
}

function unpacked(folder) {
  const [archive] = readdirSync(folder);
  run(folder, "tar", "--no-same-owner", "-xzf", archive);
  rmSync(join(folder, archive));
  return join(folder, readdirSync(folder)[0]);
}

function run(cwd, program, ...args) {
  execFileSync(program, args, { cwd, stdio: ["ignore", "ignore", 2] });
}
