// A reporter for node:test. A test that holds others answers only for its own body.
const { describe, identify, inTree, report } = require("./events.cjs");

// A program that a test starts is no part of the exam.
process.env.NODE_OPTIONS = process.env.NODE_OPTIONS?.replace(/--test-reporter=\S+/, "") ?? "";

module.exports = async function* reporter(events) {
  const titles = [];
  for await (const { type, data } of events) {
    if (type === "test:start") titles.splice(data.nesting, Infinity, data.name);
    if (type !== "test:pass" && type !== "test:fail") continue;
    const defined = inTree(data.file);
    const file = process.execArgv.includes("--test") ? defined : inTree(process.argv[1]);
    const { error, type: kind } = data.details;
    const fault = error && error.failureType !== "subtestsFailed" ? describe(error.cause ?? error) : undefined;
    // Under --test, a file that holds no test, or ends early, is reported as if it were one.
    const isFile = data.nesting === 0 && defined && (data.name === data.file || data.name.endsWith(defined));
    if (kind === "suite" || isFile) continue;
    const isLeftOut = [data.skip, data.todo, data.expectFailure].some((mark) => mark !== undefined && mark !== false);
    report({
      id: identify(file, [...titles.slice(0, data.nesting), data.name]),
      file,
      at: defined && `${defined}:${data.line}`,
      outcome: isLeftOut ? "skipped" : fault ? "failed" : "passed",
      message: fault ?? "",
    });
  }
  yield "";
};
