import { expect, test } from "vitest";
import { isLicenseAllowed, isSameLicense } from "../../src/wall/dependencies/licenses.js";
import { readManifest } from "../../src/wall/dependencies/manifests/read.js";
import { isRegistryPackage } from "../../src/wall/dependencies/names.js";

test.for([
  ["anything", [], [], true],
  ["unknown", [], ["GPL"], false],
  ["MIT OR GPL-3.0-only", [], ["GPL-3.0-only"], true],
  ["MIT AND GPL-3.0-only", [], ["GPL-3.0"], false],
  ["(MIT OR ISC) AND Apache-2.0", ["isc", "Apache-2.0"], [], true],
  ["MIT/Apache-2.0", ["MIT"], [], true],
  ["MIT-0", ["MIT"], [], false],
  ["GPL-2.0-or-later", ["GPL-3.0-only"], [], true],
  ["GPL-2.0-only", ["GPL-3.0-only"], [], false],
  ["GPL-3.0-only", [], ["GPL-2.0-or-later"], false],
  ["GPL-2.0+", [], ["GPL"], false],
  ["LGPL-2.1-only", [], ["GPL"], true],
  ["Apache-2.0 WITH LLVM-exception", ["Apache-2.0"], [], true],
  ["GPL-2.0-only", ["GPL-2.0-only WITH Classpath-exception-2.0"], [], false],
  ["MIT", ["MIT"], ["MIT"], false],
])("%s, allowing %j and blocking %j: %s", ([license, allow, block, allowed]) => {
  const lists = { dependency_license_allowlist: allow, dependency_license_blocklist: block };
  expect(isLicenseAllowed(license, lists)).toBe(allowed);
});

test("licences are the same whatever their spelling", () => {
  expect(isSameLicense("(Apache-2.0 OR MIT)", "MIT OR Apache-2.0")).toBe(true);
  expect(isSameLicense("GPL-2.0+", "GPL-2.0-or-later")).toBe(true);
  expect(isSameLicense("GPL-2.0-only", "GPL-2.0-or-later")).toBe(false);
});

test.for(["acme/repo", "file:x", "npm:x", "x.tgz"])("%s is no name in npm's registry", (name) => {
  expect(isRegistryPackage("npm", { name })).toBe(false);
});

test.for([
  [
    "package.json",
    JSON.stringify({
      dependencies: { a: "^1", b: "npm:@s/real@1", c: "acme/c", own: "file:./own", far: "file:../far" },
      overrides: { a: { d: "npm:other@2" } },
    }),
    ["a", "@s/real", "c from acme/c", "far from ../far", "other?"],
  ],
  [
    "pyproject.toml",
    `[build-system]\nrequires = ["hatchling"]\n[project]\nname = "own"\ndependencies = ["A_b[x]>=1; os_name=='nt'", "c @ https://h/c.whl"]
[project.optional-dependencies]\nall = ["own[x]", "own==1"]\n[tool.poetry.dependencies]\npython = "^3"\nd = { git = "https://h/d" }`,
    ["A_b", "c from https://h/c.whl", "own", "d from https://h/d", "hatchling?"],
  ],
  [
    "setup.cfg",
    "[options]\ninstall_requires =\n  a>=1\n  b; python_version<'3'\n[options.extras_require]\nx = c; d",
    ["a", "b", "c", "d"],
  ],
  ["requirements-dev.txt", "-r requirements.txt\n-e .\na==1 \\\n  --hash=sha256:0 # why\n", ["a"]],
  [
    "sub/Cargo.toml",
    `[dependencies]\na = "1"\nb = { package = "real", version = "1" }\nown = { path = "../own" }\n[target.'cfg(unix)'.dev-dependencies.c]\ngit = "https://h/c"`,
    ["a", "real", "c from https://h/c"],
  ],
  [
    "go.mod",
    "module m\nrequire (\n\th.io/a v1.0.0 // indirect\n\th.io/b v1.0.0\n)\nreplace h.io/b => h.io/c v1.0.0\n",
    ["h.io/a", "h.io/c", "h.io/c?"],
  ],
  [
    "pom.xml",
    `<project><artifactId>own</artifactId><properties><n>a</n></properties><dependencies><dependency><groupId>g</groupId><artifactId>\${n}</artifactId></dependency></dependencies></project>`,
    ["g:a"],
  ],
])("reads what %s depends on", async ([path, text, expected]) => {
  const manifest = await readManifest(path, text);
  const shown = ({ name, location, incidental }) =>
    `${name}${location ? ` from ${location}` : ""}${incidental ? "?" : ""}`;
  expect(manifest.requirements?.map(shown) ?? manifest).toEqual(expected);
});

test.for([
  ["package.json", '{"dependencies": ["a"]}'],
  ["pyproject.toml", "[project"],
  ["setup.cfg", "loose words"],
  ["requirements.txt", "-r more.txt"],
  ["requirements.txt", "--index-url https://h/simple"],
  ["Cargo.toml", "dependencies = 1"],
  ["go.mod", "module m\nrequire (\n"],
  ["pom.xml", "<project><artifactId>a</project>"],
])("%s is unreadable with %j", async ([path, text]) => {
  expect(await readManifest(path, text)).toEqual({ unreadable: expect.any(String) });
});
