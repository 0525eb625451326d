import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { Surface } from "../../../artifacts/surface.js";
import { packagePath } from "../../../support/paths.js";
import { readRegularFile } from "../../../wall/safe-files.js";
import { entries } from "../../../wall/sandbox/system.js";
import type { Built, Language, Made, Site } from "../language.js";
import { endOfLog, readLeft } from "../leavings.js";
import { GO_EXAMINER } from "./exam.js";
import { needOf } from "./need.js";
import { coverageOf } from "./reach.js";
import { buildScript, scriptKit, WARM_UP } from "./shell.js";

const SOURCE = /^[^._].*(?<!_test)\.go$/;
const REMEDY =
  "`go build ./...` must work in that folder. What must be generated first can be made with --build-command.";

interface Facts {
  hasProgram: boolean;
}

export const GO: Language<Facts> = {
  name: "Go",
  holds: (folder) => existsSync(join(folder, "go.mod")) || entries(folder, SOURCE).length > 0,
  nameOf,
  build,
  coverage: coverageOf,
  open,
  needOf,
  examiner: GO_EXAMINER,
  warmUp: { adapters: { "tools/go.mod": "go/go.mod", "tools/describe": "go/describe" }, script: WARM_UP },
};

/** The module's path. Bare files go by their package's name. */
function nameOf(folder: string): string {
  const found = (file: string, pattern: RegExp) =>
    pattern.exec(`${readRegularFile(file) ?? ""}`.replace(/\/\/.*|\/\*[\s\S]*?\*\//g, ""))?.[1];
  const packages = () => entries(folder, SOURCE).map((file) => found(file, /^\s*package\s+(\w+)/));
  return (
    found(join(folder, "go.mod"), /^\s*module[\s("]+(\w[\w.~/-]*)/m) ??
    packages().find((name) => name && name !== "main") ??
    "program"
  );
}

async function build(site: Site, name: string): Promise<Made<Facts> | { failure: string }> {
  const { scratch, execute, folder } = site;
  cpSync(packagePath("adapters", "go"), join(scratch, "tools"), { recursive: true });
  const { exitCode, timedOut, output } = await execute(["sh", "-ec", buildScript(site, nameOf(folder), name)]);
  const listed = exitCode === 0 ? readLeft(scratch, "surface.json", Surface.shape.entries) : undefined;
  const hasProgram = existsSync(join(scratch, "program"));
  if (!listed || (listed.length === 0 && !hasProgram)) {
    const ending = timedOut ? "The build ran out of time." : exitCode === 0 ? "It has no package to import." : "";
    return { failure: [endOfLog(output), ending, REMEDY].filter(Boolean).join("\n") };
  }
  return { surface: { name, entries: listed }, unchecked: [], facts: { hasProgram } };
}

function open({ facts: { hasProgram }, ...made }: Made<Facts>): Built {
  return {
    ...made,
    scripts: scriptKit,
    adapter: (built) => [`${built}/adapter`],
    ...(hasProgram && { command: (built: string) => [`${built}/program`] }),
  };
}
