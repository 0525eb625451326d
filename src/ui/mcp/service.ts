import { readFileSync } from "node:fs";
import { z } from "zod";
import { findSeat, withoutDetail } from "../../runner/outside-seat.js";
import { noteExposure, switchRole } from "../../seats/exposure.js";
import type { Reply, Service } from "../../session/mcp.js";
import { defineTool, failed, ok, type Tool } from "../../session/tool.js";
import { EXIT, UserError } from "../../support/errors.js";
import { isSameSecret } from "../../support/hash.js";
import { packagePath } from "../../support/paths.js";
import { serial } from "../../support/serial.js";
import { currentUser, personName, statedUser } from "../../support/user.js";
import type { PostedEvent } from "../../task/events.js";
import { postEvent } from "../../task/inbox.js";
import type { TaskSelector } from "../../task/task.js";
import { waitingSeats } from "../../views/lanes.js";
import { failureOf, withoutHostPaths } from "../failure.js";
import { Desk, type Post, postNamed } from "./desk.js";
import { leadTools } from "./lead-tools.js";
import { documentsOf, documentText, documentTools } from "./library.js";
import { monitorTools } from "./monitor-tools.js";
import { callInSeat, seatToolSpecs, takeSeatTool } from "./seat-tools.js";

export interface McpRequest extends TaskSelector {
  /** A role's name or id, or a seat's token. */
  role: string;
  user?: string;
  solo?: boolean;
}

/** The files of `roles/mcp/` that make up each prompt. */
const PROMPT_PARTS: Record<Post["prompt"], string[]> = {
  seat: ["seat"],
  analyst: ["seat", "analyst"],
  implementer: ["seat", "implementer"],
  monitor: ["monitor"],
  lead: ["monitor", "lead"],
};

/** The server of one role. What the role may not do is not listed, and is refused and journaled when it is tried. */
export function roleService(request: McpRequest): Service {
  const desk = deskFor(request);
  const inTurn = serial();
  const ownTools = (signal?: AbortSignal): Tool[] => [
    ...(desk.post.seats.length > 0 ? [takeSeatTool(desk), ...documentTools(desk)] : monitorTools(desk)),
    ...(desk.post.name === "lead" ? leadTools(desk, signal) : []),
    ...(request.solo ? [switchTool(desk)] : []),
  ];
  const seatTools = () => (desk.post.seats.length > 0 ? seatToolSpecs(desk) : []);

  async function call(name: string, args: string, signal: AbortSignal): Promise<Reply> {
    const tool = ownTools(signal).find((own) => own.name === name);
    if (!tool && !seatTools().some((offered) => offered.name === name)) {
      await journal(desk, name, "denied");
      return { outcome: "denied", text: `The ${desk.post.name} has no such tool.` };
    }
    if (!tool && desk.token) return callInSeat(desk, desk.token, name, args);
    await exposeOverseer(desk, name);
    const attempt = tool?.call(args) ?? Promise.resolve(failed("You hold no seat. Call take_seat first."));
    const { text, outcome } = await attempt.catch((error) => refusalOf(desk, error));
    await journal(desk, name, outcome);
    return { text, outcome };
  }

  return {
    prompt: () => ({ name: desk.post.name, text: promptOf(desk) }),
    tools: () => discreetly(desk, () => [...ownTools(), ...seatTools()]),
    call: (name, args, signal) => inTurn(() => call(name, args, signal).catch((error) => refusalOf(desk, error))),
    resources: () => discreetly(desk, () => documentsOf(desk).map(({ text: _text, ...resource }) => resource)),
    read: (uri) => read(desk, uri).catch((error) => Promise.reject(new Error(refusalOf(desk, error).text))),
  };
}

function deskFor({ role, user, solo, ...selector }: McpRequest): Desk {
  const named = user === undefined ? statedUser() : personName(user);
  if (!role.startsWith("seat-")) return new Desk(postNamed(role), { user: named ?? currentUser() }, selector);
  if (solo)
    throw new UserError("BAD_USAGE", "A token opens one seat, and no other role.", { remedy: "Leave out --solo." });
  const task = findSeat(selector, role);
  const seat = waitingSeats(task).find(({ token }) => isSameSecret(token, role));
  if (!seat)
    throw new UserError("BAD_TOKEN", "This token's session is over.", {
      remedy: "Resume the task.",
      exit: EXIT.refused,
    });
  const sitter = named ? { user: named } : { user: `the holder of ${seat.session_id}`, anonymous: true };
  return new Desk({ ...postNamed(seat.role), token: role }, sitter, { task: task.dir });
}

async function read(desk: Desk, uri: string): Promise<string | undefined> {
  const text = documentText(desk, uri);
  await journal(desk, "resources/read", text === undefined ? "denied" : "ok", uri);
  return text;
}

function switchTool(desk: Desk): Tool {
  const description = "Take another role. The record then says for good that the wall was ceremonial.";
  return defineTool(
    "switch_role",
    description,
    { role: z.string().describe("Such as analyst, implementer, monitor or lead.") },
    async ({ role }) => {
      const post = postNamed(role);
      await switchRole(desk.task, desk.sitter.user, desk.post.name, post.name);
      desk.leave();
      [desk.post, desk.sitter.solo] = [post, true];
      return ok(promptOf(desk));
    },
  );
}

/** All that the monitor and the lead are shown is from the contaminated side. A broken journal may still be checked. */
async function exposeOverseer(desk: Desk, tool: string): Promise<void> {
  const task = desk.post.seats.length === 0 && desk.taskIfAny;
  if (!task) return;
  await noteExposure(task, desk.sitter.user, "journal").catch((error: unknown) => {
    if (tool !== "audit_verify") throw error;
  });
}

async function journal(desk: Desk, name: string, outcome: Reply["outcome"], uri?: string): Promise<void> {
  const task = desk.taskIfAny;
  const { post, sitter } = desk;
  const [tool, path] = [name.slice(0, 100).toWellFormed(), uri?.slice(0, 300).toWellFormed()];
  const call = {
    user: sitter.user,
    via: "mcp",
    role: post.seats.length === 1 ? (post.seats[0] ?? "") : post.name,
    tool,
    path,
  } as const;
  const event: PostedEvent =
    outcome === "denied" ? { type: "access.denied", ...call } : { type: "user.called", ...call, outcome };
  if (task) await postEvent(task, event);
}

function promptOf({ post }: Desk): string {
  const parts = PROMPT_PARTS[post.prompt];
  return parts.map((name) => readFileSync(packagePath("roles", "mcp", `${name}.md`), "utf8")).join("\n");
}

/** A refused seat is journaled where it is refused, so here it is only an error. */
function refusalOf(desk: Desk, error: unknown): Reply {
  const { message, remedy } =
    desk.post.seats.length > 0 ? withoutHostPaths(failureOf(withoutDetail(error))) : failureOf(error);
  return { outcome: "error", text: `${message}\n${remedy}` };
}

function discreetly<T>(desk: Desk, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new Error(refusalOf(desk, error).text);
  }
}
