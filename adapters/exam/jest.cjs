// A reporter for jest.
const { stripVTControlCharacters } = require("node:util");
const { identify, inTree, report } = require("./events.cjs");

module.exports = class Reporter {
  /** A sign of life. */
  onTestCaseResult() {
    report({});
  }

  onTestResult(_, { testFilePath, testResults, testExecError }) {
    const file = inTree(testFilePath);
    if (testExecError) report({ file, problem: withoutStack(testExecError.message).split("\n")[0] });
    for (const { ancestorTitles, title, status, location, failureMessages, failing } of testResults) {
      report({
        id: identify(file, [...ancestorTitles, title]),
        file,
        at: location ? `${file}:${location.line}` : undefined,
        outcome: failing ? "failed" : status === "passed" || status === "failed" ? status : "skipped",
        message: withoutStack(failureMessages[0] ?? ""),
      });
    }
  }
};

function withoutStack(message) {
  return stripVTControlCharacters(String(message))
    .split(/\n\s+at /)[0]
    .trim()
    .slice(0, 4000);
}
