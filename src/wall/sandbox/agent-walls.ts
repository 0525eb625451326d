import type { AgentSettings } from "../../artifacts/config.js";
import type { Sandbox, Toolchain } from "./sandbox.js";

/** What stands between an agent and the host. */
export interface Walls {
  sandbox: Sandbox;
  /** The folders of the original and of the task. */
  roots: string[];
  /** All else that must look empty among a toolchain's folders and the system's, such as other copies of the original. */
  hiddenIn(toolchain: Toolchain): string[];
}

export interface AgentWalls extends Walls {
  settings: AgentSettings | undefined;
}
