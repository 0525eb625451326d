import { ModelError } from "../../models/model.js";
import { UserError } from "../../support/errors.js";

/** `failed` stops a run, `warning` may stop some runs, and `absent` is simply not there or not in use. */
export interface Finding {
  status: "ok" | "absent" | "warning" | "failed";
  detail: string;
  remedy?: string;
}

export type Check = { name: string } & Finding;

/** A fault that the user can mend becomes a finding of the given status. A bug is thrown on. */
export async function check(
  name: string,
  look: () => Finding | Promise<Finding>,
  status: Finding["status"] = "failed",
): Promise<Check> {
  try {
    return { name, ...(await look()) };
  } catch (error) {
    if (!(error instanceof UserError || error instanceof ModelError)) throw error;
    return { name, status, detail: error.message, remedy: error.remedy };
  }
}
