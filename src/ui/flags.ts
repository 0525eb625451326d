import type { Interfaces } from "@oclif/core";
import * as Errors from "@oclif/core/errors";
import * as Flags from "@oclif/core/flags";
import type { RunOptions } from "../engine/snapshot.js";
import { taskFlags } from "./command.js";

export const dollarsFlag = Flags.custom<number>({
  helpValue: "USD",
  async parse(input) {
    const amount = /^\d*\.?\d+$/.test(input) ? Number(input) : 0;
    if (amount > 0 && Number.isFinite(amount)) return amount;
    throw new Errors.CLIError(`Expected an amount of dollars above zero, such as 5 or 0.50, but received: ${input}`);
  },
});

export const shareFlag = Flags.custom<number>({
  helpValue: "0..1",
  async parse(input) {
    if (/^\d*\.?\d+$/.test(input) && Number(input) <= 1) return Number(input);
    throw new Errors.CLIError(`Expected a share from 0 to 1, such as 0.95, but received: ${input}`);
  },
});

export const textFlag = Flags.custom<string>({
  helpValue: "TEXT",
  async parse(input) {
    if (input.trim()) return input;
    throw new Errors.CLIError("Expected some text, but it is empty.");
  },
});

export const DASHBOARD_PORT = 7391;

export function portFlag(dependsOn: string[] = []) {
  const summary = `The dashboard's port. The default is ${DASHBOARD_PORT}, and 0 takes any that is free.`;
  return Flags.integer({ summary, helpValue: "N", min: 0, max: 65_535, dependsOn });
}

export const seatFlags = {
  token: textFlag({
    summary: "The token that the run gave when it stopped for this seat.",
    helpValue: "TOKEN",
    required: true,
  }),
  ...taskFlags,
};

/** The parsed flags are a `TrialSelector`. */
export const evalFlags = {
  eval: textFlag({ summary: "The evaluation's id or folder. The default is the latest.", helpValue: "ID|DIR" }),
  base: taskFlags.base,
};

export const maxCostFlag = dollarsFlag({ summary: "Stop when this run has spent this many dollars." });

export const jobsFlag = Flags.integer({
  summary: "Work on this many units at once. The task keeps it. The default is 4, or 1 with a compatible: model.",
  helpValue: "N",
  min: 1,
  max: 64,
});

export const unitFlag = Flags.string({ summary: "The unit that it concerns, where several wait.", helpValue: "ID" });

export const preparingFlags = {
  fetch: Flags.boolean({ summary: "Approve fetching the dependencies that are lacking. The commands are shown." }),
  "fetch-command": textFlag({
    summary: "Your own shell line for that. It runs in a copy of the original, outside the sandbox.",
    helpValue: "CMD",
  }),
  "build-command": textFlag({
    summary: "Your own shell line that builds the original, in a copy in the sandbox.",
    helpValue: "CMD",
  }),
};

export const runFlags = {
  fetch: preparingFlags.fetch,
  jobs: jobsFlag,
  attended: Flags.boolean({ summary: "Pause for your approval at each gate.", exclusive: ["unattended"] }),
  unattended: Flags.boolean({ summary: "Go on without pauses. The goal must allow it." }),
  "max-iterations": Flags.integer({
    summary: "Stop after this many iterations of this run.",
    helpValue: "N",
    min: 1,
    max: Number.MAX_SAFE_INTEGER,
  }),
  "max-cost": maxCostFlag,
  unit: Flags.string({ summary: "Work on these units only.", helpValue: "ID", multiple: true }),
  dashboard: Flags.boolean({
    summary: "Serve the dashboard beside the run. Its Bridge can answer each pause.",
    exclusive: ["dry-run"],
  }),
  port: portFlag(["dashboard"]),
  "dry-run": Flags.boolean({ summary: "Show what would happen next, and change nothing." }),
  "unsafe-no-sandbox": Flags.boolean({
    summary:
      "Go on where no sandbox works. Model-written code then runs with your rights, and the evidence says so for good.",
  }),
  ...taskFlags,
};

export function runOptionsOf(flags: Interfaces.InferredFlags<typeof runFlags>): RunOptions {
  return {
    mode: (["attended", "unattended"] as const).find((mode) => flags[mode]),
    jobs: flags.jobs,
    maxIterations: flags["max-iterations"],
    maxCostUsd: flags["max-cost"],
    units: flags.unit,
    unsafeNoSandbox: flags["unsafe-no-sandbox"],
  };
}
