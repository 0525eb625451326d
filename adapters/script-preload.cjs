// Runs before each script, and notes the class of an error that it does not catch.
const { writeFileSync, writeSync } = require("node:fs");
const { dirname, join } = require("node:path");

const place = dirname(process.argv[1]);
// A script's own children and workers start as they would anywhere.
process.execArgv.length = 0;

if (require("node:worker_threads").isMainThread) {
  // Node's own line for a warning holds the process id.
  process.removeAllListeners("warning").on("warning", ({ name, message }) => writeSync(2, `${name}: ${message}\n`));
  process.on("uncaughtExceptionMonitor", (error) => {
    if (process.listenerCount("uncaughtException") > 0 || process.hasUncaughtExceptionCaptureCallback()) return;
    const name = (error instanceof Object && error.constructor?.name) || typeof error;
    const line = /script\.[cm]js:(\d+)/.exec(error?.stack ?? "")?.[1];
    writeFileSync(join(place, "died_of"), name);
    // Node would print a line of the library.
    writeSync(2, `${line ? `Line ${line}: ` : ""}${name}: ${String(error?.message ?? error)}\n`);
    process.exit(1);
  });
}
