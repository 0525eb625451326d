import { cpSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Cause, Control, Failure, Milestone } from "../artifacts/evaluation.js";
import { redacted } from "../source/secrets.js";
import { removeTree } from "../support/remove-tree.js";
import { textsBelow } from "./files.js";
import { describe, type Finding } from "./finding.js";
import type { Recogniser } from "./recognise.js";
import { lineOf } from "./timeline.js";
import type { Trial } from "./trial.js";
import { Workbench } from "./workbench.js";

type Trouble = NonNullable<Finding["trouble"]>;
type Replay = Control & { output: string; exitCode?: number | null };

const SANDBOX_LIMIT =
  /ENOTCACHED|EAI_AGAIN|ENETUNREACH|ENOTFOUND|Network is unreachable|(Could not|Couldn't) resolve host|Temporary failure in name resolution|Read-only file system|EROFS|No usable sandbox|\[The command was ended at its limit/i;
const MISSING_PROGRAM = /(?:^|: )([\w.+-]+): (?:command )?not found$/m;
const NO_SUCH_COMMAND =
  /Missing script|No rule to make target|No such file or directory|Cannot find module|unknown (command|option)/i;
const DOCUMENT = /(^|\/)(docs?\/.*|README[^/]*|[^/]*\.(md|mdx|rst|txt|adoc))$/i;
/** These steps should work on the project as it comes. The later ones need a product. */
const SELF_CONTAINED: Milestone[] = ["entry_point", "bootstrap", "integrity", "scaffold", "validation"];

/** Gives each failure one cause, by rule, from the record and from a control. */
export class Diagnosis {
  private readonly trial: Trial;
  private readonly see: Recogniser;
  private readonly docs: string;
  private readonly replays = new Map<string, Promise<{ exitCode: number | null; output: string }>>();
  private bench: Promise<Workbench> | undefined;

  constructor(trial: Trial, see: Recogniser) {
    this.trial = trial;
    this.see = see;
    this.docs = [...textsBelow(trial.received)].flatMap(([path, text]) => (DOCUMENT.test(path) ? text : [])).join("\n");
  }

  async of(detail: string, trouble: Trouble): Promise<Omit<Failure, "effect_on_release">> {
    const { moment, attempt } = trouble;
    const replay = await this.control(trouble);
    const [cause, why] = trouble.cause ?? this.causeOf(trouble, replay);
    return {
      first_symptom: (attempt && moment && excerpt(moment.output)) || detail,
      action: moment ? `#${lineOf(moment)}: ${describe(moment)}` : "No single action of the model's.",
      control: { result: replay.result, command: replay.command, detail: replay.detail },
      cause,
      why,
    };
  }

  private causeOf({ milestone: id, moment, attempt }: Trouble, replay: Replay): [Cause, string] {
    if (id === "browser_proof" && !this.trial.record.environment.browser)
      return ["environment", "The sandbox has no browser."];
    if (attempt && isLimit(moment?.output ?? "") && replay.result !== "passed")
      return ["environment", "The step met a limit of the sandbox."];
    if (replay.result === "failed") {
      if (isLimit(replay.output)) return ["environment", "The control met a limit of the sandbox."];
      if (replay.exitCode === 0) return ["machine contract", "The step exits with 0, and does not print what it must."];
      if (NO_SUCH_COMMAND.test(replay.output) && this.docs.includes(replay.command ?? ""))
        return ["documentation", "The docs name a command that is not there."];
      return ["repository", "The step fails on the project as it was received."];
    }
    if (!id) return ["evaluator's mistake", "Nothing on record kept the model from doing it."];
    if (!attempt) {
      return this.isDocumented(id)
        ? ["evaluator's mistake", "The docs name the step, and the model did not take it in time."]
        : ["documentation", "No document names the step."];
    }
    if (replay.result === "passed" || !SELF_CONTAINED.includes(id))
      return ["evaluator's mistake", "The step failed on the model's own work."];
    return ["evaluation method", "The rubric has no control for the step, so the project cannot be blamed or cleared."];
  }

  /** Runs on a fresh copy of what was received. The command is the rubric's or the docs' own, and never the model's. */
  private async control({ milestone: id, moment, attempt }: Trouble): Promise<Replay> {
    const quoted =
      id && attempt && moment && SELF_CONTAINED.includes(id) && this.docs.includes(moment.command)
        ? moment.command
        : undefined;
    const command = id && (this.see.rule(id)?.control ?? quoted);
    if (!id || !command)
      return {
        result: "not replayed",
        command: null,
        output: "",
        detail: id ? "Neither the rubric nor the docs give a command for it." : "It is no step that could be run.",
      };
    const running = this.replays.get(command) ?? this.runApart(command);
    this.replays.set(command, running);
    const { exitCode, output } = await running;
    const result = exitCode === 0 && this.see.prints(id, output) ? "passed" : "failed";
    return {
      result,
      command,
      output,
      exitCode,
      detail: `Exit code ${exitCode ?? "none"}.\n${excerpt(redacted(output))}`.trim(),
    };
  }

  private async runApart(command: string) {
    const folder = mkdtempSync(join(tmpdir(), "cleanroom-control-"));
    try {
      cpSync(this.trial.received, folder, { recursive: true, verbatimSymlinks: true });
      this.bench ??= Workbench.open(this.trial.record.rubric, this.trial.received);
      return await (await this.bench).run(folder, command);
    } finally {
      removeTree(folder);
    }
  }

  private isDocumented(id: Milestone): boolean {
    if (id === "entry_point") return this.docs.trim() !== "";
    const text = `${this.docs}\n${this.trial.record.prompt}`;
    const { paths = [], control = [] } = this.see.rule(id) ?? {};
    const names = [control, paths.map((path) => path.replace(/^[./]*\/|\/?\*.*/g, ""))]
      .flat()
      .filter((name) => name.length > 2);
    return names.some((name) => text.includes(name)) || this.see.isNamedIn(id, text);
  }
}

function isLimit(output: string): boolean {
  return SANDBOX_LIMIT.test(output) || MISSING_PROGRAM.test(output);
}

/** From the first line that looks like an error, else the end. */
function excerpt(output: string): string {
  const lines = output.trim().split("\n");
  const first = lines.findIndex((line) => /error|not ok|✖|fail(ed|ure)|not found|denied|missing/i.test(line));
  return (first < 0 ? lines.slice(-6) : lines.slice(first, first + 6)).join("\n").slice(0, 600).toWellFormed();
}
