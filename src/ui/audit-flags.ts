import * as Flags from "@oclif/core/flags";
import { taskFlags } from "./command.js";
import { textFlag } from "./flags.js";

/** The parsed flags are an `AuditFilter` and a `TaskSelector`. */
export const auditFlags = {
  role: textFlag({ summary: "Only this role, by short name or id.", helpValue: "ROLE", multiple: true }),
  unit: textFlag({ summary: "Only this unit.", helpValue: "ID", multiple: true }),
  session: textFlag({ summary: "Only this session.", helpValue: "ID", multiple: true }),
  type: textFlag({
    summary: "Only this type of event, such as gate.crossed, or this family, such as incident.",
    helpValue: "TYPE",
    multiple: true,
  }),
  since: textFlag({ summary: "From this ISO date or time (UTC), or this long ago, such as 10m.", helpValue: "WHEN" }),
  until: textFlag({ summary: "Up to this ISO date or time (UTC), or this long ago.", helpValue: "WHEN" }),
  denials: Flags.boolean({ summary: "Only the tool calls that were denied." }),
  ...taskFlags,
};
