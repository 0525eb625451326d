import { join } from "node:path";
import { mustLoad } from "../../checks/original-trial.js";
import type { Snapshot } from "../../engine/snapshot.js";
import { fetchedFolder } from "../../original/fetching.js";
import { whereIs } from "../../wall/sandbox/stacks/host.js";
import { findProgram, SYSTEM_PATH } from "../../wall/sandbox/system.js";
import { findToolchain } from "../../wall/sandbox/toolchain.js";
import { type Check, check, type Finding } from "./check.js";

/** Each builds in the sandbox, which shows only the system's folders. */
const BUILD_TOOLS = ["make", "cmake", "meson", "ninja", "autoreconf"];
/** Each fetches on the host. The other package managers come with their languages. */
const FETCH_TOOLS = ["npm", "mvn"];

/** What preparing takes: for the task's original, or else for any. Nothing is fetched or built. */
export async function checkPreparing(view?: Snapshot): Promise<Check[]> {
  if (!view) return [await check("tools", () => findingOn(BUILD_TOOLS, FETCH_TOOLS, "absent"))];
  const { setup, compiler, fetching } = view.original;
  if (!setup || !mustLoad(view)) return [];
  const look = async (): Promise<Finding> => {
    const { mounts, launchers = {} } = await findToolchain(setup, view.config.sandbox);
    const isMounted = (name: string) =>
      name in launchers || mounts.some(({ host }) => findProgram(name, [join(host, "bin")]));
    const building = view.config.original.build_command ? [] : (compiler?.toolsFor?.(setup.root) ?? []);
    const commands = fetchedFolder(fetching) ? [] : (fetching?.need?.commands ?? []);
    return findingOn(
      building.filter((name) => !isMounted(name)),
      commands.map(([program = ""]) => program),
      "warning",
    );
  };
  return [await check(setup.language, look)];
}

async function findingOn(building: string[], fetching: string[], fault: Finding["status"]): Promise<Finding> {
  const onHost = await Promise.all(fetching.map((name) => whereIs(name)));
  const lacking = [
    ...building.filter((name) => !findProgram(name, SYSTEM_PATH)),
    ...fetching.filter((_, at) => !onHost[at]),
  ];
  if (lacking.length === 0)
    return { status: "ok", detail: [...building, ...fetching].join(", ") || "its toolchain is there" };
  const remedy = "An original that asks for one needs it. Install it with the system's package manager.";
  return { status: fault, detail: `not found: ${lacking.join(", ")}`, remedy };
}
