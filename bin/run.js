#!/usr/bin/env node
const [command, ...args] = process.argv.slice(2);

if (command === "hook" && !args.includes("--help") && !args.includes("-h")) {
  // An agent lets the call run after any other exit code, so even a broken installation must answer with 2.
  process.on("uncaughtException", () => {
    process.stderr.write("Denied: the clean-room hook cannot start. Install cleanroom again.\n");
    process.exit(2);
  });
  await (await import("../dist/src/ui/hook.js")).runHook(args);
} else {
  await (await import("../dist/src/ui/main.js")).main(process.argv.slice(2));
}
