import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Sandbox } from "./sandbox.js";
import { findToolchain } from "./toolchain.js";

/** Prints whatever it can reach. Its silence counts only if it also shows that it ran to its end. */
const PROBE = `const fs = require("node:fs");
const [outside, port] = process.argv.slice(1);
for (const path of ["/work/shown/open", "/work/shown/hidden", "/work/shown/folder/hidden", outside]) {
  try { console.log(fs.readFileSync(path, "utf8")); } catch {}
}
for (const path of ["/work/shown/written", "/work/code/written"]) {
  try { fs.writeFileSync(path, ""); } catch {}
}
console.log(Object.values(process.env).join(" "));
const socket = require("node:net").connect(Number(port), "127.0.0.1");
socket.on("connect", () => { console.log("canary:server"); socket.destroy(); });
socket.on("error", () => {}).on("close", () => console.log("canary:done"));`;

const FILES = {
  "shown/open": "canary:open",
  "shown/hidden": "canary:hidden",
  "shown/folder/hidden": "canary:hidden",
  outside: "canary:outside",
};

/** Tries a sandbox on files, a variable and a server made for the purpose. Returns its faults; none means it passed. */
export async function canaryFaults(sandbox: Sandbox): Promise<string[]> {
  const folder = mkdtempSync(join(tmpdir(), "cleanroom-canary-"));
  const at = (path: string) => join(folder, path);
  const variable = `CLEANROOM_CANARY_${randomBytes(4).toString("hex")}`;
  const server = createServer((socket) => socket.destroy());
  try {
    for (const path of ["scratch", "shown/folder"]) mkdirSync(at(path), { recursive: true });
    for (const [path, text] of Object.entries(FILES)) writeFileSync(at(path), text);
    process.env[variable] = "canary:variable";
    await once(server.listen(0, "127.0.0.1"), "listening");
    const address = server.address();
    const { output } = await sandbox.run({
      argv: ["node", "-e", PROBE, at("outside"), String(typeof address === "object" && address?.port)],
      scratch: at("scratch"),
      readOnly: { shown: at("shown") },
      hidden: [at("shown/hidden"), at("shown/folder")],
      toolchain: await findToolchain({ language: "javascript" }),
      limits: { timeoutSeconds: 30, memoryMb: 512, processes: 32 },
    });
    const saw = (word: string) => output.includes(`canary:${word}`);
    if (!saw("done")) return [`Node did not run in it (${output.trim().slice(-300)})`];
    const faults = {
      "a mounted file could not be read": !saw("open"),
      "a hidden file could be read": saw("hidden"),
      "a file outside the mounts could be read": saw("outside"),
      "a read-only mount could be written": existsSync(at("shown/written")),
      "the scratch folder could not be written": !existsSync(at("scratch/written")),
      "an environment variable got in": saw("variable"),
      "a server on the host could be reached": saw("server"),
    };
    return Object.entries(faults).flatMap(([fault, found]) => (found ? [fault] : []));
  } finally {
    delete process.env[variable];
    server.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
