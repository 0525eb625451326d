import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { realPath } from "../../../support/paths.js";
import { INSIDE } from "../layout.js";
import { entries, findProgram, isSystemPath, SYSTEM_PATH } from "../system.js";
import { ask, combine, notInstalled, type Runtime, relocate, whereIs } from "./host.js";

export async function locateRust(): Promise<Runtime> {
  const answer = await ask("rustc", ["--print", "sysroot"]);
  if (!answer) throw notInstalled("rustc", "Rust (https://rustup.rs)");
  const sysroot = realPath(answer.stdout);
  const programs = entries(join(sysroot, "bin"), /^(cargo(-clippy|-fmt)?|clippy-driver|rust(c|doc|fmt))$/);
  const libraries = entries(join(sysroot, "lib"), /^(rustlib$|lib(rustc_driver|std-|LLVM))/);
  const { mounts, launch } = relocate(join(sysroot, "bin/rustc"), "/opt/rust", {
    essentials: [...programs, ...libraries],
  });
  return { mounts, launchers: launch(programs), env: { CARGO_NET_OFFLINE: "true" } };
}

export async function locateGo(): Promise<Runtime> {
  const answer = await ask("go", ["env", "GOROOT"]);
  if (!answer) throw notInstalled("go", "Go (https://go.dev/dl)");
  const root = realPath(answer.stdout);
  const programs = entries(join(root, "bin"), /^go(fmt)?$/);
  const parts = /^(pkg|src|lib|go\.env|VERSION)$/;
  const { mounts, inside, launch } = relocate(join(root, "bin/go"), "/opt/go", { parts });
  // Each program is mounted by itself, since in a conda prefix they are links that lead out of the root.
  const files = isSystemPath(root) ? [] : programs.map((host) => ({ host, inside: inside(host) }));
  const env = {
    // `./...` passes over a folder whose name starts with a dot.
    GOCACHE: `${INSIDE.code}/.cache/go-build`,
    GOPROXY: "off",
    GOSUMDB: "off",
    GOTOOLCHAIN: "local",
    ...(findProgram("cc", SYSTEM_PATH) ? { CC: "cc" } : { CGO_ENABLED: "0" }),
  };
  return { mounts: [...mounts, ...files], launchers: launch(programs), env };
}

export async function locateJava(): Promise<Runtime> {
  const home = await askJavaHome();
  const programs = entries(join(home, "bin"), /^(java|javac|jar)$/);
  const { mounts, quoted, launch } = relocate(join(home, "bin/java"), "/opt/java", {
    parts: /^(bin|lib|conf|jre|jmods|release)$/,
  });
  // The home is no mount itself, so a back end that translates the paths of mounts would miss it in the environment.
  const setHome = `export JAVA_HOME="$(dirname ${quoted(join(home, "bin"))})"\n`;
  const tools = await Promise.all([
    locateTool("mvn", " --offline --batch-mode", setHome),
    locateTool("gradle", " --offline --no-daemon", setHome),
    locateTool("kotlinc", "", setHome),
  ]);
  return combine({ mounts, launchers: launch(programs) }, ...tools);
}

async function askJavaHome(): Promise<string> {
  const { JAVA_HOME } = process.env;
  for (const java of [...(JAVA_HOME ? [join(JAVA_HOME, "bin/java")] : []), "java"]) {
    const answer = await ask(java, ["-XshowSettings:properties", "-version"]);
    const home = /^ *java\.home = (.+)$/m.exec(answer?.stderr ?? "")?.[1];
    // Java 8 names the runtime that lies in its kit.
    if (home) return realPath(existsSync(join(home, "../bin/javac")) ? home.replace(/\/jre$/, "") : home);
  }
  throw notInstalled("java", "a JDK");
}

/** Maven's `conf` is left out but for its logging, since `settings.xml` may hold passwords. */
async function locateTool(name: string, flags: string, prelude: string): Promise<Partial<Runtime>> {
  const script = await whereIs(name);
  if (!script) return {};
  const { mounts, inside, quoted } = relocate(script, `/opt/${name}`, { parts: /^(bin|boot|lib|build\.txt)$/ });
  const logging = mounts.length > 0 ? entries(join(dirname(script), "../conf"), /^logging$/) : [];
  return {
    mounts: [...mounts, ...logging.map((host) => ({ host, inside: inside(host) }))],
    launchers: { [name]: `${prelude}exec ${quoted(script)}${flags} "$@"` },
  };
}

export const C_PROGRAMS = ["cc", "c++", "gcc", "g++", "clang", "clang++", "make", "cmake", "ctest", "meson", "ninja"];

export async function locateC(): Promise<Runtime> {
  const compiler = (await whereIs("cc")) ?? (await whereIs("gcc")) ?? (await whereIs("clang"));
  if (!compiler) throw notInstalled("cc", "gcc or clang");
  if (isSystemPath(compiler)) return combine();
  const { mounts, quoted, launch } = relocate(compiler, "/opt/cc", {
    parts: /^(bin|lib|lib64|libexec|include|share|\w+-[\w-]*linux-\w+)$/,
  });
  const programs = C_PROGRAMS.flatMap((name) => findProgram(name, [dirname(compiler)]) ?? []);
  // What a newer GCC builds needs that GCC's own C++ library, which it would look for by its host path.
  const [library] = entries(join(dirname(compiler), ".."), /^lib(64)?$/).filter((lib) =>
    existsSync(join(lib, "libstdc++.so.6")),
  );
  const linkers = library
    ? entries(dirname(compiler), /^[cg]\+\+$/).map((path) => [
        basename(path),
        `exec ${quoted(path)} "$@" -Xlinker -rpath -Xlinker ${quoted(library)}`,
      ])
    : [];
  return { mounts, launchers: { ...launch(programs), ...Object.fromEntries(linkers) }, env: {} };
}
