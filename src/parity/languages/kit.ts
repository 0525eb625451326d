import type { ScriptInput } from "../../artifacts/cases.js";

/** A script, with the arguments that its program is given. */
export type ScriptRun = ScriptInput & { args?: string[] };

/** How whole programs are compiled against a library, and started. */
export interface ScriptKit {
  /** A script's text is written to `<folder>/<number>/<file>`. */
  file: string;
  /**
   * Shell code that runs in the scratch, and compiles all the scripts. For each it leaves an executable `program` beside
   * its text, or else what the compiler said, in `refusal`. A program is started in another folder, and may
   * be given arguments.
   */
  compile(folder: string, numbers: number[]): string;
  /**
   * Shell code for the scratch, by which an exam's tests are linked as scripts are. It sets `$built` to the build's full
   * path. For C and C++ it defines `linked`: the compiler, with the headers and the library around its arguments.
   */
  linking?: string;
}
