import { relative } from "node:path";
import { text } from "node:stream/consumers";
import { currentUser } from "../support/user.js";
import { isInsideRun, reachOf } from "../wall/hook/block.js";
import { judge, toolUseIn } from "../wall/hook/judge.js";
import { Denial, type Reach } from "../wall/hook/reach.js";
import { noteWrite } from "../wall/hook/registry.js";

/** Both Claude Code and Codex block the call on this exit code alone, and let it run on any other. */
const BLOCK = 2;

/** `cleanroom hook`. It runs before each tool call of an agent, so it loads neither oclif nor a schema. */
export async function runHook(args: string[]): Promise<void> {
  let [reach, tool]: [Reach | undefined, string] = [undefined, "a malformed call"];
  try {
    const event = process.stdin.isTTY ? "" : await text(process.stdin);
    if (args.some((arg) => arg !== "--strict")) throw new Denial("The hook takes no argument but --strict.");
    if (!isInsideRun(process.env) && args.length === 0) return;
    reach = reachOf(process.env);
    const use = toolUseIn(event);
    tool = use.tool;
    for (const { name, root, file } of judge(reach, use)) {
      if (reach.seat) noteWrite(reach.seat.id, `${name}/${relative(root, file)}`, file);
    }
  } catch (error) {
    process.exitCode = BLOCK;
    const denial = error instanceof Denial ? error : new Denial("The call could not be judged.");
    process.stderr.write(`Denied by the clean-room wall. ${denial.message}\n`);
    if (reach) await journal(reach, tool, denial).catch(() => process.stderr.write("It could not be journaled.\n"));
  }
}

async function journal({ task, seat, role }: Reach, tool: string, { asked }: Denial): Promise<void> {
  if (!task) return;
  const { postEvent } = await import("../task/inbox.js");
  await postEvent(task, {
    type: "access.denied",
    user: seat?.user ?? currentUser(),
    via: "hook",
    role,
    session_id: seat?.session_id,
    tool: tool.slice(0, 100).toWellFormed(),
    path: asked
      ?.slice(0, 300)
      .replace(/seat-[0-9a-f]{32}/g, "TOKEN")
      .toWellFormed(),
  });
}
