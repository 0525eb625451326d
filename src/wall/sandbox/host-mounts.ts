import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { isInside } from "../../support/paths.js";
import type { Bind } from "./layout.js";

/** The options of each of the host's mount points, outer ones first. */
export function hostMounts(): Map<string, string> {
  const lines = readFileSync("/proc/self/mountinfo", "utf8").trimEnd().split("\n");
  const mounts = lines.map((line): [string, string] => {
    const [point = "", options = ""] = line.split(" ").slice(4);
    return [point.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8))), options];
  });
  return new Map(mounts.sort(([a], [b]) => a.length - b.length));
}

/** `ro` does not reach the mounts below a bind, so each is bound again. */
export function withSubmounts(bind: Bind, mounted: Map<string, string>): Bind[] {
  const below = [...mounted.keys()].filter((point) => point !== bind.host && isInside(bind.host, point));
  const again = (host: string) => ({ ...bind, host, inside: join(bind.inside, relative(bind.host, host)) });
  return [bind, ...below.map(again)];
}
