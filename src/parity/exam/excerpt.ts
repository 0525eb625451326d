import type { ExamPaper } from "../../artifacts/examination.js";
import { headAndTail } from "../../support/text.js";
import { contentsOf } from "./contents.js";
import type { Exam, ExamTest, Source } from "./exam.js";
import { nodesIn, withSyntax } from "./syntax.js";

const MOST_CHARACTERS = 6000;
const IMPORT = /^(import .*|#include .*|use .*;|from \S+ import (\([^)]*\)|.*)|(const|let|var) .*\brequire\(.*)$/gm;
const STRINGS = ["string", "template_string", "string_literal", "raw_string_literal", "interpreted_string_literal"];
/** Anything shorter is met everywhere, and says nothing of a test. */
const LEAST_TELLING = 6;

/** For each id, its file's imports and its own lines. Empty for a test that is held out, or whose lines are unknown. */
export function excerptsOf(exam: Exam, paper: ExamPaper, ids: string[]): string[] {
  const { code } = contentsOf(exam);
  const held = sourcesOf(paper, "held-out");
  const open = new Map([...code].map(([file, text]) => [file, blanked(file, text, held)]));
  return ids.map((id) => {
    const { source, part } = paper.tests.find((test) => test.id === id) ?? {};
    if (!source || part === "held-out") return "";
    const text = open.get(source.file) ?? "";
    const own = text.split("\n").slice(source.first - 1, source.last);
    return headAndTail([...(text.match(IMPORT) ?? []), "", ...own].join("\n").trim(), MOST_CHARACTERS);
  });
}

/**
 * Its function takes out of a message each line, name and string that only held-out tests have. They run in the same
 * process, so the new code or a runner could repeat them.
 */
export async function withoutHeldOut(exam: Exam, paper: ExamPaper): Promise<(message: string) => string> {
  const { code } = contentsOf(exam);
  const held = sourcesOf(paper, "held-out");
  const isHeld = (file: string, row: number) => held.some((lines) => isAmong(lines, file, row));
  const lines = [...code].flatMap(([file, text]) => text.split("\n").filter((_, row) => isHeld(file, row)));
  const strings = await withSyntax(code, (roots) =>
    [...roots].flatMap(([file, root]) =>
      nodesIn(root, STRINGS)
        .filter(({ startPosition }) => isHeld(file, startPosition.row))
        .map(({ text }) => text.replace(/^\w*("""|'''|["'`])(.*)\1$/s, "$2")),
    ),
  );
  const names = paper.tests
    .filter(({ part }) => part === "held-out")
    .map(({ id }) => id.replace(/\[.*/s, "").replace(/.*::/s, ""));
  const open = [...code].map(([file, text]) => blanked(file, text, held)).join("\n");
  const pieces = [...lines, ...names, ...strings.flatMap((text) => [text, ...text.split(/\n|\\n/)])].map((text) =>
    text.trim(),
  );
  const secrets = [...new Set(pieces)]
    .filter((text) => text.length >= LEAST_TELLING && !open.includes(text))
    .sort((a, b) => b.length - a.length);
  return (message) => secrets.reduce((rest, secret) => rest.replaceAll(secret, "[…]"), message);
}

function sourcesOf({ tests }: ExamPaper, part: ExamTest["part"]): Source[] {
  return tests.flatMap((test) => (test.part === part ? (test.source ?? []) : []));
}

function blanked(file: string, text: string, held: Source[]): string {
  return text
    .split("\n")
    .map((line, row) => (held.some((lines) => isAmong(lines, file, row)) ? "" : line))
    .join("\n");
}

function isAmong(lines: Source, file: string, row: number): boolean {
  return lines.file === file && lines.first <= row + 1 && row < lines.last;
}
