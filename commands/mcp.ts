import { finished } from "node:stream/promises";
import * as Flags from "@oclif/core/flags";
import { UserError } from "../src/support/errors.js";
import { CleanroomCommand, STREAMED, taskFlags } from "../src/ui/command.js";
import { textFlag } from "../src/ui/flags.js";
import type { Outcome } from "../src/ui/output.js";

export default class Mcp extends CleanroomCommand {
  static override summary = "Serve one role to your own agent, over MCP on stdio.";
  static override description =
    "Each role has only its own tools. Calls and denials are journaled under the user's name, and a user who has " +
    "seen the source or the journal is refused every source-denied seat.";
  static override examples = [
    "cleanroom mcp --role lead --user lead-a",
    "cleanroom mcp --role implementer --user builder-b",
    "cleanroom mcp --token TOKEN",
  ];
  static override flags = {
    role: textFlag({
      summary: "analyst, implementer, monitor or lead; any other role's name or id; or a seat's token.",
      helpValue: "ROLE",
      env: "CLEANROOM_ROLE",
    }),
    token: textFlag({ summary: "Serve only the seat that this token opens.", helpValue: "TOKEN" }),
    user: textFlag({
      summary: "Who works here. The default is $CLEANROOM_USER, else your account.",
      helpValue: "NAME",
    }),
    solo: Flags.boolean({ summary: "Add a tool to switch roles. A switch marks the wall as ceremonial for good." }),
    ...taskFlags,
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(Mcp);
    const role = flags.token ?? flags.role;
    if (!role)
      throw new UserError("BAD_USAGE", "The server needs a role.", { remedy: "Pass --role, or set CLEANROOM_ROLE." });
    const { roleService } = await import("../src/ui/mcp/service.js");
    const { serveMcp } = await import("../src/session/mcp.js");
    serveMcp(roleService({ ...flags, role }), process.stdin, process.stdout);
    await finished(process.stdin).catch(() => {});
    return STREAMED;
  }
}
