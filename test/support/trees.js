import { spawnSync } from "node:child_process";
import { execa } from "execa";
import { tempFolder } from "./files.js";

const PYTHON = spawnSync("python3", ["-c", "import sys; print(sys.executable, end='')"], { encoding: "utf8" }).stdout;
const HAS_SETUPTOOLS = "import setuptools; assert int(setuptools.__version__.split('.')[0]) >= 61";

export const hasSetuptools = spawnSync(PYTHON, ["-c", HAS_SETUPTOOLS]).status === 0;
export const nodeTree = (files) => subjectOf(files, { adapter: "node", module: ".", paths: [] });
export const pythonTree = (files) => subjectOf(files, { adapter: "python", module: "lib", paths: [".", "src"] });

/** A test's own files as a subject, which runs on the host. */
function subjectOf(files, library) {
  const scratch = tempFolder(files);
  const env = { PATH: `${PYTHON.replace(/\/[^/]*$/, "")}:${process.env.PATH}` };
  const execute = async ([program, ...args]) => {
    const options = { cwd: scratch, all: true, reject: false, env: library.adapter === "python" ? env : {} };
    const { exitCode = null, all } = await execa(program, args, options);
    return { exitCode, output: all, timedOut: false };
  };
  return { scratch, execute, library: { ...library, spelling: "same" } };
}
