// A reporter for mocha, which loads it before any test file.
const { existsSync, realpathSync } = require("node:fs");
const { dirname, join } = require("node:path");
const { describe, identify, inTree, report, sites } = require("./events.cjs");

const places = new WeakMap();
const { prototype } = runningMocha().Suite;
const { addTest } = prototype;
prototype.addTest = function (test) {
  places.set(test, sites()[0]?.at);
  return addTest.call(this, test);
};

module.exports = function Reporter(runner) {
  const named = new Map();
  runner.suite.eachTest((test) => {
    const file = inTree(test.file);
    named.set(test, { id: identify(file, test.titlePath()), file, at: places.get(test) });
  });
  const tell = (test, outcome, message = "") => {
    const known = named.get(test) ?? named.get(test?.retriedTest?.());
    if (known) report({ ...known, outcome, message });
  };
  runner.on("pass", (test) => tell(test, "passed"));
  runner.on("pending", (test) => tell(test, "skipped"));
  runner.on("fail", (failed, error) => {
    if (failed.type !== "hook") return tell(failed, "failed", describe(error));
    const message = `A hook failed: ${describe(error)}`;
    if (/^"before all"/.test(failed.title)) failed.parent.eachTest((test) => tell(test, "failed", message));
    else tell(failed.ctx?.currentTest, "failed", message);
  });
};

function runningMocha() {
  let folder = dirname(realpathSync(process.argv[1]));
  while (folder !== "/" && !existsSync(join(folder, "package.json"))) folder = dirname(folder);
  const loaded = require(folder);
  return loaded.default ?? loaded;
}
