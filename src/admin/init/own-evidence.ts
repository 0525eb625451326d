import { accessSync, constants, existsSync, readdirSync, statSync } from "node:fs";
import { isAbsolute, relative } from "node:path";
import type { Config } from "../../artifacts/config.js";
import type { Stated } from "../../artifacts/partial.js";
import { testsAt } from "../../original/exam.js";
import { systemCode, UserError } from "../../support/errors.js";
import { expandPath, isInside, realPath } from "../../support/paths.js";
import type { Roots } from "../../task/task.js";
import type { InitRequest } from "./request.js";

type Original = Stated<Config["original"]>;
type Flag = "--exam" | "--corpus";

/** `original` with the exam and the corpus of the flags, each checked, and relative if it lies in the first source root. */
export function withOwnEvidence(original: Original, request: InitRequest, roots: Roots): Original {
  const first = realPath(roots.sources[0] ?? "");
  const stored = (flag: Flag, typed: string[] | undefined, stated: string[] | undefined) =>
    (typed?.map((path) => locate(path, first)) ?? stated?.map((path) => expandPath(path, first)))
      ?.map(realPath)
      .flatMap((path) => (flag === "--exam" ? testsAt(path, first) : path))
      .map((real) => {
        check(flag, real, roots);
        return isInside(first, real) ? relative(first, real) : real;
      });
  const listed = (path: string | undefined) => (path === undefined ? undefined : [path]);
  const exam = stored("--exam", request.exam, original.exam);
  const [corpus] = stored("--corpus", listed(request.corpus), listed(original.corpus)) ?? [];
  const exam_command = request.examCommand ?? original.exam_command;
  if (exam_command && !exam?.length)
    throw refusal("--exam-command needs --exam.", "Name the tests' files or folders too, so that no role sees them.");
  if (original.evidence === "screenshots" && (exam?.length || corpus))
    throw refusal("Screenshots cannot be run, so they take no exam or corpus.", "Leave out --exam and --corpus.");
  return {
    ...original,
    ...(exam && { exam: [...new Set(exam)] }),
    ...(exam_command && { exam_command }),
    ...(corpus && { corpus }),
  };
}

/** A bare path such as `tests` is looked for in the source first, and `./tests` in the current folder first. */
export function locate(typed: string, source: string): string {
  const [here, there] = [expandPath(typed), expandPath(typed, source)];
  const places = isAbsolute(typed) || /^\.\.?(\/|$)/.test(typed) ? [here, there] : [there, here];
  return places.find(existsSync) ?? places[0] ?? here;
}

function check(flag: Flag, path: string, { sources, references, ...own }: Roots): void {
  const named = `${flag} names ${path}`;
  try {
    accessSync(path, constants.R_OK);
  } catch (error) {
    const fault = systemCode(error) === "EACCES" ? "cannot be read" : "does not exist";
    throw refusal(`${named}, which ${fault}.`, "Give a path from the source folder, or from the current one.");
  }
  const stats = statSync(path);
  if (!stats.isDirectory() && (flag === "--corpus" || !stats.isFile()))
    throw refusal(`${named}, which is not a folder.`, "Name the folder that holds the files.");
  if (stats.isDirectory() && readdirSync(path).length === 0)
    throw refusal(`${named}, which is empty.`, "Name the folder that holds the files.");
  if (sources.some((root) => isInside(path, realPath(root))))
    throw refusal(
      `${named}, which holds the whole source. No role could read any of it.`,
      "Name only the files or folders that are to be kept from the roles.",
    );
  const seen = [...references, ...Object.values(own)]
    .map(realPath)
    .find((root) => isInside(root, path) || isInside(path, root));
  if (seen) throw refusal(`${named}, which overlaps ${seen}. A role could see it there.`, "Keep the two apart.");
}

function refusal(message: string, remedy: string): UserError {
  return new UserError("BAD_EVIDENCE", message, { remedy });
}
