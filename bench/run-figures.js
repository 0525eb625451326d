// Prints the figures of a run, from its journal and transcripts: node bench/run-figures.js [--json] [--name NAME] TASK...
// A run that was replayed part-way and continued has several task folders, oldest first. `--json` prints one row of
// fixtures/recordings/figures.jsonl. Sessions that have not ended are left out. Needs a build.
import { parseArgs } from "node:util";
import { parityLines } from "../dist/src/parity/tally.js";
import { REFS } from "../dist/src/task/layout.js";
import { loadTask } from "../dist/src/task/task.js";
import { CHARS_PER_TOKEN, rowOf, sessionsOf } from "./support/run-row.js";

try {
  const options = { json: { type: "boolean" }, name: { type: "string" } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (positionals.length === 0) throw new Error("Name the run's task folders, oldest first.");
  const tasks = positionals.map((folder) => loadTask(folder));
  const [task, sessions] = [tasks.at(-1), sessionsOf(tasks)];
  const row = rowOf(values.name ?? task.id, task, sessions);
  if (values.json) console.log(JSON.stringify(row));
  else show(task, sessions, row);
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}

/** The counts of events are those of the last task. */
function show({ store }, sessions, row) {
  const entries = [...store.journal.entries()];
  const all = (type) => entries.filter((entry) => entry.type === type);
  const facts = sessions.map(({ id, transcript }) => ({ id, ...transcriptFacts(transcript) }));
  const total = (key) => facts.reduce((sum, session) => sum + session[key], 0);
  const parity = store.peek(REFS.parity);

  console.table(facts.map(({ refusals, ...rest }) => ({ ...rest, refused: refusals.length })));
  console.table(row.roles);
  console.log({
    units: row.units,
    iterations: all("iteration.started").length,
    sessions: row.sessions,
    longest_chain: row.longest_chain,
    calls: total("calls"),
    tokens_read: total("read"),
    tokens_written: total("written"),
    tokens_billed: row.tokens,
    cost: `$${row.cost_usd.toFixed(2)} as ${row.priced_as}`,
    tickets: all("ticket.raised").map(({ kind, raised_by }) => `${kind} by ${raised_by}`),
    screenings: all("code.screened")
      .map(({ verdict }) => verdict)
      .join(" "),
    incidents: all("incident.opened").length,
    interventions: ["person.answered", "task.amended", "task.refocused"].flatMap(all).length,
    parity: parity && parityLines(parity),
    holdout: parity?.holdout,
  });
  for (const { id, refusals } of facts) for (const text of refusals) console.log(`\n${id}: ${text}`);
}

/** Each text counts once, however often a model is sent it again. Thinking is not in a transcript. */
function transcriptFacts({ start, exchanges }) {
  const tokens = (texts) => Math.round(texts.join("").length / CHARS_PER_TOKEN);
  const refused = exchanges.filter(({ call, result }) => call.name === "submit" && result.outcome !== "ok");
  return {
    calls: exchanges.length,
    read: tokens([
      start.system,
      start.brief,
      JSON.stringify(start.tools),
      ...exchanges.map(({ result }) => result.text),
    ]),
    written: tokens(exchanges.map(({ call }) => call.arguments)),
    refusals: refused.map(({ result }) => result.text),
  };
}
