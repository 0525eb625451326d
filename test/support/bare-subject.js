import { execa } from "execa";
import { tempFolder } from "./files.js";

/** A subject made of a test's own files, run without a sandbox. */
export function bareSubject(files, library) {
  const scratch = tempFolder(files);
  const execute = async ([file, ...args]) => {
    const options = { cwd: scratch, all: true, reject: false, env: { PYTHONDONTWRITEBYTECODE: "1" } };
    const { exitCode = null, all } = await execa(file, args, options);
    return { exitCode, output: all, timedOut: false };
  };
  return { scratch, execute, library: library && { paths: [], spelling: "same", ...library } };
}
