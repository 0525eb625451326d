import { problemLines } from "../artifacts/user-file.js";
import type { Validation } from "../artifacts/validate.js";
import { EXIT } from "../support/errors.js";
import { plural } from "../support/text.js";
import { type Line, MARKS, type Outcome } from "./output.js";

export function showValidations(files: Validation[]): Outcome {
  const some = (status: Validation["status"]) => files.some((file) => file.status === status);
  const exit = some("unreadable") ? EXIT.usage : some("invalid") ? EXIT.failed : EXIT.done;
  return { json: { valid: exit === EXIT.done, files }, lines: files.flatMap(linesOf), exit };
}

function linesOf(result: Validation): Line[] {
  if (result.status === "unreadable") return [[MARKS.failed, ` ${result.error.message}`], `  ${result.error.remedy}`];
  const { file, kind, problems, valid_as_partial } = result;
  if (problems.length === 0) return [[MARKS.done, ` ${file} is a valid ${kind}.`]];
  return [
    [MARKS.failed, ` ${file} is not a valid ${kind}: ${plural(problems.length, "problem")}.`],
    ...problemLines(file, problems).map((line) => `  ${line}`),
    ...(valid_as_partial ? ["  It only leaves fields out, which `init` accepts. --partial checks it that way."] : []),
  ];
}
