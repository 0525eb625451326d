import { Config } from "@oclif/core/config";
import { run } from "@oclif/core/run";
import { closest, distance } from "fastest-levenshtein";
import { systemCode, UserError } from "../support/errors.js";
import { packagePath } from "../support/paths.js";
import { failureOf, reportFailure, withoutHostPaths } from "./failure.js";
import { wantsJson } from "./output.js";

/** Runs one command line. Every error ends here. */
export async function main(typed: string[]): Promise<void> {
  const argv = ["help", "-h"].includes(typed[0] ?? "") ? [...typed.slice(1), "--help"] : typed;
  const fail = (error: unknown, asJson = wantsJson(argv)) => {
    const failure = failureOf(error);
    reportFailure(/^seat\b/.test(argv[0] ?? "") ? withoutHostPaths(failure) : failure, asJson);
  };

  // A reader that has gone away is no reason to stop a run. oclif's own listener would throw any other error.
  process.stdout.removeAllListeners("error").on("error", (error) => {
    if (systemCode(error) !== "EPIPE") fail(error, false);
  });
  process.stderr.on("error", () => {});
  process.on("uncaughtException", (error) => {
    fail(error);
    process.exit();
  });

  try {
    const config = await Config.load(packagePath());
    checkCommand(argv, config.commandIDs);
    await run(argv, config);
  } catch (error) {
    fail(error);
  }
}

/** oclif takes every word before the first flag for the command's name, and then can only say "not found". */
function checkCommand(argv: string[], ids: string[]): void {
  const [first, second = ""] = argv.flatMap((word, at) => (at === 0 ? word.split(":") : word));
  if (first === undefined || ["--help", "--version"].includes(first)) return;
  if (ids.includes(first) || ids.includes(`${first}:${second}`)) return;

  const names = ids.map((id) => id.replace(":", " "));
  const members = names.filter((name) => name.startsWith(`${first} `));
  if (members.length > 0) {
    if (second === "--help") return;
    throw new UserError("UNKNOWN_COMMAND", `\`cleanroom ${first}\` needs one of its commands.`, {
      remedy: `They are: ${members.join(", ")}.`,
    });
  }
  const nearest = closest(
    first,
    names.map((name) => name.replace(/ .*/, "")),
  );
  const hint = distance(first, nearest) <= 2 ? `Did you mean \`cleanroom ${nearest}\`? ` : "";
  const problem = first.startsWith("-") ? `The command must come before ${first}.` : `"${first}" is not a command.`;
  throw new UserError("UNKNOWN_COMMAND", problem, { remedy: `${hint}\`cleanroom --help\` lists the commands.` });
}
