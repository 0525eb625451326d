// Runs a task to its stop in a process of its own, and prints when each step ended and the peak of its memory.
import { runTask } from "../../dist/src/runner/run.js";
import { loadTask } from "../../dist/src/task/task.js";

const [folder, jobs] = process.argv.slice(2);
const task = loadTask(folder);
const steps = [];
task.store.subscribe(({ type, unit_id, step }) => {
  if (type !== "step.taken") return;
  const { user, system } = process.cpuUsage();
  steps.push({ unit_id, step, wall: performance.now(), cpu: (user + system) / 1000 });
});
const stop = await runTask(task, { mode: "unattended", jobs: Number(jobs) });
const [seconds, megabytes] = [performance.now() / 1000, process.resourceUsage().maxRSS / 1024];
console.log(JSON.stringify({ stop, steps, seconds, megabytes }));
