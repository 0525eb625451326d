import { z } from "zod";
import { Text } from "../../artifacts/common.js";
import { checkedEntries, entryFilter } from "../../report/audit.js";
import { describeEvent, oneLine } from "../../report/audit-events.js";
import { verifyLiveTask } from "../../report/verify.js";
import { answerTask, handOffApproved, pendingReviews } from "../../runner/answer.js";
import { defineTool, failed, ok, type Tool, type ToolResult } from "../../session/tool.js";
import { serialize } from "../../task/store.js";
import { draftsOf } from "../../views/drafts.js";
import { summarize } from "../../views/summary.js";
import type { Desk } from "./desk.js";

const digest = Text.describe("As `review` gave it, so that your answer is to what you saw.");
const names = z.array(Text).optional();

export const asJson = (value: unknown): ToolResult => ok(serialize(value));

/** None of these changes a spec or the code. */
export function monitorTools(desk: Desk): Tool[] {
  const answer = async (decision: "approve" | "reject", given: { digest: string; reason?: string; unit?: string }) =>
    ok(
      (
        await answerTask(
          desk.task,
          { decision, reason: given.reason, unit: given.unit, user: desk.sitter.user },
          given.digest,
        )
      ).message,
    );
  return [
    defineTool("status", "Where the task stands.", {}, () => asJson(withoutToken(summarize(desk.task)))),
    defineTool(
      "review",
      "What waits for a decision. At a handoff, also the analyst's draft and the sanitized spec.",
      {},
      async () => {
        const { task } = desk;
        const [review] = await pendingReviews(task);
        if (!review) return ok("Nothing waits for a decision.");
        const drafts =
          review.question.pause === "review-handoff" ? draftsOf(task, review.question.unit_id ?? "") : undefined;
        return asJson({ ...review, drafts });
      },
    ),
    defineTool("approve", "Approve what `review` showed.", { digest, reason: Text.optional() }, (given) =>
      answer("approve", given),
    ),
    defineTool(
      "reject",
      "Reject what `review` showed. Your reason is the feedback, and is sanitized before a builder sees it.",
      { digest, reason: Text, unit: Text.optional().describe("At final coverage: the unit to open again.") },
      (given) => answer("reject", given),
    ),
    defineTool("hand_off", "Take an approved spec across the wall.", {}, async () =>
      ok(await handOffApproved(desk.task)),
    ),
    defineTool(
      "audit_log",
      "The journal's latest events that pass each filter.",
      {
        role: names,
        unit: names,
        type: names,
        since: Text.optional().describe("An ISO time, or a duration such as 10m."),
        denials: z.boolean().optional(),
        last: z.int().min(1).max(1000).default(100),
      },
      ({ last, ...filter }) => {
        const entries = [...checkedEntries(desk.task, entryFilter(filter))].slice(-last);
        return ok(
          entries.map((entry) => oneLine(`#${entry.seq} ${entry.time} ${describeEvent(entry)}`)).join("\n") || "None.",
        );
      },
    ),
    defineTool(
      "audit_verify",
      "Check the journal's chain, and each artifact and transcript against it.",
      {},
      async () => {
        const verification = await verifyLiveTask(desk.task);
        return (verification.ok ? ok : failed)(serialize(verification));
      },
    ),
  ];
}

/** A token would give its reader the seat. */
export function withoutToken<T extends { stop: { id: string; message: string } | null }>(summary: T) {
  const { stop } = summary;
  const next = stop?.id === "seat-waiting" ? { stop: { id: stop.id, message: stop.message }, next_command: null } : {};
  return { ...summary, ...next };
}
