import { copyFileSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import type { ServiceInput } from "../../artifacts/service.js";
import { packagePath } from "../../support/paths.js";
import { removeTree } from "../../support/remove-tree.js";
import { OWN_NODE } from "../../wall/sandbox/own-node.js";
import { readResult } from "../program-batch.js";
import type { Subject } from "../subject.js";
import { type Exchanged, isShallow } from "./client/exchange.js";
import { changesState } from "./client/guard.js";
import type { Job } from "./client/main.js";

const CLIENT = ["main", "instance", "exchange", "guard", "references"];
/** For one sandbox: few enough to end within its time, and to keep several cores busy. */
const MOST_CASES = { reading: 200, writing: 12 };

const Received = z.strictObject({
  status: z.int(),
  headers: z.record(z.string(), z.string()),
  body: z.string().optional(),
  json: z
    .unknown()
    .refine((json) => isShallow(json))
    .optional(),
});
const Reply = z.union([
  z.strictObject({ responses: z.array(Received) }),
  z.strictObject({ no_answer: z.string().max(3000), log: z.string().max(3000).optional() }),
]);

/** Cases that only read share one start of the service. Each of the others has its own. */
export async function askStarted(subject: Subject, command: string[], given: ServiceInput[]): Promise<Exchanged[]> {
  // Results are found by identity, and an input may be given twice.
  const inputs = given.map((input) => ({ ...input }));
  const reading = inputs.filter((input) => !changesState(input));
  const batches = [...split(reading, MOST_CASES.reading), ...split(inputs.filter(changesState), MOST_CASES.writing)];
  // All must have ended before the scratch folder goes.
  const settled = await Promise.allSettled(batches.map((batch) => runBatch(subject, command, batch)));
  const results = new Map(
    settled.flatMap((batch) => {
      if (batch.status === "rejected") throw batch.reason;
      return batch.value;
    }),
  );
  return inputs.flatMap((input) => results.get(input) ?? []);
}

async function runBatch(subject: Subject, command: string[], inputs: ServiceInput[]) {
  const { scratch, service, packages = [], root = "." } = subject as Subject & { root?: string };
  const top = mkdtempSync(join(scratch, ".service-"));
  const folder = basename(top);
  try {
    mkdirSync(join(top, "client"));
    for (const name of CLIENT)
      copyFileSync(packagePath("dist/src/parity/service/client", `${name}.js`), join(top, "client", `${name}.js`));
    writeFileSync(join(top, "client/package.json"), '{"type": "module"}');
    writeFileSync(join(top, "job.json"), JSON.stringify({ command, root, packages, inputs } satisfies Job));
    const { timedOut, output } = await subject.execute([OWN_NODE, `${folder}/client/main.js`, folder]);
    const lost = {
      no_answer: timedOut ? "the time for all cases ran out" : "the run ended without a result",
      log: output,
    };
    return inputs.map((input, at): [ServiceInput, Exchanged] => {
      const reply = replyIn(readResult(scratch, `${folder}/${at}.json`)) ?? lost;
      if ("responses" in reply) return [input, reply];
      const log = service?.showsLog && reply.log ? `. It printed: ${reply.log.slice(-1000)}` : "";
      return [input, { no_answer: reply.no_answer + log }];
    });
  } finally {
    removeTree(top);
  }
}

function replyIn(bytes: Buffer | undefined): z.infer<typeof Reply> | undefined {
  try {
    return Reply.parse(JSON.parse(`${bytes}`));
  } catch {
    return undefined;
  }
}

function split<T>(items: T[], most: number): T[][] {
  const count = Math.ceil(items.length / most);
  return Array.from({ length: count }, (_, part) => items.filter((_item, at) => at % count === part));
}
