import { expect, test } from "vitest";
import { npmNeedOf } from "../../src/original/needs/npm.js";
import { pipNeedOf } from "../../src/original/needs/pip.js";
import { JAVA } from "../../src/parity/languages/java/java.js";
import { RUST } from "../../src/parity/languages/rust/rust.js";
import { tempFolder } from "../support/files.js";

test("npm is given only packages of the registry, and none of the tree's scripts or settings", () => {
  const dependencies = { a: "^1", b: "npm:@s/c@2", d: "file:../d", e: "owner/repo", f: "https://example.com/f.tgz" };
  const manifest = JSON.stringify({ dependencies, devDependencies: { t: "1" }, scripts: { install: "x" } });
  const root = tempFolder({ "package.json": manifest, ".npmrc": "ignore-scripts=false" });
  const { packages, files } = npmNeedOf(root, false);
  expect([packages, Object.keys(files)]).toEqual([["a@^1", "b@npm:@s/c@2"], ["package.json"]]);
  expect(files["package.json"]).not.toContain("scripts");
  expect(npmNeedOf(root, true).packages).toContain("t@1");
  expect(
    npmNeedOf(tempFolder({ "package.json": manifest, "node_modules/a/x": "", "node_modules/b/x": "" })),
  ).toBeUndefined();
});

test.each([
  ["pyproject.toml", '[project]\ndependencies = ["a>=1", "b @ https://example.com/b.whl"]', ["a>=1"]],
  ["pyproject.toml", '[tool.poetry.dependencies]\npython = "^3"\na = "^1.2"\nb = "*"', ["a>=1.2,==1.*", "b"]],
  ["PKG-INFO", 'Requires-Dist: a (>=1)\nRequires-Dist: b ; extra == "x"', ["a (>=1)"]],
  ["setup.cfg", '[options]\ninstall_requires =\n  a; os_name == "posix"\n', ['a; os_name == "posix"']],
  ["src/x.egg-info/requires.txt", "a\n\n[docs]\nb\n", ["a"]],
  ["setup.py", "setup(install_requires=[\n 'a[x]',  # it's needed\n \"b<2\"])", ["a[x]", "b<2"]],
  ["requirements.txt", "--index-url x\n-e .\nown.tar.gz\na==1 \\\n  --hash=sha256:0\n", ["a==1"]],
  ["pyproject.toml", "no TOML", undefined],
])("pip's requirements are read from %s (%#)", (file, text, packages) => {
  expect(pipNeedOf(tempFolder({ [file]: text }), false)?.packages).toEqual(packages);
});

test.each([
  ["pyproject.toml", '[tool.poetry.dev-dependencies]\nfake-clock = "^6.1"\nlinter = "*"', "fake-clock>=6.1,==6.*"],
  ["pyproject.toml", '[tool.poetry.group.dev.dependencies]\nfake-clock = "*"\nlinter = "*"', "fake-clock"],
  ["pyproject.toml", '[dependency-groups]\ndev = ["fake_clock<2", "linter", { include-group = "x" }]', "fake_clock<2"],
  ["pyproject.toml", '[project.optional-dependencies]\ndev = ["Fake-Clock", "linter"]', "Fake-Clock"],
  ["requirements-dev.txt", "linter\nfake-clock==1\n", "fake-clock==1"],
])("of the developers' packages in %s, an exam gets those that its tests import (%#)", (file, text, wanted) => {
  const root = tempFolder({ [file]: text, "tests/conftest.py": "import os\nfrom fake_clock import now\n" });
  expect(pipNeedOf(root, true).packages).toEqual([wanted]);
  expect(pipNeedOf(root, false)).toBeUndefined();
});

test("Cargo is given manifests alone, without what only tests need", () => {
  const { packages, files } = RUST.needOf(
    tempFolder({
      "Cargo.toml":
        '[package]\nname = "x"\n[dependencies]\na = "1"\ncore = { path = "core" }\n[dev-dependencies]\nt = "1"',
      "core/Cargo.toml": '[package]\nname = "core"\n[dependencies]\nb = "1"',
      "src/lib.rs": "secret",
      "build.rs": "secret",
      ".cargo/config.toml": '[build]\nrustc = "secret"',
    }),
  );
  expect(packages).toEqual(["a", "b"]);
  expect(JSON.stringify(files)).not.toContain("secret");
});

test("Maven is given a pom without its build, as a dependency", () => {
  const one = (name, more) => `<dependency><groupId>g</groupId><artifactId>${name}</artifactId>${more}</dependency>`;
  const listed = [one("a", "<scope>provided</scope><optional>true</optional>"), one("t", "<scope>test</scope>")];
  const pom = `<project><artifactId>x</artifactId><dependencies>${listed.join("")}</dependencies><build>plugins</build></project>`;
  const { packages, files } = JAVA.needOf(tempFolder({ "pom.xml": pom }), false);
  expect(packages).toEqual(["g:a"]);
  expect(files["repository/cleanroom/library/0/library-0.pom"]).toContain(one("a", "<scope>compile</scope>"));
  expect(JSON.stringify(files)).not.toContain("plugins");
});

test("a Gradle script is read for the coordinates that it spells out", () => {
  const folder = tempFolder({
    "build.gradle": `dependencies {\n api "g:a:$mine"\n compileOnly group: 'g', name: 'b', version: '2'\n implementation(libs.the.c)
      implementation platform('g:bom:1')\n implementation project(':d')\n testImplementation 'g:t:1'\n}`,
    "gradle.properties": "mine=1.5\n",
    "gradle/libs.versions.toml": '[versions]\nc = "3"\n[libraries]\nthe-c = { module = "g:c", version.ref = "c" }',
  });
  const { packages, files } = JAVA.needOf(folder, false);
  expect(packages).toEqual(["g:a", "g:b", "g:c"]);
  expect(Object.values(files)[1].match(/(?<=<version>)[\d.]+/g)).toEqual(["0", "1.5", "2", "3"]);
});
