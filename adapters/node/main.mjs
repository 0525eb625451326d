// Runs cases against a JavaScript library. docs/adapters.md describes the protocol.
// This folder is copied into the sandbox alone, so it has no dependencies.
import { closeSync, openSync, readFileSync, writeSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { camelCase, isClass, load, loadSubpath, lookUp, lowerCamelCase } from "./names.mjs";
import { Observer, prepare, StrictObserver } from "./observe.mjs";
import { inRounds, Stopwatch } from "./timing.mjs";
import { MOST_CHARACTERS, mapFields, messageOf, NoAnswer, resultAt } from "./values.mjs";

const LOAD_MS = 20_000;
const CASE_MS = 2000;
/** Well below the largest file that the adapter may write. */
const PAUSE_BYTES = 16_000_000;
const { parse, stringify } = JSON;
const exit = process.exit.bind(process);

async function main() {
  const lines = readFileSync(0, "utf8").split("\n").filter(Boolean);
  const [settings, ...requests] = lines.map((line) => parse(line));
  const output = takeStdout();
  const send = (text) => writeAll(output, Buffer.from(`\n${text}\n`));
  const watch = startWatchdog(output);
  // A stray error of one case must not end another, and a promise that never settles must reach the time limit.
  process.on("uncaughtException", () => {}).on("unhandledRejection", () => {});
  setInterval(() => {}, LOAD_MS);
  const surroundings = settings.strict && prepare();
  let roots;
  try {
    watch(LOAD_MS, { not_loaded: "Loading timed out." });
    roots = await load(settings);
  } catch (error) {
    return send(stringify({ not_loaded: messageOf(error) }));
  }
  send(stringify({ loaded: true }));
  let written = 0;
  for (const { id, calls, classes } of settings.timed ? inRounds(requests) : requests) {
    if (surroundings && written > PAUSE_BYTES) return send(stringify({ paused: true }));
    watch(CASE_MS, { id, timed_out: true });
    const plain = settings.timed ? new Stopwatch() : new Observer();
    const observer = surroundings && !settings.timed ? new StrictObserver(surroundings, roots, calls, classes) : plain;
    const reply = stringify({ id, ...(await outcomeOf(calls, roots, settings, observer)) });
    send(reply.length > MOST_CHARACTERS ? stringify({ id, no_answer: "The result is too large." }) : reply);
    written += Buffer.byteLength(reply);
  }
}

/** A descriptor for replies. Descriptor 1 then leads nowhere, also for the library's child processes. */
function takeStdout() {
  try {
    const output = openSync("/dev/fd/1", "a");
    closeSync(1);
    openSync("/dev/null", "w");
    return output;
  } catch {
    // A socket cannot be opened again.
    Object.defineProperty(process, "stdout", { value: process.stderr });
    return 1;
  }
}

function writeAll(output, bytes) {
  for (let at = 0; at < bytes.length; ) {
    try {
      at += writeSync(output, bytes, at);
    } catch (error) {
      if (error.code !== "EAGAIN") exit(1);
    }
  }
}

/** Only another thread can end a busy loop. Each call replaces the time limit and the last words. */
function startWatchdog(output) {
  const source = `
    const { parentPort, workerData } = require("node:worker_threads");
    let timer;
    parentPort.on("message", ([ms, line]) => {
      clearTimeout(timer);
      timer = setTimeout(() => {
        require("node:fs").writeSync(workerData, line);
        process.kill(process.pid, "SIGKILL");
      }, ms);
    });`;
  const worker = new Worker(source, { eval: true, workerData: output, stdout: true, stderr: true });
  return (ms, reply) => worker.postMessage([ms, `\n${stringify(reply)}\n`]);
}

async function outcomeOf(calls, roots, settings, observer) {
  try {
    const results = [];
    for (const call of calls) {
      observer.begin(call, results);
      const [holders, name] = await placeOf(call, roots, settings, results, observer);
      const result = perform(call, lookUp(name, holders, settings), settings, results, observer);
      observer.gave(result);
      results.push(await result);
    }
    return await observer.returned(results.at(-1));
  } catch (error) {
    if (error instanceof NoAnswer) return { no_answer: error.message };
    return { raises: kindOf(error), message: messageOf(error), ...observer.raised(error) };
  }
}

/** Where the call's name is looked up, and the name there. */
async function placeOf({ call, on }, roots, settings, results, observer) {
  if (on !== undefined) return [[resultAt(on, results)], call];
  const colon = settings.strict ? call.indexOf(":") : -1;
  if (colon < 0 || roots.some((root) => call in Object(root))) return [roots, call];
  const holders = await loadSubpath(settings, call.slice(0, colon));
  observer.imported(holders);
  return [holders, call.slice(colon + 1)];
}

function perform({ call, args = [], options, read }, [holder, target], { spelling, mapping }, results, observer) {
  if (read) return target;
  if (typeof target !== "function") throw new NoAnswer(`"${call}" cannot be called.`);
  const values = args.map((value, at) => observer.argument(`argument_${at + 1}`, value, results));
  if (options) {
    const respell = mapping ? lowerCamelCase : camelCase;
    const $literal = mapFields(options, (value) => value, spelling === "native" ? respell : undefined);
    values.push(observer.argument("options", { $literal }, results));
  }
  const isMade = isClass(target);
  observer.calling?.();
  return isMade ? Reflect.construct(target, values) : Reflect.apply(target, holder, values);
}

function kindOf(error) {
  if (error instanceof TypeError) return "type";
  if ([RangeError, SyntaxError, URIError].some((kind) => error instanceof kind)) return "value";
  return typeof error?.syscall === "string" ? "io" : "other";
}

await main();
exit(0);
