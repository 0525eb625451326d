import { shellLine } from "../../../support/text.js";
import type { ScriptKit } from "../kit.js";

/** For a quick start. The last keeps the JVM's own warnings out of the output. */
export const JVM_FLAGS = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xlog:disable"];
const JAVA = ["java", ...JVM_FLAGS, "-Dfile.encoding=UTF-8"];
const UNCOMPILED = "The script does not compile: the compiler ended early.";

/** The library and its dependencies. */
export function classPathOf(built: string): string {
  return `${built}/classes:${built}/lib/*`;
}

/** The argv of a class of adapters/java, with the library on its class path. */
export function toolIn(built: string, tool: string): string[] {
  return [...JAVA, "-cp", `${built}/tools:${classPathOf(built)}`, `cleanroom.${tool}`];
}

export function scriptsFor(built: string): ScriptKit {
  return {
    file: "Script.java",
    linking: `built=$(cd ${shellLine([built])} && pwd -P)`,
    compile(folder, numbers) {
      const places = shellLine(numbers.map((number) => `${folder}/${number}`));
      // The JVM tells standard error of JAVA_TOOL_OPTIONS. A program lies two folders below the scratch, and may be a link.
      const program = [
        "#!/bin/sh",
        "[ ! -e ../refusal ] || exit",
        "options=$JAVA_TOOL_OPTIONS; unset JAVA_TOOL_OPTIONS",
        `built=../../../${shellLine([built])}`,
        'own=../$(dirname "$(readlink ../program || echo program)")/classes',
        `exec ${shellLine(JAVA)} $options -cp "$built/tools:$own:${classPathOf("$built")}" cleanroom.Launcher "$own"`,
      ];
      // Scripts removes the refusal of each that compiles.
      return `for place in ${places}; do
  printf %s ${shellLine([UNCOMPILED])} >"$place/refusal"
  printf '%s\\n' ${shellLine(program)} >"$place/program"
  chmod +x "$place/program"
done
${shellLine(toolIn(built, "Scripts"))} ${places}`;
    },
  };
}
