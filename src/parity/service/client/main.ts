// Runs in the service's sandbox, from a copy of this folder. So the folder imports only types from outside.
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { ServiceInput } from "../../../artifacts/service.js";
import { type Exchanged, exchange } from "./exchange.js";
import { changesState } from "./guard.js";
import { type Instance, startService } from "./instance.js";

export interface Job {
  command: string[];
  root: string;
  packages: string[];
  inputs: ServiceInput[];
}

/** Written to a file that is named by the input's position. */
export type Reply = Exchanged & { log?: string };

const folder = resolve(process.argv[2] ?? "");
const { command, root, packages, inputs }: Job = JSON.parse(readFileSync(join(folder, "job.json"), "utf8"));
if (packages.length > 0) process.env.PYTHONPATH = packages.map((path) => resolve(path)).join(":");
let instance: Instance | undefined;
let hasComeUp = false;

for (const [at, input] of inputs.entries()) {
  if (instance?.ending() && hasComeUp) await retire();
  instance ??= await startService(command, resolve(root), join(folder, `start-${at}`));
  hasComeUp ||= typeof instance.target !== "string";
  const reply = await ask(instance, input);
  writeFileSync(join(folder, `${at}.json`), JSON.stringify(reply));
  // One that has never come up is not waited for again.
  if (hasComeUp && ("no_answer" in reply || changesState(input))) await retire();
}
await retire();
process.exit();

async function ask({ target, ending, log }: Instance, input: ServiceInput): Promise<Reply> {
  if (typeof target === "string") return { no_answer: `the service did not come up: ${target}`, log: log() };
  const result = await exchange(input, target);
  if (!("no_answer" in result)) return result;
  await sleep(100);
  return { no_answer: `${result.no_answer}${ending() ? `, and the service ${ending()}` : ""}`, log: log() };
}

async function retire(): Promise<void> {
  await instance?.stop();
  instance = undefined;
}
