import type { CaseInput } from "../artifacts/cases.js";
import { isThorough, type Snapshot } from "../engine/snapshot.js";
import { dialectOf } from "../parity/compiled-text.js";
import { namesInScript } from "../parity/script-text.js";
import { publicHeadersOf, takesOnlyScripts } from "./compiled-briefs.js";
import { driverProblem, usesDrivers } from "./drivers.js";
import { pryingIn } from "./prying.js";
import { serviceProblem } from "./service.js";

/** So that a builder is shown a failing script whole. */
const MOST_SCRIPT_CHARS = 4000;
/** The usual ways to a library's code or its comments. */
const PRYING =
  /^(getsource\w*|findsource|getdoc|getcomments|linecache|pydoc|__(code|doc|file|globals|loader|path|spec)__|dis\.\w+|require\.(cache|resolve))$/;

/** Why this task runs no scripts, if it does not. */
export function scriptObstacle({ state, config, original }: Snapshot): string | undefined {
  if (!isThorough(state)) return "This task was made by an earlier release, and takes no scripts.";
  if (typeof original.setup?.library?.adapter !== "string" && !original.compiler)
    return "Scripts are for a Node or Python library.";
  if (original.strictness !== "same-language") return "A script cannot run on new code in another language.";
  return config.original.evidence === "black-box" ? "A script could read the code of a black box." : undefined;
}

/** Why this task does not take an input of this kind. */
export function kindProblem(view: Snapshot, input: CaseInput): string | undefined {
  if ("requests" in input || view.config.original.service) return serviceProblem(view, input);
  if (usesDrivers(view)) return driverProblem(view, input);
  if (!("script" in input) && takesOnlyScripts(view)) return "This library is reached by scripts alone. Give `script`.";
  if ("calls" in input) return undefined;
  if ("argv" in input) {
    const hasBytes = [input.stdin, ...Object.values(input.files ?? {})].some((part) => typeof part === "object");
    const isRefused = (hasBytes || input.env) && !isThorough(view.state);
    return isRefused ? "This task was made by an earlier release, and takes neither `env` nor `$bytes`." : undefined;
  }
  const obstacle = scriptObstacle(view);
  if (obstacle) return `${obstacle} Use \`${view.original.setup?.command ? "argv" : "call"}\`.`;
  if (input.script.length > MOST_SCRIPT_CHARS) return `A script has at most ${MOST_SCRIPT_CHARS} characters. Split it.`;
  const { compiler } = view.original;
  const dialect = dialectOf(input.script);
  if (compiler && dialect !== compiler.name.replace("++", ""))
    return `A script is a whole ${compiler.name} program: its imports, and then its \`main\`.`;
  const prying =
    compiler && dialect
      ? pryingIn(dialect, input, publicHeadersOf(view))
      : namesInScript(input.script).find((name) => PRYING.test(name));
  return prying && `A script uses the library, and does not look into its code. Do without ${prying}.`;
}
