import type { CommandResult } from "../wall/sandbox/sandbox.js";

/** Where one side's commands run. */
export interface Place {
  /** The host folder that commands start in, and the only one that they can write. Nothing in it is to be trusted. */
  scratch: string;
  /** Runs a command in this side's own sandbox. */
  execute(argv: string[]): Promise<CommandResult>;
}
