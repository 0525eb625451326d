import { run } from "@oclif/core";
import { systemCode } from "../support/errors.js";
import { packagePath } from "../support/paths.js";
import { reportFailure } from "./failure.js";
import { wantsJson } from "./output.js";

/** Runs one command line. */
export async function main(argv: string[]): Promise<void> {
  const fail = (error: unknown) => reportFailure(error, wantsJson(argv));
  process.stdout.on("error", (error) => {
    if (systemCode(error) !== "EPIPE") reportFailure(error, false);
  });
  await run(argv, packagePath()).catch(fail);
}
