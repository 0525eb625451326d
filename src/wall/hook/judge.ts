import { isAbsolute, resolve } from "node:path";
import { isMapping } from "../../support/json.js";
import { shellLine, stringsIn } from "../../support/text.js";
import { Denylist } from "../denied.js";
import { checkGlob, checkRead, checkSearch, checkWrite, Denial, type Reach } from "./reach.js";
import { checkShell } from "./shell.js";

/** A PreToolUse event, as Claude Code and Codex send it. */
export interface ToolUse {
  tool: string;
  input: Record<string, unknown>;
  cwd: string;
}

export type Written = ReturnType<typeof checkWrite>;

/** These touch neither files nor the network. */
const HARMLESS =
  /^(Todo(Write|Read)|Task(Create|Get|List|Update)|AskUserQuestion|(Enter|Exit)PlanMode|ToolSearch|update_plan|request_user_input)$/;
/** A seat's own tools apply the wall themselves. Those of the monitor and the lead are left out on purpose. */
const SEAT_TOOL =
  /^mcp__cleanroom[\w-]*?__(take_seat|read_document|(list_files|read_file|search|view_image|probe)|(write|edit|delete|format)_file|run_check|generate|submit|block)$/;
const PATCHED_FILE = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*)$/gm;
const FORBIDDEN = "No role may use a decompiler, a disassembler or anything on the task's blocklist.";

export function toolUseIn(text: string): ToolUse {
  let event: Record<string, unknown> | null = null;
  try {
    event = JSON.parse(text);
  } catch {
    // It is denied below.
  }
  const { tool_name: tool, tool_input: input, cwd = process.cwd() } = event ?? {};
  if (typeof tool === "string" && tool && isMapping(input) && typeof cwd === "string" && isAbsolute(cwd))
    return { tool, input, cwd };
  throw new Denial("The hook's input is not a PreToolUse event with tool_name, tool_input and an absolute cwd.");
}

/** Throws a Denial, or returns the files that the call will write. A tool that is not known here is denied. */
export function judge(reach: Reach, { tool, input, cwd }: ToolUse): Written[] {
  const text = (key: string, fallback?: string) => {
    const value = input[key] ?? fallback;
    if (typeof value === "string" && value) return value;
    throw new Denial(`The call has no text in ${key}, so it cannot be judged.`);
  };
  switch (tool) {
    case "Read":
    case "NotebookRead":
    case "view_image":
      checkRead(
        reach,
        text("file_path" in input ? "file_path" : tool === "view_image" ? "path" : "notebook_path"),
        cwd,
      );
      return [];
    case "Grep":
    case "LS":
      checkSearch(reach, text("path", "."), cwd);
      return [];
    case "Glob":
      checkRead(reach, text("path", isAbsolute(text("pattern")) ? reach.readable[0] : "."), cwd);
      checkGlob(reach, text("pattern"), resolve(cwd, text("path", ".")));
      return [];
    case "Write":
    case "Edit":
    case "MultiEdit":
    case "NotebookEdit":
      return [checkWrite(reach, text(tool === "NotebookEdit" ? "notebook_path" : "file_path"), cwd)];
    case "apply_patch": {
      const paths = [...text("command").matchAll(PATCHED_FILE)].map(([, path = ""]) => path.trim());
      if (paths.length === 0) throw new Denial("The patch names no file.");
      return paths.map((path) => checkWrite(reach, path, cwd));
    }
    case "Bash":
      checkCommand(
        reach,
        Array.isArray(input.command) ? shellLine(stringsIn(input.command)) : text("command"),
        resolve(cwd, text("workdir", ".")),
      );
      return [];
    case "WebFetch":
    case "WebSearch":
      checkWeb(reach, text(tool === "WebFetch" ? "url" : "query"));
      return [];
    default:
      if (HARMLESS.test(tool) || SEAT_TOOL.test(tool)) return [];
      throw new Denial("The wall cannot tell what this tool reaches. Use the seat's tools.");
  }
}

function checkCommand(reach: Reach, script: string, cwd: string): void {
  try {
    checkShell(reach, script, cwd);
  } catch (error) {
    throw new Denylist(reach.blocklist).commandIn(script) ? new Denial(FORBIDDEN, script) : error;
  }
}

/** The original may be anywhere on the web, under any name. */
function checkWeb({ readsSource, blocklist }: Reach, asked: string): void {
  if (!readsSource)
    throw new Denial("A source-denied role has no web. The approved references are in the seat's refs/.", asked);
  const denylist = new Denylist(blocklist);
  const isLocal = /^(file:|https?:\/\/(localhost|127\.|0\.|\[))/i.test(asked);
  if (isLocal) throw new Denial("The web tools may not be aimed at this machine.", asked);
  if (asked.split(/[\s"',+&]+|%20/).some((word) => denylist.deniesLocation(word))) throw new Denial(FORBIDDEN, asked);
}
