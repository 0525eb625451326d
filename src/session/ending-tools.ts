import { z } from "zod";
import { Text } from "../artifacts/common.js";
import { listProblems, type Parsed } from "../artifacts/problems.js";
import { defineTool, failed, ok, type Tool } from "./tool.js";
import type { Transcript } from "./transcript.js";

const MAX_REJECTIONS = 6;

export function submitTool(transcript: Transcript, review: () => Promise<Parsed<unknown>>): Tool {
  const description =
    "Hand in your files in out/. Either they are accepted and you are done, or you get a list to mend.";
  return defineTool("submit", description, {}, async () => {
    const reviewed = await review();
    if (reviewed.ok)
      return { ...ok("Accepted. Your session is over."), end: { kind: "submitted", value: reviewed.value } };

    const { problems } = reviewed;
    const left = MAX_REJECTIONS - 1 - transcript.exchanges.filter(({ call }) => call.name === "submit").length;
    const list = listProblems(problems);
    if (left > 0) return failed(`Not accepted. Mend these, then submit again (tries left: ${left}).\n${list}`);
    return {
      ...failed(`Not accepted, and no tries are left. Your session is over.\n${list}`),
      end: { kind: "rejected", problems },
    };
  });
}

export function blockTool(reasons: string[]): Tool {
  return defineTool(
    "block",
    "Give up, when the work cannot be done honestly from what you have. It ends your session, and a person decides.",
    { reason: z.enum(reasons), summary: Text.max(2000).describe("What stops you, and what would let the work go on.") },
    ({ reason, summary }) => ({ ...ok("Recorded. Your session is over."), end: { kind: "blocked", reason, summary } }),
  );
}
