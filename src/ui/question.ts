import { type Answer, type Question, type Section, sectionsOf } from "../engine/question.js";
import { printable } from "../support/text.js";
import { type Line, note, styled } from "./output.js";

export const LATER = "The run stops when no other unit can go on. Nothing is lost.";

/** Shows the question and waits for a decision. Undefined means "later", which is also what Ctrl-C says. */
export async function askPerson(question: Question, signal: AbortSignal): Promise<Answer | undefined> {
  const { isCancel, select, text } = await import("@clack/prompts");
  note("", ...questionLines(question));
  const decision = await select({
    message: "What do you decide?",
    options: [
      { value: "approve", label: "Approve", hint: printable(question.onApprove) },
      { value: "reject", label: "Reject, with a reason", hint: printable(question.onReject) },
      { value: "later", label: "Decide later", hint: LATER },
    ],
    signal,
  });
  if (decision !== "approve" && decision !== "reject") return undefined;
  if (decision === "approve" && !question.reasonNeeded) return { decision };

  const reason = await text({
    message: decision === "approve" ? "Why may it go on?" : "What is wrong? Use your own words, never the original's.",
    validate: (value) => (value?.trim() ? undefined : "A reason is needed. It goes on the record."),
    signal,
  });
  return isCancel(reason) ? undefined : { decision, reason: reason.trim() };
}

export function questionLines({ title, sections, files }: Question): Line[] {
  return [styled(["bold", "cyan"], title), ...sectionLines([...sections, ...sectionsOf({ "Worth opening": files })])];
}

export function sectionLines(sections: Section[]): Line[] {
  return sections.flatMap(({ heading, lines }) => [
    "",
    styled("bold", `  ${heading}`),
    ...lines.map((line) => `    ${line.replaceAll("\n", "\n    ")}`),
  ]);
}
