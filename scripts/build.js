// Compiles the CLI and writes oclif's manifest, which keeps start-up from loading every command.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const env = { ...process.env, OCLIF_SKIP_NEW_VERSION_CHECK: "true" };
const node = (...args) => execFileSync(process.execPath, args, { env, stdio: ["ignore", 2, 2] });

for (const output of ["dist", "oclif.manifest.json"]) rmSync(output, { recursive: true, force: true });
node("node_modules/typescript/bin/tsc");
node("node_modules/oclif/bin/run.js", "manifest");
