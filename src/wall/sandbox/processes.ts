import { existsSync, readdirSync, readFileSync } from "node:fs";

const CLOSE_ON_EXEC = 0o2000000;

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
  for (const info of pids.map(describe)) {
    const siblings = children.get(info.parent) ?? [];
    siblings.push(info);
    children.set(info.parent, siblings);
  }
  const found = new Set(children.get(root));
  for (const { pid } of found) for (const child of children.get(pid) ?? []) found.add(child);
  return [...found];
}

/** The descriptors above 2 that this process was started with, and that a child would inherit. */
export function inheritedDescriptors(): number[] {
  const all = existsSync("/proc/self/fdinfo") ? readdirSync("/proc/self/fdinfo").map(Number) : [];
  return all.filter((fd) => {
    const flags = /^flags:\s*(\d+)/m.exec(readProc(`self/fdinfo/${fd}`))?.[1];
    return fd > 2 && flags !== undefined && (Number.parseInt(flags, 8) & CLOSE_ON_EXEC) === 0;
  });
}

/** Kills a process, or with a negative id its group. */
export function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has ended already.
  }
}

function describe(pid: string): ProcessInfo {
  const status = readProc(`${pid}/status`);
  const field = (name: string) => {
    const at = status.indexOf(`\n${name}:`);
    return at < 0 ? 0 : Number.parseInt(status.slice(at + name.length + 2), 10);
  };
  return { pid: Number(pid), parent: field("PPid"), memoryKb: field("RssAnon") + field("RssShmem") + field("VmSwap") };
}

/** Empty for an entry that went away after it was listed. */
function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, "latin1");
  } catch {
    return "";
  }
}
