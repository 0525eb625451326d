import { existsSync, readdirSync, readFileSync } from "node:fs";

export interface ProcessInfo {
  pid: number;
  parent: number;
  /** Memory in use, without mapped files and without address space that is only reserved. */
  memoryKb: number;
}

/** The processes below `root`. None on a system without `/proc`. */
export function descendants(root: number): ProcessInfo[] {
  const pids = existsSync("/proc/self/status") ? readdirSync("/proc").filter((name) => /^\d+$/.test(name)) : [];
  const children = new Map<number, ProcessInfo[]>();
  for (const info of pids.flatMap(describe)) {
    const siblings = children.get(info.parent) ?? [];
    siblings.push(info);
    children.set(info.parent, siblings);
  }
  const found = new Set(children.get(root));
  for (const { pid } of found) for (const child of children.get(pid) ?? []) found.add(child);
  return [...found];
}

/** Kills a process, or with a negative id its group. */
export function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has ended already.
  }
}

function describe(pid: string): ProcessInfo[] {
  try {
    const status = readFileSync(`/proc/${pid}/status`, "latin1");
    const field = (name: string) => {
      const at = status.indexOf(`\n${name}:`);
      return at < 0 ? 0 : Number.parseInt(status.slice(at + name.length + 2), 10);
    };
    const memoryKb = field("RssAnon") + field("RssShmem") + field("VmSwap");
    return [{ pid: Number(pid), parent: field("PPid"), memoryKb }];
  } catch {
    return [];
  }
}
