import { join } from "node:path";
import { type Launcher, tethered } from "./launch.js";
import { planMounts } from "./plan.js";
import { seatbeltProfile } from "./seatbelt-profile.js";
import { hostEntry } from "./unconfined.js";

/** macOS. It has no mounts: a command works on host paths, and a profile says which. */
export function seatbelt(): Launcher {
  return (command, stage) => {
    const { binds, hidden } = planMounts(command);
    const { argv, temporary } = hostEntry(command, stage);
    const { text, parameters } = seatbeltProfile({
      readable: [stage, ...binds.map(({ host }) => host)],
      writable: [...temporary, join(stage, "output"), ...binds.flatMap(({ host, writable }) => (writable ? host : []))],
      hidden,
    });
    const definitions = parameters.flatMap((parameter) => ["-D", parameter]);
    const confined = ["/usr/bin/sandbox-exec", "-p", text, ...definitions, ...argv];
    return { ...tethered("kill -s KILL -- -$$", confined), cwd: command.scratch };
  };
}
