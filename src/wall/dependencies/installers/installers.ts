import { readFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { parse } from "smol-toml";
import { z } from "zod";
import { entries } from "../../sandbox/system.js";
import { describePackage } from "../names.js";
import { type Arrival, type Installer, licenseOf } from "./installer.js";

const Metadata = z.object({ name: z.string(), version: z.string(), license: z.string().optional().catch(undefined) });

const npm: Installer = {
  files: { "package.json": '{ "private": true }\n' },
  // A package from git is built by its own scripts, so npm gets no working git.
  commands: (wanted, { offline }) => [
    ["npm", "install", "--ignore-scripts", "--git=false", "--no-global", "--no-audit", "--no-fund"]
      .concat(offline ? ["--offline"] : [])
      .concat(wanted.map(describePackage)),
  ],
  env: () => ({ npm_config_ignore_scripts: "true", npm_config_update_notifier: "false" }),
  arrived: nodeModulesIn,
};

/** By the name in each package.json, since a folder may be an alias. */
function nodeModulesIn(folder: string): Arrival[] {
  return entries(join(folder, "node_modules"), /^[^.]/)
    .flatMap((path) => (basename(path).startsWith("@") ? entries(path, /^[^.]/) : [path]))
    .flatMap((path) => {
      const own = Metadata.parse(JSON.parse(readFileSync(join(path, "package.json"), "utf8")));
      return [{ ...own, license: licenseOf(own.license, path) }, ...nodeModulesIn(path)];
    });
}

const pip: Installer = {
  files: {},
  commands: (wanted, { offline, python }) => [
    [python, "-m", "pip", "install", "--only-binary=:all:", "--no-compile", "--no-user", "--target", "python"]
      .concat(offline ? ["--no-index"] : [])
      .concat(wanted.map(({ name, version }) => (version ? `${name}==${version}` : name))),
  ],
  env: () => ({ PIP_NO_INPUT: "1", PIP_DISABLE_PIP_VERSION_CHECK: "1" }),
  arrived: (folder) =>
    entries(join(folder, "python"), /\.(dist|egg)-info$/).map((info) => {
      const [headers = ""] = readFileSync(join(info, "METADATA"), "utf8").split(/\r?\n\r?\n/);
      const field = (key: string) => new RegExp(`^${key}: *(.*(?:\\r?\\n[ \\t].*)*)`, "im").exec(headers)?.[1];
      const license = licenseOf(field("License-Expression") ?? field("License"), info, join(info, "licenses"));
      return { ...Metadata.parse({ name: field("Name"), version: field("Version") }), license };
    }),
};

const cargo: Installer = {
  files: {
    "Cargo.toml": '[package]\nname = "cleanroom-environment"\nversion = "0.0.0"\nedition = "2021"\n\n[workspace]\n',
    "src/lib.rs": "",
    "cargo/config.toml": '[source.crates-io]\nreplace-with = "task"\n\n[source.task]\ndirectory = ".cargo/vendor"\n',
  },
  commands: (wanted, { offline }) =>
    [
      ["cargo", "add", ...wanted.map(({ name, version }) => (version ? `${name}@=${version}` : name))],
      ["cargo", "vendor", "--respect-source-config", "cargo/vendor"],
    ].map((command) => command.concat(offline ? ["--offline"] : [])),
  arrived: (folder) =>
    entries(join(folder, "cargo/vendor"), /^[^.]/).map((path) => {
      const own = Metadata.parse(parse(readFileSync(join(path, "Cargo.toml"), "utf8")).package);
      return { ...own, license: licenseOf(own.license, path) };
    }),
};

const go: Installer = {
  files: { "go.mod": "module cleanroom-environment\n" },
  commands: (wanted) => [
    ["go", "get", ...wanted.map(({ name, version }) => `${name}@${version?.replace(/^v?/, "v") ?? "latest"}`)],
    ["go", "mod", "download"],
  ],
  env: (folder, offline) => ({
    GOMODCACHE: join(folder, "go"),
    GOFLAGS: "-modcacherw",
    GOTOOLCHAIN: "local",
    GOWORK: "off",
    ...(offline && { GOPROXY: "off" }),
  }),
  arrived: (folder) => entries(join(folder, "go"), /\./).flatMap((host) => modulesIn(join(folder, "go"), host)),
};

/** The module cache writes a capital letter as `!` and the small one. */
function modulesIn(cache: string, path: string): Arrival[] {
  const module = relative(cache, path).replace(/!(.)/g, (_, letter: string) => letter.toUpperCase());
  const [name = "", version] = module.split("@");
  if (version) return [{ name, version, license: licenseOf(undefined, path) }];
  return entries(path, /./).flatMap((child) => modulesIn(cache, child));
}

export const INSTALLERS = { npm, pip, cargo, go };
