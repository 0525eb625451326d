import { execa } from "execa";
import { tempFolder } from "./files.js";

/** A subject whose commands run in a folder of these files, without a sandbox. */
export function localSubject(files, fields) {
  const scratch = tempFolder(files);
  const execute = async ([file, ...args]) => {
    const { exitCode = null, all } = await execa(file, args, { cwd: scratch, all: true, reject: false });
    return { exitCode, output: all, timedOut: false };
  };
  return { scratch, execute, ...fields };
}
