import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { z } from "zod";
import { Positive, ROLE_NAMES, RoleId } from "../artifacts/common.js";
import { listProblems, parseWith } from "../artifacts/problems.js";
import { EXIT, UserError } from "../support/errors.js";
import { packagePath } from "../support/paths.js";

const MountName = z.enum(["source", "ledgers", "draft", "spec", "refs", "schemas", "code", "out"]);
export type MountName = z.infer<typeof MountName>;

const FrontMatter = z.strictObject({
  id: RoleId,
  domain: z.enum(["contaminated", "clean"]),
  mounts: z.array(MountName),
  writes: z.array(MountName),
  tools: z.array(z.string()),
  outputs: z.array(z.string()),
  block_reasons: z.array(
    z.enum([
      "unit-blocked",
      "spec-slice-blocked",
      "spec-delta-required",
      "split-required",
      "counsel-needed",
      "authorization-missing",
      "contamination-suspected",
    ]),
  ),
  max_turns: Positive,
});

export type Role = z.infer<typeof FrontMatter> & { prompt: string };

const EVERYONE: MountName[] = ["refs", "schemas", "out"];
const TOOLS = ["list_files", "read_file", "search", "write_file", "edit_file", "delete_file", "submit", "block"];
const WRITER = { writes: ["out"], tools: TOOLS };
const STUDENT = { writes: ["out"], tools: [...TOOLS, "probe", "view_image"] };
const BUILDER = {
  mounts: ["spec", "code", ...EVERYONE],
  writes: ["out", "code"],
  tools: [...TOOLS, "format_file", "run_check", "generate"],
};

/** The most that a role file may ask for. The wall rests on this table, not on the files. */
const CEILINGS: Record<RoleId, Record<"mounts" | "writes" | "tools", string[]>> = {
  "contaminated-manager-verifier": { ...STUDENT, mounts: ["source", "ledgers", "spec", "code", ...EVERYONE] },
  "contaminated-source-analyst": { ...STUDENT, mounts: ["source", "ledgers", "spec", ...EVERYONE] },
  "contaminated-handoff-sanitizer": { ...WRITER, mounts: ["draft", ...EVERYONE] },
  "contaminated-case-writer": { ...WRITER, mounts: ["draft", ...EVERYONE] },
  "clean-architect": { ...WRITER, mounts: ["spec", "code", ...EVERYONE] },
  "clean-qa-editor": BUILDER,
  "clean-polish-reviewer": BUILDER,
};

export function loadRole(id: RoleId): Role {
  return parseRole(id, readFileSync(packagePath("roles", `${id}.md`), "utf8"));
}

export function parseRole(id: RoleId, text: string): Role {
  const refuse = (why: string) =>
    new UserError("ROLE_FILE_REFUSED", `roles/${id}.md ${why}`, {
      remedy: "Mend the file, or install cleanroom again.",
      exit: EXIT.refused,
    });
  const [, head = "", prompt = ""] = /^---\r?\n(.*?)\r?\n---\r?\n(.*)$/s.exec(text) ?? [];
  const parsed = parseWith(FrontMatter, parse(head, { logLevel: "silent" }));
  if (!parsed.ok) throw refuse(`has faults in its front matter:\n${listProblems(parsed.problems)}`);

  const role = parsed.value;
  if (role.id !== id || !id.startsWith(role.domain)) throw refuse("names another role or domain.");
  for (const part of ["mounts", "writes", "tools"] as const) {
    const excess = role[part].filter((name) => !CEILINGS[id][part].includes(name));
    if (excess.length > 0) throw refuse(`would break the wall: its ${part} include ${excess.join(", ")}.`);
  }
  return { ...role, prompt: prompt.trim() };
}

/** By id or short name. `others` are further names that the caller takes, for the error to list. */
export function roleNamed(name: string, others: string[] = []): RoleId {
  const role = RoleId.options.find((id) => id === name || ROLE_NAMES[id] === name);
  if (role) return role;
  throw new UserError("UNKNOWN_ROLE", `There is no role ${JSON.stringify(name)}.`, {
    remedy: `Choose one of ${[...Object.values(ROLE_NAMES), ...others].join(", ")}.`,
  });
}

export function readsSource(id: RoleId): boolean {
  return CEILINGS[id].mounts.includes("source");
}

/** The mounts that the role may never have. */
export function forbiddenMounts(id: RoleId): MountName[] {
  return MountName.options.filter((name) => !CEILINGS[id].mounts.includes(name));
}
