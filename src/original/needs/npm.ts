import { existsSync } from "node:fs";
import { join } from "node:path";
import { entryOf, fileAt, manifestIn } from "../../parity/exam/manifest.js";
import { stringsIn } from "../../support/text.js";
import { INSTALLERS } from "../../wall/dependencies/installers/installers.js";
import { type Need, textIn } from "../../wall/dependencies/need.js";
import { foldersAbove } from "../../wall/sandbox/plan.js";

/** Anything else is a path, an address or a repository. */
const FROM_REGISTRY = /^(npm:(@[\w.-]+\/)?[\w.-]+@?)?(?!\.)[^:/\\]*(?<!\.tgz|\.tar|\.gz)$/;

/** Undefined where Node finds each of them from the folder already. */
export function npmNeedOf(root: string, withTests: boolean): Need | undefined {
  const { dependencies, peerDependencies, optionalDependencies, devDependencies } = manifestIn(root);
  const fromRegistry = (specs = {} as Record<string, string>) =>
    Object.entries(specs).filter(([, spec]) => FROM_REGISTRY.test(spec));
  const forAuthors = withTests || npmBuildOf(root) ? devDependencies : {};
  const wanted = fromRegistry({ ...peerDependencies, ...forAuthors, ...dependencies });
  const isThere = (name: string) =>
    [root, ...foldersAbove(root)].some((at) => existsSync(join(at, "node_modules", name)));
  if (wanted.every(([name]) => isThere(name))) return undefined;
  const manifest = {
    private: true,
    dependencies: Object.fromEntries(wanted),
    optionalDependencies: Object.fromEntries(fromRegistry(optionalDependencies)),
  };
  const lock = textIn(root, "package-lock.json");
  return {
    packages: wanted.map(([name, spec]) => `${name}@${spec}`),
    files: { "package.json": JSON.stringify(manifest), ...(lock && { "package-lock.json": lock }) },
    commands: INSTALLERS.npm.commands([], { offline: false, python: "" }),
    env: (folder) => INSTALLERS.npm.env?.(folder, false) ?? {},
    holds: (folder, other) => INSTALLERS.npm.arrived(folder).some(({ name }) => name === manifestIn(other).name),
  };
}

/** The line that builds a package whose entry is not there yet. */
export function npmBuildOf(root: string): string | undefined {
  const manifest = manifestIn(root);
  const exists = (file: string) => !file.endsWith(".ts") && existsSync(join(root, file));
  const exported = stringsIn(manifest.exports).filter((path) => /\.[cm]?js$/.test(path));
  if (entryOf(manifest, exists) || exported.some((path) => fileAt(path, exists))) return undefined;
  const script = ["build", "prepack", "prepare"].find((name) => manifest.scripts?.[name]);
  return script && (manifest.main || exported.length > 0) ? `npm run ${script}` : undefined;
}
