import { z } from "zod";
import { createTask } from "../../admin/init/create-task.js";
import { Mode, Positive, Text } from "../../artifacts/common.js";
import { exemptNamesOf } from "../../engine/sight.js";
import { snapshotOf } from "../../engine/transaction.js";
import { attest, usualStatement } from "../../report/attest.js";
import { addMember, teamOf } from "../../report/team.js";
import { runTask } from "../../runner/run.js";
import { noteExposure } from "../../seats/exposure.js";
import { defineTool, type Tool } from "../../session/tool.js";
import { REFS } from "../../task/layout.js";
import { summarize } from "../../views/summary.js";
import { readDenylist } from "../../wall/denylist.js";
import { scan } from "../../wall/scan.js";
import type { Desk } from "./desk.js";
import { asJson, withoutToken } from "./monitor-tools.js";

const MOST_FINDINGS = 50;

const Init = {
  sources: z.array(Text).min(1).describe("The original's folders."),
  language: Text,
  success: Text.describe("What done means."),
  requester: Text,
  authorization: Text.describe("What allows the study, in the requester's own words. Never make it up."),
  model: z
    .string()
    .regex(/^(?!agent:)|^agent:(claude-code|codex)$/, "must be a preset, if it is an agent")
    .default("external"),
  references: z.array(Text).optional(),
  license: Text.optional(),
  testFramework: Text.optional(),
  publicNames: z.array(Text).optional(),
  block: z.array(Text).optional().describe("Packages that no role may use."),
  specOnly: z.boolean().optional(),
  allowUnattended: z.boolean().optional(),
};

const Joining = {
  name: Text,
  side: z.enum(["contaminated", "clean"]),
  role: Text.optional(),
  seenOriginal: z.boolean().optional(),
};

export function leadTools(desk: Desk, signal?: AbortSignal): Tool[] {
  const { user } = desk.sitter;
  return [
    defineTool("init", "Create a task, and work on it from now on.", Init, async (request) => {
      desk.task = createTask({ ...request, base: desk.base });
      await noteExposure(desk.task, user, "journal");
      return asJson(summarize(desk.task));
    }),
    defineTool(
      "advance",
      "Run the task until it must stop: for seats, decisions, or its end. `stop.seats` lists all that wait.",
      {
        mode: Mode.optional().describe("Left out: as before."),
        maxIterations: Positive.optional(),
        jobs: Positive.max(64).optional().describe("How many units may work at once."),
      },
      async (options) => {
        const stop = await runTask(desk.task, { ...options, signal });
        const waiting_for = stop.id === "seat-waiting" ? stop.seats?.[0]?.role : undefined;
        return asJson({ ...withoutToken({ stop }), waiting_for });
      },
    ),
    defineTool("team_add", "Record a person and their side of the wall.", Joining, async (joining) =>
      asJson(await addMember(desk.task, joining, user)),
    ),
    defineTool("team_list", "The people and models, with their statements.", {}, () => {
      const { store } = desk.task;
      return asJson(teamOf([...store.journal.entries()], store.peek(REFS.config)));
    }),
    defineTool(
      "attest",
      "Sign a statement in your own user's name. Call it only when they ask for it.",
      { statement: Text.optional().describe("Left out: the usual one for their side.") },
      async ({ statement = usualStatement(desk.task, user) }) =>
        asJson((await attest(desk.task, { name: user, statement })).attestation),
    ),
    defineTool(
      "compare",
      "Compare the new code with the original: shared text, and parity. It quotes the original.",
      {},
      async () => {
        const { task } = desk;
        await noteExposure(task, user, "source");
        const view = snapshotOf(task);
        const { roots } = view;
        const { verdict, findings } = await scan({
          source: roots.sources,
          checked: { code: roots.implementation },
          references: roots.references,
          publicNames: exemptNamesOf(view),
          deniedTerms: readDenylist(process.env).terms,
        });
        const { parity, shortfalls, not_checked } = summarize(task);
        return asJson({
          verdict,
          found: findings.length,
          findings: findings.slice(0, MOST_FINDINGS),
          parity,
          shortfalls,
          not_checked,
        });
      },
    ),
  ];
}
