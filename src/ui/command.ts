import { Command } from "@oclif/core/command";
import * as Flags from "@oclif/core/flags";
import { hasTerminal, type Outcome, printOutcome, wantsJson } from "./output.js";

/** The parsed flags are a `TaskSelector`. */
export const taskFlags = {
  task: Flags.string({ summary: "The task's id or folder. The default is the latest task.", helpValue: "ID|DIR" }),
  base: Flags.string({
    summary: "The folder that holds tasks. The default is $CLEAN_ROOM_BASE, else ~/Documents/CleanRoom.",
    helpValue: "DIR",
  }),
};

/** What `perform` returns when it has written its output itself. */
export const STREAMED: Outcome = { json: null, lines: [] };

/** A command parses its flags, calls one function and returns what to show. What it throws is shown by `main`. */
export abstract class CleanroomCommand extends Command {
  static override enableJsonFlag = true;

  protected abstract perform(): Promise<Outcome>;

  async run(): Promise<void> {
    const outcome = await this.perform();
    if (outcome !== STREAMED) printOutcome(outcome, this.jsonEnabled());
  }

  override jsonEnabled(): boolean {
    return wantsJson(this.argv);
  }

  /** Whether a person is there to answer a prompt. */
  protected get interactive(): boolean {
    return !this.jsonEnabled() && process.stdin.isTTY === true && hasTerminal(process.stdout);
  }

  protected override async catch(error: Error): Promise<never> {
    throw error;
  }
}
