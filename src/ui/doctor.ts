import type { Check } from "../admin/doctor/check.js";
import type { Diagnosis } from "../admin/doctor/doctor.js";
import { EXIT } from "../support/errors.js";
import { plural } from "../support/text.js";
import { type Line, MARKS, type Outcome, type Span, styled, table } from "./output.js";

const STATUS_MARKS = { ok: MARKS.done, absent: styled("dim", "-"), warning: MARKS.warning, failed: MARKS.failed };

export function showDiagnosis(diagnosis: Diagnosis): Outcome {
  const { ok, checks, task_id } = diagnosis;
  const section = (title: string, group: Check[]): Line[] => [
    styled("bold", title),
    ...table(group.flatMap(rowsOf), "  "),
    "",
  ];
  const faults = Object.values(checks).flatMap((group) => group.filter(({ status }) => status === "failed"));
  const verdict = ok
    ? [MARKS.done, task_id ? ` ${task_id} can run here.` : " Ready. Add --task to check one task's models and stack."]
    : [MARKS.failed, ` ${plural(faults.length, "fault")} to mend: ${faults.map(({ name }) => name).join(", ")}.`];
  const lines = [
    ...section("Machine", checks.machine),
    ...section("Models", checks.models),
    ...section("Sandboxes", checks.sandboxes),
    ...section("Toolchains, tried in the sandbox", checks.toolchains),
    ...(checks.original.length > 0 ? section("To prepare the original", checks.original) : []),
    verdict,
  ];
  return { json: diagnosis, lines, exit: ok ? EXIT.done : EXIT.failed };
}

function rowsOf({ name, status, detail, remedy }: Check): Span[][] {
  const [first = "", ...rest] = detail.split("\n");
  const advice = remedy?.split("\n").map((line) => styled("cyan", line)) ?? [];
  return [[STATUS_MARKS[status], name, first], ...[...rest, ...advice].map((line) => ["", "", line])];
}
