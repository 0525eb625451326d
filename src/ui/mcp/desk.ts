import { join } from "node:path";
import { RoleId } from "../../artifacts/common.js";
import type { Sitter } from "../../seats/exposure.js";
import { roleNamed } from "../../seats/roles.js";
import { UserError } from "../../support/errors.js";
import { acquire } from "../../task/lock.js";
import { findTask, loadTask, type Task, type TaskSelector } from "../../task/task.js";

/** A role of the MCP server: the seats that it takes, or the powers that it has over the task. */
export interface Post {
  name: string;
  prompt: "analyst" | "implementer" | "monitor" | "lead" | "seat";
  seats: RoleId[];
  /** Set for a server that serves one session alone. */
  token?: string;
}

/** What one client has: its role, its name, its task and the seat that it took. */
export class Desk {
  post: Post;
  readonly sitter: Sitter;
  readonly base: string | undefined;
  token: string | undefined;
  private readonly selector: TaskSelector;
  private dir: string | undefined;
  private unreserve: (() => unknown) | undefined;

  constructor(post: Post, sitter: Sitter, selector: TaskSelector) {
    this.post = post;
    this.token = post.token;
    this.sitter = sitter;
    this.base = selector.base;
    this.selector = selector;
  }

  /** The first task that is found stays the desk's. It is opened afresh each time, since others write to it. */
  get task(): Task {
    this.dir ??= findTask(this.selector).dir;
    return loadTask(this.dir);
  }

  set task({ dir }: Task) {
    this.dir = dir;
  }

  /** Keeps other clients from being given the seat, until this one leaves it or ends. False if another has it. */
  async reserve(sessionId: string): Promise<boolean> {
    this.leave();
    try {
      this.unreserve = await acquire(join(this.task.dir, `lock.taken.${sessionId}`), "The seat");
      process.once("exit", this.unreserve);
      return true;
    } catch (error) {
      if (error instanceof UserError && error.code === "LOCKED") return false;
      throw error;
    }
  }

  leave(): void {
    if (this.unreserve) process.off("exit", this.unreserve);
    this.unreserve?.();
    [this.token, this.unreserve] = [undefined, undefined];
  }

  /** Undefined until there is a task, which the lead may have yet to create. */
  get taskIfAny(): Task | undefined {
    try {
      return this.task;
    } catch (error) {
      if (error instanceof UserError) return undefined;
      throw error;
    }
  }
}

export function postNamed(name: string): Post {
  if (name === "monitor" || name === "lead") return { name, prompt: name, seats: [] };
  if (name === "implementer")
    return { name, prompt: name, seats: RoleId.options.filter((id) => id.startsWith("clean-")) };
  const role = roleNamed(name, ["monitor", "lead"]);
  return {
    name,
    prompt: role === "contaminated-source-analyst" ? "analyst" : role.startsWith("clean-") ? "implementer" : "seat",
    seats: [role],
  };
}
