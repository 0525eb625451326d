import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { EXIT, UserError } from "../../support/errors.js";
import { isInside, realPath } from "../../support/paths.js";
import type { Toolchain } from "./sandbox.js";
import { entries, isSystemPath } from "./system.js";

/** A language's interpreter, and what it needs in order to run in a sandbox. */
export type Runtime = Required<Omit<Toolchain, "programs">>;

export interface TargetStack {
  language: string;
  runtime?: string | null;
  test_framework?: string | null;
}

interface Stack {
  name: string;
  /** Matches one lower-case word of a language's name, without its version. */
  names: RegExp;
  /** Offered where the system's folders hold them. */
  programs: string[];
  locate?(wanted: string): Runtime | Promise<Runtime>;
}

export const STACKS: readonly Stack[] = [
  {
    name: "Node",
    names: /^(javascript|typescript|ecmascript|js|ts|es|node|nodejs)$/,
    programs: ["npm", "npx", "tsc", "deno", "bun"],
    locate: locateNode,
  },
  { name: "Python", names: /^(c?python|py)$/, programs: [], locate: locatePython },
  { name: "Rust", names: /^(rust|rs)$/, programs: ["cargo", "rustc"] },
  { name: "Go", names: /^(go|golang)$/, programs: ["go", "gofmt"] },
  {
    name: "Java",
    names: /^(java|kotlin|jvm|jdk|openjdk)$/,
    programs: ["java", "javac", "jar", "kotlinc", "mvn", "gradle"],
  },
  { name: ".NET", names: /^(c#|csharp|f#|dotnet)$/, programs: ["dotnet"] },
  {
    name: "C",
    names: /^(c|c\+\+|cpp|cxx)$/,
    programs: ["cc", "c++", "gcc", "g++", "clang", "clang++", "make", "cmake", "ctest", "meson", "ninja"],
  },
  { name: "Ruby", names: /^(ruby|rb)$/, programs: ["ruby", "rake", "rspec", "bundle"] },
  { name: "PHP", names: /^php$/, programs: ["php", "phpunit"] },
  { name: "Perl", names: /^perl$/, programs: ["perl", "prove"] },
  { name: "Shell", names: /^(bash|sh|shell)$/, programs: ["bash", "sh", "bats"] },
];

export function stackOf({ language, runtime }: TargetStack): Stack | undefined {
  return (`${language} ${runtime ?? ""}`.toLowerCase().match(/[a-z#+]+/g) ?? [])
    .map((word) => STACKS.find(({ names }) => names.test(word)))
    .find((entry) => entry !== undefined);
}

function locateNode(): Runtime {
  const executable = realPath(process.execPath);
  const npm = join(dirname(dirname(executable)), "lib/node_modules/npm");
  const { mounts, quoted } = relocate(executable, "/opt/node", [npm]);
  const node = quoted(executable);
  const launchers: Record<string, string> = {
    // The default reporter depends on Node's version. NODE_OPTIONS cannot set it: a second one is an error.
    node: `case "$* $NODE_OPTIONS" in *--test-reporter*) exec ${node} "$@";; esac\nexec ${node} --test-reporter=spec "$@"`,
  };
  for (const name of ["npm", "npx"]) {
    const script = join(npm, `bin/${name}-cli.js`);
    if (existsSync(script)) launchers[name] = `exec ${node} ${quoted(script)} "$@"`;
  }
  return { mounts, launchers, env: { npm_config_offline: "true", npm_config_update_notifier: "false" } };
}

/** Prints the interpreter behind any shim or virtual environment, and its standard library. */
const ASK_PYTHON = `import os, sys
print(os.path.realpath(getattr(sys, "_base_executable", sys.executable)))
print(os.path.realpath(os.path.dirname(os.__file__)))`;

async function locatePython(wanted: string): Promise<Runtime> {
  const [executable, library] = await askPython(wanted);
  const lib = dirname(library);
  const shared = entries(lib, /^libpython.*\.so/);
  const { mounts, inside, quoted } = relocate(executable, "/opt/python", [library, ...shared]);
  const python = `exec ${quoted(executable)}`;
  const launchers: Record<string, string> = { python3: `${python} "$@"`, python: `${python} "$@"` };
  // The scripts that pip installs name their interpreter by its host path, so they cannot start inside.
  const packages = [join(library, "site-packages"), ...(mounts.length > 0 ? [] : debianPackages(library))];
  for (const name of ["pytest", "mypy"]) {
    if (packages.some((folder) => existsSync(join(folder, name)))) launchers[name] = `${python} -m ${name} "$@"`;
  }
  // A build from source finds its shared library by an absolute host path too; conda's builds do not.
  const moved = mounts.length > 0 && shared.length > 0 && !existsSync(join(lib, "../conda-meta"));
  const env = { PYTHONDONTWRITEBYTECODE: "1", PYTHONUNBUFFERED: "1", ...(moved && { LD_LIBRARY_PATH: inside(lib) }) };
  return { mounts, launchers, env };
}

function debianPackages(library: string): string[] {
  return ["/usr/lib/python3/dist-packages", `/usr/local/lib/${basename(library)}/dist-packages`];
}

async function askPython(wanted: string): Promise<[executable: string, library: string]> {
  const { execa } = await import("execa");
  const version = /3\.\d+/.exec(wanted)?.[0];
  for (const name of [...(version ? [`python${version}`] : []), "python3", "python"]) {
    const answer = await execa(name, ["-I", "-c", ASK_PYTHON], { cwd: "/", reject: false, timeout: 20_000 });
    const [executable, library] = answer.failed ? [] : answer.stdout.split("\n");
    if (executable && library) return [executable, library];
  }
  throw new UserError("TOOLCHAIN_MISSING", "The target language is Python, but no working python3 is on PATH.", {
    remedy: "Install Python 3, or put it on PATH, and try again.",
    exit: EXIT.stopped,
  });
}

/**
 * Moves an installation to `target`, unless the system's folders show it already. Only its program folders are mounted.
 * Where its prefix is a home folder, or is no prefix at all, only the executable and `essentials` are.
 */
function relocate(executable: string, target: string, essentials: string[]) {
  const prefix = dirname(dirname(executable));
  const stays = isSystemPath(executable);
  const inside = (host: string) => (stays ? host : join(target, relative(prefix, host)));
  const personal = isInside(prefix, realPath(homedir())) || basename(dirname(executable)) !== "bin";
  const parts = personal
    ? [executable, ...essentials].filter(existsSync)
    : entries(prefix, /^(bin|lib|lib64|include)$/);
  return {
    mounts: stays ? [] : parts.map((host) => ({ host, inside: inside(host) })),
    inside,
    quoted: (host: string) => `'${inside(host).replaceAll("'", "'\\''")}'`,
  };
}
