import { existsSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { isInside, realPath } from "../../support/paths.js";
import { Denial, type Reach } from "./reach.js";
import { isHookId, lookUp } from "./registry.js";

const BLOCK = /^CLEAN_ROOM_(ROLE|ROLE_SESSION_ID|\w+_ROOTS|SESSION_BRIEF_PATH)$/;

export function isInsideRun(env: NodeJS.ProcessEnv): boolean {
  return Object.entries(env).some(([name, value]) => value && BLOCK.test(name));
}

/** From a session that `seat env` made known, or else from a whole block that was set by hand. */
export function reachOf(env: NodeJS.ProcessEnv): Reach {
  const id = env.CLEAN_ROOM_ROLE_SESSION_ID ?? "";
  if (!isHookId(id) && env.CLEAN_ROOM_ROLE) return statedReach(env.CLEAN_ROOM_ROLE, env);
  const reach = isHookId(id) && lookUp(id);
  if (reach) return reach;
  throw new Denial("No open session is named. Start a fresh agent with what `cleanroom seat env` prints.");
}

function statedReach(role: string, env: NodeJS.ProcessEnv): Reach {
  const paths = (name: string, needed = true) => {
    const given = env[`CLEAN_ROOM_${name}`]?.split(delimiter).filter(Boolean) ?? [];
    if ((needed && given.length === 0) || !given.every(isAbsolute))
      throw new Denial(`CLEAN_ROOM_${name} must hold absolute paths.`);
    return given.map(realPath);
  };
  const [source, dirty] = [paths("SOURCE_ROOTS"), paths("CONTAMINATED_ARTIFACT_ROOTS")];
  const [clean, code] = [paths("CLEAN_ROOTS"), paths("IMPLEMENTATION_ROOTS")];
  const shared = [...paths("SCHEMA_DIR", false), ...paths("ALLOWED_READ_ROOTS", false)];
  if ([...clean, ...code, ...shared].some((open) => [...source, ...dirty].some((shut) => isInside(shut, open))))
    throw new Denial("A root of the clean side lies inside the source or the contaminated root.");
  const drafts = paths("SESSION_BRIEF_PATH", false)
    .map(dirname)
    .filter((folder) => !dirty.includes(folder));

  const rights: Record<string, [reads: string[], writes: string[]]> = {
    "contaminated-manager-verifier": [[...source, ...dirty, ...clean, ...code], dirty],
    "contaminated-source-analyst": [[...source, ...dirty], dirty],
    "contaminated-handoff-sanitizer": [drafts, drafts],
    "contaminated-case-writer": [drafts, drafts],
    "clean-architect": [[...clean, ...code], clean],
    "clean-qa-editor": [[...clean, ...code], code],
    "clean-polish-reviewer": [[...clean, ...code], code],
  };
  const [reads, writes] = (Object.hasOwn(rights, role) && rights[role]) || [];
  if (!reads || !writes) throw new Denial("CLEAN_ROOM_ROLE names no role.");
  const [contaminated = ""] = dirty;
  return {
    role,
    readsSource: reads.includes(source[0] ?? ""),
    readable: [...reads, ...shared],
    hidden: [...source, ...dirty, ...code].filter((root) => !reads.includes(root)),
    writable: writes.map((root) => ({ root })),
    blocklist: [],
    ...(existsSync(join(dirname(contaminated), "task.json")) && {
      task: { dir: dirname(contaminated), roots: { contaminated } },
    }),
  };
}
