import * as Flags from "@oclif/core/flags";
import { CleanroomCommand, STREAMED } from "../src/ui/command.js";
import type { Outcome } from "../src/ui/output.js";

/** `bin/run.js` answers without oclif. This is here for `--help`. */
export default class Hook extends CleanroomCommand {
  static override enableJsonFlag = false;
  static override summary = "Apply the wall to an outside agent's own tools, as its PreToolUse hook.";
  static override description =
    "It reads one event on stdin, and the variables that `seat env` prints. Without them it allows everything.\n\n" +
    "Exit codes: 0 the call may run; 2 it is denied, and stderr says why.";
  static override examples = ["cleanroom hook < event.json", "cleanroom hook --strict < event.json"];
  static override flags = { strict: Flags.boolean({ summary: "Deny every call when the variables are missing." }) };

  protected async perform(): Promise<Outcome> {
    await (await import("../src/ui/hook.js")).runHook(this.argv);
    return STREAMED;
  }
}
