import type { CaseInput, Outcome } from "../artifacts/cases.js";
import { NOT_LOADED } from "../parity/library.js";
import { agrees } from "../parity/outcomes.js";
import { runCases, UNANSWERED } from "../parity/run-cases.js";
import { UserError } from "../support/errors.js";
import { headAndTail } from "../support/text.js";
import type { Confinement, Premises } from "../wall/confinement.js";
import type { Toolchain } from "../wall/sandbox/sandbox.js";
import { stackOf } from "../wall/sandbox/stacks.js";
import { findToolchain } from "../wall/sandbox/toolchain.js";
import { type Setup, setupOf } from "./setup.js";
import { type OriginalSubject, subjectOf } from "./subject.js";

/** What a runtime says before a program's own code has run. A program may refuse its empty input in any other words. */
const NOT_STARTED =
  /Cannot find (module|package)|ERR_REQUIRE_ESM|^(ModuleNotFound|Import)Error|No module named|error while loading shared|Exec format error|exec: .*Permission denied|at (wrapSafe|compileSourceTextModule|ModuleLoader\.moduleStrategy)|\^\nSyntaxError: (invalid|expected)/m;

interface Needs extends Pick<Premises, "task" | "goal" | "config" | "roots"> {
  commands: Confinement;
  isThorough(): boolean;
}

/** The original as something to run: in a sandbox of its own, which shares nothing with the new code's. */
export class Original {
  private readonly needs: Needs;
  private found: { setup: Setup | undefined } | undefined;
  private toolchain: Promise<Toolchain> | undefined;
  private tried: Promise<string | undefined> | undefined;

  constructor(needs: Needs) {
    this.needs = needs;
  }

  get setup(): Setup | undefined {
    this.found ??= { setup: setupOf(this.needs) };
    return this.found.setup;
  }

  /** How closely the new code's values can equal the original's. */
  get strictness(): "same-language" | "across-languages" {
    const own = this.setup && stackOf(this.setup);
    return own && own === stackOf(this.needs.goal.target_stack) ? "same-language" : "across-languages";
  }

  /** Whether its calls are compared with all their details. Only the shipped adapters report those. */
  get isStrict(): boolean {
    const isShipped = typeof this.setup?.library?.adapter === "string";
    return isShipped && this.needs.isThorough() && this.strictness === "same-language";
  }

  /** Why it cannot be run, or undefined if it can. The reason may name its files. */
  obstacle(): Promise<string | undefined> {
    this.tried ??= this.tryOut();
    return this.tried;
  }

  async answer(inputs: CaseInput[]): Promise<Outcome[]> {
    if (!this.setup || inputs.length === 0) return inputs.map(() => UNANSWERED);
    return this.withSubject((subject) => runCases(subject, inputs));
  }

  /** Lends `work` the original, with an empty scratch folder. The host paths in `hidden` look empty to it. */
  async withSubject<T>(work: (subject: OriginalSubject) => Promise<T>, hidden: string[] = []): Promise<T> {
    const { setup } = this;
    const { commands, config } = this.needs;
    if (!setup) throw new Error("The original has no setup. Ask for its obstacle first.");
    this.toolchain ??= findToolchain({ language: setup.language }, config.sandbox);
    const [toolchain, { backend }] = await Promise.all([this.toolchain, commands.sandbox()]);
    return commands.inTrialFolder((scratch) => {
      const execute = (argv: string[]) =>
        commands.executeOriginal({ argv, scratch, readOnly: setup.mounts, toolchain, hidden });
      const { library, ...subject } = subjectOf(setup, backend, { scratch, execute });
      return work({ ...subject, library: library && { ...library, strict: this.isStrict } });
    });
  }

  /** Runs the inputs twice, the second time backwards, so that what one leaves behind for another shows too. */
  async confirm(inputs: CaseInput[]): Promise<(Outcome | "unstable")[]> {
    const first = await this.answer(inputs);
    const second = (await this.answer(inputs.toReversed())).reverse();
    return first.map((outcome, at) =>
      "no_answer" in outcome || agrees(outcome, second[at] ?? UNANSWERED, "same-language") ? outcome : "unstable",
    );
  }

  private async tryOut(): Promise<string | undefined> {
    if (!this.setup) return "It is no Node or Python package, and the config has no original.command.";
    try {
      const { command } = this.setup;
      const [outcome = UNANSWERED] = await this.answer([
        command ? { argv: [] } : { calls: [{ call: "", read: true }] },
      ]);
      const reason = "no_answer" in outcome ? outcome.no_answer : "";
      if (!command) return reason.startsWith(NOT_LOADED) ? reason : undefined;
      const complaint = "stderr" in outcome && outcome.exit_code !== 0 ? (outcome.stderr ?? "") : "";
      const failed = /not found|cannot start/i.test(reason) || NOT_STARTED.test(complaint);
      return failed ? `The program does not start: ${headAndTail(reason || complaint, 1000).trim()}` : undefined;
    } catch (error) {
      if (error instanceof UserError && error.code === "TOOLCHAIN_MISSING") return error.message;
      throw error;
    }
  }
}
