import { spawnSync } from "node:child_process";
import { closeSync, existsSync, openSync, readdirSync, readSync } from "node:fs";

const CLOSE_ON_EXEC = 0o2000000;
/** Every process is read ten times a second, and `readFileSync` would allocate anew for each. */
const CHUNK = Buffer.alloc(16_384);

export interface ProcessInfo {
  pid: number;
  parent: number;
  /** Memory in use, without mapped files and without address space that is only reserved. */
  memoryKb: number;
}

/** The processes below `root`. */
export function descendants(root: number): ProcessInfo[] {
  const children = new Map<number, ProcessInfo[]>();
  for (const info of process.platform === "linux" ? pids().map(describe) : askPs()) {
    const siblings = children.get(info.parent) ?? [];
    siblings.push(info);
    children.set(info.parent, siblings);
  }
  const found = new Set(children.get(root));
  for (const { pid } of found) for (const child of children.get(pid) ?? []) found.add(child);
  return [...found];
}

/** The process whose arguments start with these. Linux only. */
export function findProcess(argv: string[]): number | undefined {
  const start = `${argv.join("\0")}\0`;
  const found = pids().find((pid) => readProc(`${pid}/cmdline`).startsWith(start));
  return found === undefined ? undefined : Number(found);
}

/** The descriptors above 2 that this process was started with, and that a child would inherit. */
export function inheritedDescriptors(): number[] {
  const all = existsSync("/proc/self/fdinfo") ? readdirSync("/proc/self/fdinfo").map(Number) : [];
  return all.filter((fd) => {
    const flags = /^flags:\s*(\d+)/m.exec(readProc(`self/fdinfo/${fd}`))?.[1];
    return fd > 2 && flags !== undefined && (Number.parseInt(flags, 8) & CLOSE_ON_EXEC) === 0;
  });
}

/** Opens the namespace that a sandbox's first process keeps alive. See `HIDE_MOUNTS`. */
export function holdMounts(pid: number): number | undefined {
  try {
    return openSync(`/proc/${pid}/fd/8`, "r");
  } catch {
    // It hides no mounts, or has ended.
    return undefined;
  }
}

/** Kills a process, or with a negative id its group. */
export function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has ended already.
  }
}

function pids(): string[] {
  return readdirSync("/proc").filter((name) => /^\d+$/.test(name));
}

/** Its measure of memory includes mapped files. */
function askPs(): ProcessInfo[] {
  const { stdout } = spawnSync("/bin/ps", ["-A", "-o", "pid=", "-o", "ppid=", "-o", "rss="], { encoding: "utf8" });
  return [...(stdout ?? "").matchAll(/(\d+) +(\d+) +(\d+)/g)].map(([, pid, parent, memoryKb]) => ({
    pid: Number(pid),
    parent: Number(parent),
    memoryKb: Number(memoryKb),
  }));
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
    const fd = openSync(`/proc/${path}`, "r");
    try {
      let text = "";
      for (let size = readSync(fd, CHUNK); size > 0; size = readSync(fd, CHUNK))
        text += CHUNK.toString("latin1", 0, size);
      return text;
    } finally {
      closeSync(fd);
    }
  } catch {
    return "";
  }
}
