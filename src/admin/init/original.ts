import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../../artifacts/config.js";
import type { Goal } from "../../artifacts/goal.js";
import { overlay, type Stated } from "../../artifacts/partial.js";
import { IMAGE_NAME } from "../../source/visual-index.js";
import { UserError } from "../../support/errors.js";
import type { InitRequest } from "./request.js";
import { checkService } from "./service.js";

/** What images cannot tell, by field of the goal's `screenshot_answers`. Every task is asked for its stack. */
export const SCREENSHOT_QUESTIONS = {
  purpose: "What is the product for, and who uses it?",
  missing_screens: "Which screens or states do the screenshots leave out?",
  journey: "What does a user do, from the first screen to the last?",
  must_match: "Which looks and wording must match the original?",
} as const;

export type ScreenshotTopic = keyof typeof SCREENSHOT_QUESTIONS;
export const SCREENSHOT_TOPICS = Object.keys(SCREENSHOT_QUESTIONS) as ScreenshotTopic[];

const WORD = /(?:"[^"]*"|'[^']*'|[^\s"'])+/g;
const QUOTED = /"([^"]*)"|'([^']*)'/g;

/** The config's `original` as far as the request states it. */
export function statedOriginal({
  config,
  evidence,
  originalCommand,
  fetchCommand,
  buildCommand,
  service,
}: InitRequest): Stated<Config["original"]> {
  const command = originalCommand === undefined ? undefined : wordsOf(originalCommand);
  return overlay<Config["original"]>(config?.original ?? {}, {
    evidence,
    fetch_command: fetchCommand,
    build_command: buildCommand,
    command,
    service,
  });
}

/** Refuses an original that could not be studied in the way that is stated. */
export function checkOriginal(original: Stated<Config["original"]>, sources: string[]): void {
  const { evidence, command, module, adapter, service } = original;
  checkService(original);
  const refusal = (message: string, remedy: string) => new UserError("BAD_ORIGINAL", message, { remedy });
  if (evidence === "black-box" && !command && !module && !adapter && !service)
    throw refusal("A black box needs the command that runs it.", 'Give one such as --original-command "./prog".');
  if (evidence === "screenshots" && command)
    throw refusal("Screenshots cannot be run.", "Leave out --original-command, or use --black-box.");
  const [first = ""] = sources;
  const lost = command?.find((part) => part.startsWith("./") && !existsSync(join(first, part)));
  if (lost && !original.build_command)
    throw refusal(
      `The original's command names ${lost}, which is not in ${first}.`,
      "A part that starts with ./ is a path in the first source folder. Correct it, or say how it is built with --build-command.",
    );
}

/** Whether the folder's own files are images and nothing else. No file is opened. */
export function holdsOnlyImages(folder: string): boolean {
  const names = readdirSync(folder).filter((name) => !name.startsWith("."));
  return names.length > 0 && names.every((name) => IMAGE_NAME.test(name));
}

/** The goal, in which each question about screenshots is open until `screenshot_answers` has its answer. */
export function withScreenshotQuestions(goal: Goal, { evidence }: Config["original"]): Goal {
  if (evidence !== "screenshots") return goal;
  const idOf = (topic: ScreenshotTopic) => `screenshot_answers.${topic}`;
  const others = goal.open_questions.filter(({ question_id }) => !SCREENSHOT_TOPICS.map(idOf).includes(question_id));
  const open = SCREENSHOT_TOPICS.filter((topic) => !goal.screenshot_answers?.[topic]?.trim()).map((topic) => ({
    question_id: idOf(topic),
    question: `${SCREENSHOT_QUESTIONS[topic]} (${idOf(topic)})`,
    blocking: true,
  }));
  return { ...goal, open_questions: [...others, ...open] };
}

/** Splits at blanks outside quotes. No shell runs the command, so a shell's syntax is refused. */
export function wordsOf(command: string): string[] {
  if (/["'|&;<>`$\\]/.test(command.replace(QUOTED, ""))) {
    throw new UserError("BAD_ORIGINAL", "The original's command has an open quote, or syntax that needs a shell.", {
      remedy: "Give one program and its arguments. Put quotes around an argument that holds blanks or such signs.",
    });
  }
  return (command.match(WORD) ?? []).map((word) => word.replace(QUOTED, "$1$2"));
}
