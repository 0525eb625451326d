// Puts all that a run's source-denied roles were sent through the leak check again: node bench/wall-audit.js <task folder>
import { Run } from "../dist/src/controller/context.js";
import { readsSource } from "../dist/src/controller/seats/roles.js";
import { transcriptOf } from "../dist/src/controller/spending.js";
import { loadTask } from "../dist/src/task/task.js";
import { isBlocking } from "../dist/src/wall/gate.js";

const task = loadTask(process.argv[2]);
const { gate } = new Run(task).wall;
const sessions = [...task.store.journal.entries()].filter(
  (entry) => entry.type === "session.started" && !readsSource(entry.role),
);

let [characters, found] = [0, 0];
for (const { session_id } of sessions) {
  const { start, exchanges } = transcriptOf(task, session_id);
  const sent = [
    { path: "the brief", text: start.brief },
    ...exchanges.map(({ call, result }) => ({ path: pathOf(call), text: result.text })),
  ];
  for (const { path, text } of sent) {
    characters += text.length;
    for (const { kind, line, length, source } of findingsIn(path, text.replace(/^\d+\t/gm, ""))) {
      found += 1;
      console.log(`${session_id}, ${path}:${line}: ${kind} (${length}) ~ ${source?.path}:${source?.line}`);
    }
  }
}
console.log(`${sessions.length} sessions were sent ${characters} characters, with ${found} blocking findings.`);
process.exitCode = found === 0 ? 0 : 1;

function pathOf({ name, arguments: args }) {
  return name === "read_file" ? JSON.parse(args).path : name;
}

/** The new code is read as code. All else is read as at the gate, but may look like code, as test output does. */
function findingsIn(path, text) {
  if (path.startsWith("code/")) return gate.code(path, text).filter(isBlocking);
  return gate.text(text).filter((finding) => isBlocking(finding) && finding.kind !== "code-shape");
}
