import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Rubric, RunRecord } from "../artifacts/evaluation.js";
import { openSandbox } from "../wall/sandbox/open.js";
import type { CommandResult, Sandbox, Toolchain } from "../wall/sandbox/sandbox.js";
import { findToolchain } from "../wall/sandbox/toolchain.js";

const LIMITS = { timeoutSeconds: 300, memoryMb: 4096, processes: 512 };
const MANIFESTS = {
  "package.json": "node",
  "pyproject.toml": "python",
  "setup.py": "python",
  "Cargo.toml": "rust",
  "go.mod": "go",
  "pom.xml": "java",
};
/** Debian's own launcher needs files of `/etc`, and Chromium's sandbox cannot start inside another. */
const CHROMIUM = "/usr/lib/chromium/chromium";
const IDENTITY = {
  GIT_AUTHOR_NAME: "newcomer",
  GIT_AUTHOR_EMAIL: "newcomer@localhost",
  GIT_COMMITTER_NAME: "newcomer",
  GIT_COMMITTER_EMAIL: "newcomer@localhost",
};
/** With a fixed date, the same files give the same commit, which a replay may name. */
const FIRST_COMMIT =
  "export GIT_AUTHOR_DATE='946684800 +0000' GIT_COMMITTER_DATE='946684800 +0000'; " +
  "git -c init.defaultBranch=main init -q --template= && git add -Af && git commit -qm 'As received'";

/** The sandbox and the tools that the model has, and that each control has too. */
export class Workbench {
  readonly sandbox: Sandbox;
  private readonly toolchain: Toolchain;

  private constructor(sandbox: Sandbox, toolchain: Toolchain) {
    this.sandbox = sandbox;
    const browser: Toolchain["launchers"] = existsSync(CHROMIUM)
      ? { chromium: `exec '${CHROMIUM}' --no-sandbox "$@"` }
      : {};
    this.toolchain = {
      ...toolchain,
      env: { ...toolchain.env, ...IDENTITY },
      launchers: { ...toolchain.launchers, ...browser },
    };
  }

  static async open({ language, sandbox }: Rubric, project: string): Promise<Workbench> {
    const guessed = Object.entries(MANIFESTS).find(([name]) => existsSync(join(project, name)))?.[1] ?? "shell";
    return new Workbench(await openSandbox(sandbox), await findToolchain({ language: language ?? guessed }, sandbox));
  }

  /** Runs a bash script with `folder` as all that it can write. */
  run(folder: string, script: string, args: string[] = [], signal?: AbortSignal): Promise<CommandResult> {
    const argv = ["bash", "-c", script, "bash", ...args];
    return this.sandbox.run({
      argv,
      scratch: folder,
      readOnly: {},
      hidden: [],
      toolchain: this.toolchain,
      limits: LIMITS,
      signal,
    });
  }

  /** Gives the folder a repository with one commit, where there is git, and says what a command finds around it. */
  async prepare(folder: string): Promise<RunRecord["environment"]> {
    await this.run(folder, FIRST_COMMIT);
    const said = async (...commands: string[]) => {
      const { output } = await this.run(
        folder,
        commands.map((command) => `${command} 2>/dev/null | head -n 1`).join("\n"),
      );
      return output.split("\n").filter((line) => line.trim());
    };
    const version = async (...programs: string[]) =>
      (await said(...programs.map((name) => `${name} --version`)))[0] ?? null;
    return {
      os: (await said("uname -srm"))[0] ?? process.platform,
      runtimes: await said(
        "node --version | sed 's/^/Node /'",
        "go version",
        ...["python3", "cargo", "java", "bash"].map((name) => `${name} --version`),
      ),
      git: await version("git"),
      browser: await version("chromium", "google-chrome", "firefox"),
      webdriver: await version("chromedriver", "geckodriver"),
    };
  }
}
