import { REFS, type Ref } from "../task/layout.js";
import type { Task } from "../task/task.js";

/** The questions of the goal and of the latest specs, and the tickets, that nobody has closed. */
export function openItems({ store }: Task) {
  const { source_units, abstract_delta_tickets } = store.read(REFS.coverage);
  const ofGoal = store.read(REFS.goal).open_questions.map(({ question }) => ({ unit_id: null, question }));
  const ofSpecs = source_units.flatMap(({ unit_id, spec_ref }) => {
    const spec = spec_ref ? store.peek(spec_ref as Ref<"behavior-spec">) : undefined;
    return spec?.open_questions.map((question) => ({ unit_id, question })) ?? [];
  });
  return {
    questions: [...ofGoal, ...ofSpecs],
    tickets: abstract_delta_tickets.filter(({ status }) => status === "open"),
  };
}
