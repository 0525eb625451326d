import type { z } from "zod";
import type { Stated } from "../../artifacts/partial.js";
import { listProblems, parseWith } from "../../artifacts/problems.js";
import { UserError } from "../../support/errors.js";

export function checked<T>(name: string, schema: z.ZodType<T>, value: NoInfer<Stated<T>>): T {
  const parsed = parseWith(schema, value);
  if (parsed.ok) return parsed.value;
  throw new UserError("INVALID_TASK", `The task's ${name} would not be valid:\n${listProblems(parsed.problems)}`, {
    remedy: "Correct the flag or the field that sets it.",
  });
}
