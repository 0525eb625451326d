import { z } from "zod";
import { Text } from "../../artifacts/common.js";
import type { Stop } from "../../artifacts/stops.js";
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
const unit = Text.optional().describe("Where several wait: the unit that it concerns.");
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
      "What waits for a decision. At a handoff, also the analyst's draft and the sanitized spec. `waiting` lists every question.",
      { unit },
      async (asked) => {
        const { task } = desk;
        const reviews = await pendingReviews(task);
        if (reviews.length === 0) return ok("Nothing waits for a decision.");
        const waiting = reviews.map(({ question: { unit_id, pause, title } }) => ({ unit_id, pause, title }));
        const review = reviews.find(({ question }) => (asked.unit ?? question.unit_id) === question.unit_id);
        if (!review) return failed(`That unit does not wait for a decision. These questions do: ${serialize(waiting)}`);
        const drafts =
          review.question.pause === "review-handoff" ? draftsOf(task, review.question.unit_id ?? "") : undefined;
        return asJson({ ...review, drafts, waiting });
      },
    ),
    defineTool("approve", "Approve what `review` showed.", { digest, reason: Text.optional(), unit }, (given) =>
      answer("approve", given),
    ),
    defineTool(
      "reject",
      "Reject what `review` showed. Your reason is the feedback, and is sanitized before a builder sees it.",
      {
        digest,
        reason: Text,
        unit: Text.optional().describe(
          "Where several wait: the unit that it concerns. At final coverage: the unit to open again.",
        ),
      },
      (given) => answer("reject", given),
    ),
    defineTool("hand_off", "Take an approved spec across the wall.", { unit }, async (given) =>
      ok(await handOffApproved(desk.task, given.unit)),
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
export function withoutToken<T extends { stop: Stop | null }>(summary: T) {
  if (!summary.stop) return summary;
  const { token: _first, seats: all, next_command, ...stop } = summary.stop;
  const seats = all?.map(({ token: _token, ...seat }) => seat);
  return stop.id === "seat-waiting"
    ? { ...summary, stop: { ...stop, seats }, next_command: null }
    : { ...summary, stop: { ...stop, next_command, seats } };
}
