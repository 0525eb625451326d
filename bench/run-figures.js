// Prints the figures of a finished run, from its journal and transcripts: node bench/run-figures.js <task folder>
import { transcriptOf } from "../dist/src/engine/spending.js";
import { parityLines } from "../dist/src/parity/tally.js";
import { REFS } from "../dist/src/task/layout.js";
import { loadTask } from "../dist/src/task/task.js";

const CHARS_PER_TOKEN = 3.5;

const task = loadTask(process.argv[2]);
const entries = [...task.store.journal.entries()];
const all = (type) => entries.filter((entry) => entry.type === type);
const sessions = all("session.started").map(({ session_id }) => ({ id: session_id, ...transcriptFacts(session_id) }));
const total = (key) => sessions.reduce((sum, session) => sum + session[key], 0);
const parity = task.store.read(REFS.parity);

console.table(sessions.map(({ refusals, ...row }) => ({ ...row, refused: refusals.length })));
console.log({
  units: task.store.read(REFS.manifest).units.length,
  iterations: all("iteration.started").length,
  sessions: sessions.length,
  calls: total("calls"),
  tokens_read: total("read"),
  tokens_written: total("written"),
  tickets: all("ticket.raised").map(({ kind, raised_by }) => `${kind} by ${raised_by}`),
  screenings: all("code.screened")
    .map(({ verdict }) => verdict)
    .join(" "),
  incidents: all("incident.opened").length,
  interventions: ["person.answered", "task.amended", "task.refocused"].flatMap(all).length,
  parity: parityLines(parity),
  holdout: parity.holdout,
});
for (const { id, refusals } of sessions) for (const text of refusals) console.log(`\n${id}: ${text}`);

/** Each text counts once, however often a model is sent it again. Thinking is not in a transcript. */
function transcriptFacts(id) {
  const { start, exchanges } = transcriptOf(task, id);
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
