// Writes what happens in an exam, a line at a time, so that a crash loses nothing.
const { openSync, realpathSync, writeSync } = require("node:fs");
const { join, relative } = require("node:path");
const { fileURLToPath } = require("node:url");
const { inspect } = require("node:util");

const TREE = realpathSync(join(__dirname, "../tree"));
const descriptor = openSync(join(__dirname, "../events"), "a");
// Tests may replace this.
const { stringify } = JSON;
const taken = new Map();

exports.report = (event) => writeSync(descriptor, `${stringify(event)}\n`);

/** Tests of one name are numbered in the order of asking. */
exports.identify = (file, titles) => {
  const id = `${file ? `${file}::` : ""}${titles.join(" > ").replaceAll(TREE, ".")}`;
  taken.set(id, (taken.get(id) ?? 0) + 1);
  return taken.get(id) === 1 ? id : `${id} #${taken.get(id)}`;
};

exports.inTree = (path) => {
  const inner = path && relative(TREE, path.startsWith("file:") ? fileURLToPath(path) : path);
  return !inner || /^\.\.\/|(^|\/)node_modules\//.test(inner) ? undefined : inner;
};

/** The places in the exam's own files that led to this call, innermost first. */
exports.sites = () => {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 100;
  const stack = String(new Error().stack);
  Error.stackTraceLimit = limit;
  return [...stack.matchAll(/(?:\(|at (?:async )?)((?:file:)?\/.*):(\d+):\d+\)?$/gm)].flatMap(([, path, line]) => {
    const file = exports.inTree(path);
    return file ? { file, at: `${file}:${line}` } : [];
  });
};

/** Without a stack, which a runner may fill with other code. */
exports.describe = (error) => {
  if (typeof error?.message !== "string") return exports.show(error);
  const values = error.expected === undefined && error.actual === undefined ? "" : exports.contrast(error);
  return `${error.name ?? "Error"}: ${error.message.slice(0, 2000)}${values}`;
};

exports.contrast = ({ expected, actual }) => `\nexpected: ${exports.show(expected)}\nactual: ${exports.show(actual)}`;

exports.show = (value) =>
  (value instanceof Error ? String(value) : inspect(value, { depth: 6, breakLength: Infinity })).slice(0, 1000);
