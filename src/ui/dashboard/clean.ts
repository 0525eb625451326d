import type { Plan } from "../../artifacts/plan.js";
import type { Artifact, Kind } from "../../artifacts/registry.js";
import type { Observed } from "../../artifacts/reports.js";
import { type Content, html } from "../../support/html.js";
import { badge, list, small } from "../../support/page.js";
import { plural } from "../../support/text.js";
import { iterationRef, type Ref } from "../../task/layout.js";
import type { Task } from "../../task/task.js";
import { sizeOf, specTable } from "./spec.js";
import { fold, orNone, type View } from "./view.js";

/** Its report bears the name of the foundation, and is of the whole package. */
const WHOLE_POLISH = iterationRef("clean", "polish", "polish-report");

/** It reads the clean root alone, so it can show nothing that a builder could not read. */
export const cleanRoom: View = {
  title: "Clean room",
  notice: "Only what has crossed the wall.",
  wide: ["Handed-off specs"],
  async panels({ task }) {
    const specs = latest(crossed(task, "behavior-spec")).map((spec) =>
      fold(
        spec.spec_id,
        [html`<strong>${spec.unit_id}</strong>`, ` · ${sizeOf(spec)}`, small(spec.summary)],
        specTable(spec),
      ),
    );
    const whole = task.store.has(WHOLE_POLISH) ? [{ ...task.store.read(WHOLE_POLISH), unit_id: "final-polish" }] : [];
    const results = [...latest(crossed(task, "implementation-report", "polish-report")), ...whole];
    return {
      "Handed-off specs": orNone(specs, "Nothing has crossed yet."),
      Plan: orNone(latest(crossed(task, "implementation-plan")).map(planOf), "No plan yet."),
      "Test results": orNone(results.map(resultsOf), "No tests have run yet."),
    };
  },
};

/** The published artifacts of those kinds in the clean root, oldest first. */
function crossed<K extends Kind>({ store }: Task, ...kinds: K[]): Artifact<K>[] {
  return [...store.inventory.keys()]
    .filter((ref) => /^clean\/(specs|iterations)\//.test(ref) && kinds.some((kind) => ref.endsWith(`/${kind}.json`)))
    .filter((ref) => ref !== WHOLE_POLISH)
    .map((ref) => store.read(ref as Ref<K>));
}

function latest<T extends { unit_id: string }>(artifacts: T[]): T[] {
  return [...new Map(artifacts.map((artifact) => [artifact.unit_id, artifact])).values()];
}

function planOf({ unit_id, work_items }: Plan): Content {
  const items = work_items.map(({ summary, target_paths, test_paths, status }) => [
    status === "blocked" && [badge("bad", "blocked"), " "],
    summary,
    small([...target_paths, ...test_paths].join(", ")),
  ]);
  const title = [html`<strong>${unit_id}</strong>`, ` · ${plural(items.length, "work item")}`];
  return fold(`plan-${unit_id}`, title, list(items), true);
}

function resultsOf({ unit_id, verification_results }: Observed & { unit_id: string }): Content {
  const commands = verification_results.map(({ command_id, command, status, tests_run, output_summary }) =>
    fold(
      `result-${unit_id}-${command_id}`,
      [
        badge(status === "passed" ? "good" : "bad", status),
        ` ${command_id}`,
        tests_run !== null && ` · ${plural(tests_run, "test")}`,
      ],
      html`<pre>$ ${command.join(" ")}\n${output_summary}</pre>`,
    ),
  );
  return html`<h3>${unit_id}</h3>${small("As its builder handed it in.")}${commands}`;
}
