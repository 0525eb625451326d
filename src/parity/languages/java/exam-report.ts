import type { Finding } from "../examiner.js";

const TEST_CASE = /<testcase name="([^"]*)" classname="([^"]*)"[^>]*?(?:\/>|>([\s\S]*?)<\/testcase>)/g;
const ENDING = /<(failure|error|skipped)\b[^>]*>\s*(?:<!\[CDATA\[([\s\S]*?)\]\]>)?/;
const OF_THE_RUNNER = /^\s+at (org\.junit|junit|java\.base|org\.opentest4j)\b.*\n?/gm;

/** From the XML of JUnit's console launcher. Undefined: it wrote none. */
export function findingsIn(output: string): Finding[] | undefined {
  if (!output.includes("<testsuite")) return undefined;
  return [...output.matchAll(TEST_CASE)].map(([, method = "", owner = "", body = ""]) => {
    const name = [...owner.split("$").slice(1), method.replace(/\(\)/, "")].join(".");
    const [, ending, trace = ""] = ENDING.exec(body) ?? [];
    const isRefused = trace.includes("java.lang.IllegalAccessError");
    const outcome = !ending ? "passed" : ending === "skipped" ? "skipped" : isRefused ? "private" : "failed";
    return { name, definedBy: method.replace(/\W.*/s, ""), outcome, message: trace.replace(OF_THE_RUNNER, "") };
  });
}
