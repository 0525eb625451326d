import { mkdirSync, mkdtempSync, readdirSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join, relative } from "node:path";
import type { Config, SandboxSettings } from "../artifacts/config.js";
import { ExecutionPolicy, type Goal } from "../artifacts/goal.js";
import type { Progress } from "../artifacts/progress.js";
import type { SourceIndex } from "../artifacts/source-index.js";
import { placesOfWithheld } from "../source/withheld.js";
import { cacheFolder } from "../support/cache-folder.js";
import { EXIT, UserError } from "../support/errors.js";
import { digestOf } from "../support/hash.js";
import { isInside, packagePath, realPath } from "../support/paths.js";
import { removeTree } from "../support/remove-tree.js";
import { limited } from "../support/serial.js";
import type { Roots, Task } from "../task/task.js";
import { CopyFinder } from "./copies.js";
import { decompilerPaths } from "./denied.js";
import { readDenylist } from "./denylist.js";
import { withEnvironment } from "./dependencies/environment.js";
import type { Machine } from "./machine.js";
import type { Mount } from "./mounts.js";
import { hashOfFile } from "./safe-files.js";
import type { AgentWalls } from "./sandbox/agent-walls.js";
import { proveRunner } from "./sandbox/runner.js";
import type { CommandResult, Sandbox, SandboxCommand, Toolchain } from "./sandbox/sandbox.js";
import { systemPaths } from "./sandbox/system.js";
import { findToolchain } from "./sandbox/toolchain.js";

type Confined = Omit<SandboxCommand, "limits" | "signal"> & { isUrgent?: boolean; timeoutSeconds?: number };

export interface Premises {
  task: Task;
  goal: Goal;
  config: Config;
  roots: Roots;
  machine: Machine;
  signal: AbortSignal | undefined;
  isUnsafe(): boolean;
  index(): SourceIndex;
  references(): Mount[];
}

type Proof = NonNullable<Progress["runner"]>;

/** Where a task's commands run, and all that they must not see there. Each part is found once. */
export class Confinement {
  private readonly premises: Premises;
  /** Commands are bound by cores, however many sessions are open. */
  private readonly inTurn = limited(availableParallelism());
  private opened: Promise<Sandbox> | undefined;
  private found: Promise<Toolchain> | undefined;
  private readonly copies = new Map<string, string[]>();
  private finder: CopyFinder | undefined;
  private proven: Promise<{ proof: Proof; masked?: string[] }> | undefined;

  constructor(premises: Premises) {
    this.premises = premises;
  }

  sandbox(): Promise<Sandbox> {
    const { goal, config, machine, isUnsafe } = this.premises;
    const backend = isUnsafe() ? "none" : backendOf(goal, config);
    this.opened ??= machine.sandbox(backend);
    return this.opened;
  }

  /** With the packages that are installed by now. */
  async toolchain(): Promise<Toolchain> {
    this.found ??= findToolchain(this.premises.goal.target_stack, this.premises.config.sandbox);
    return withEnvironment(await this.found, this.premises.task.dir);
  }

  /** The test commands that start in the sandbox. Throws when the target's own test runner does not. */
  proveRunner(known: Proof | undefined): Promise<{ proof: Proof; masked?: string[] }> {
    this.proven ??= this.prove(known);
    return this.proven;
  }

  /** What the toolchain's main program says of its version, if it knows `--version`. */
  async runtimeVersion(): Promise<string | undefined> {
    const [program = ""] = (await this.toolchain()).programs;
    const { exitCode, output } = await this.inTrialFolder((folder) => this.execute([program, "--version"], folder));
    const version = /\d+(\.\d+)+/.exec(output)?.[0];
    return exitCode === 0 && version ? `${program} ${version}` : undefined;
  }

  /** Lends `work` an empty folder that a sandbox may use. */
  async inTrialFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
    const parent = join(this.premises.task.dir, "scratch");
    mkdirSync(parent, { recursive: true });
    const folder = mkdtempSync(join(parent, "trial-"));
    try {
      return await work(folder);
    } finally {
      removeTree(folder);
    }
  }

  /** `spec` is the folder that holds what the command may know of the clean root. An urgent command is the next to start. */
  async execute(
    argv: string[],
    scratch: string,
    spec?: string,
    isUrgent = false,
    data: Mount[] = [],
  ): Promise<CommandResult> {
    const { roots } = this.premises;
    const toolchain = await this.toolchain();
    const references = [...this.premises.references(), ...data];
    return this.start({
      argv,
      scratch,
      isUrgent,
      readOnly: {
        ...(spec && { spec }),
        schemas: packagePath("schemas"),
        ...Object.fromEntries(references.map(({ name, root }) => [name, root])),
      },
      hidden: [
        ...roots.sources,
        roots.contaminated,
        roots.quarantine,
        roots.implementation,
        roots.clean,
        cacheFolder("trees"),
        ...references.flatMap((mount) => unapprovedIn(mount)),
        ...readDenylist(process.env).files,
        ...this.copiesIn(toolchain),
      ],
      toolchain,
    });
  }

  /** What an `agent:` seat is kept from, whatever its role: it reads through its tools alone. */
  async agentWalls(): Promise<AgentWalls> {
    const { roots, task, config } = this.premises;
    return {
      sandbox: await this.sandbox(),
      settings: config.sandbox.agent,
      roots: [...roots.sources, ...this.withheld(), task.dir, ...Object.values(task.roots)],
      hiddenIn: (toolchain) => [cacheFolder("trees"), ...readDenylist(process.env).files, ...this.copiesIn(toolchain)],
    };
  }

  /** A command of the original's. It sees the source, and nothing that the task has made. */
  executeOriginal(command: Confined): Promise<CommandResult> {
    return this.start({ ...command, hidden: [...command.hidden, ...Object.values(this.premises.task.roots)] });
  }

  private async start({ isUrgent, timeoutSeconds, ...command }: Confined): Promise<CommandResult> {
    const { goal, config, signal } = this.premises;
    const limits = executionPolicyOf(goal, config).resource_limits;
    const sandbox = await this.sandbox();
    return this.inTurn(
      () =>
        sandbox.run({
          ...command,
          hidden: [...command.hidden, ...this.withheld(), ...decompilerPaths(command.toolchain)],
          limits: {
            timeoutSeconds: timeoutSeconds ?? limits.timeout_seconds,
            memoryMb: limits.memory_mb,
            processes: limits.processes,
          },
          signal,
        }),
      isUrgent,
    );
  }

  /** No command finds the exam or the corpus where they lie. What it needs of them is copied to it. */
  private withheld(): string[] {
    return placesOfWithheld(this.premises.config.original, this.premises.roots.sources);
  }

  /** A package that is installed during the run is a new mount, or a changed one, so that is searched each time. */
  private copiesIn({ mounts }: Toolchain): string[] {
    const { task, goal, machine } = this.premises;
    const finder = this.finder ?? new CopyFinder(this.premises.index(), goal.blocklist);
    this.finder = finder;
    const system = new Set(systemPaths().map(realPath));
    return [...new Set([...system, ...mounts.map(({ host }) => realPath(host))])].flatMap((host) => {
      if (system.has(host)) return machine.copiesIn(host, finder);
      const copies = this.copies.get(host) ?? finder.findIn(host);
      if (!isInside(realPath(task.dir), host)) this.copies.set(host, copies);
      return copies;
    });
  }

  private async prove(known: Proof | undefined): Promise<{ proof: Proof; masked?: string[] }> {
    const { target_stack } = this.premises.goal;
    const toolchain = await this.toolchain();

    // Only the proof is kept. Each run that starts a command still searches for copies of the original afresh.
    const setup = digestOf([toolchain, target_stack, (await this.sandbox()).backend]);
    if (known?.setup === setup) return { proof: known };
    const attempt = (argv: string[], files: Record<string, string>) =>
      this.inTrialFolder((folder) => {
        for (const [path, text] of Object.entries(files)) {
          mkdirSync(dirname(join(folder, path)), { recursive: true });
          writeFileSync(join(folder, path), text);
        }
        return this.execute(argv, folder);
      });
    const masked = this.copiesIn(toolchain);
    const { working, broken, runnerStarts } = await this.premises.machine.runner([setup, masked], () =>
      proveRunner(attempt, toolchain, target_stack),
    );
    if (runnerStarts) return { proof: { setup, commands: working }, masked };
    const failures = broken.map(({ command, output }) => `${command}: ${output.trim().slice(-400)}`);
    const message = [`No test runner for ${target_stack.language} starts in the sandbox.`, ...failures].join("\n");
    throw new UserError("TOOLCHAIN_MISSING", message, {
      remedy: "Install the toolchain, or name its folder under sandbox.mounts. `cleanroom doctor` shows what is found.",
      exit: EXIT.stopped,
    });
  }
}

export function backendOf(goal: Goal, config: Config): SandboxSettings["backend"] {
  const asked = executionPolicyOf(goal, config).backend;
  return config.sandbox.backend === "auto" && asked !== "host" ? asked : config.sandbox.backend;
}

function executionPolicyOf(goal: Goal, config: Config) {
  return config.execution_policy ?? goal.execution_policy ?? ExecutionPolicy.parse({});
}

/** Whatever lies in a reference root but was not approved as it now is. */
function unapprovedIn(mount: Mount, folder = mount.root): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return entry.name === ".git" ? path : unapprovedIn(mount, path);
    const approved = mount.files.get(relative(mount.root, path));
    return entry.isSymbolicLink() || (approved && approved === hashOfFile(path)) ? [] : path;
  });
}
