// Loaded before a tape run. An error that a test throws fails that test, where tape would end the process.
const { contrast, describe, identify, report, sites } = require("./events.cjs");

const load = require.extensions[".js"];
require.extensions[".js"] = (loading, path) => {
  load(loading, path);
  if (/\/tape\/lib\/test\.js$/.test(path)) loading.exports = watched(loading.exports);
};

function watched(Test) {
  const states = new WeakMap();
  const running = [];
  const { emit, run } = Test.prototype;

  function enter(test, parent) {
    const places = sites();
    const file = parent ? parent.file : places.at(-1)?.file;
    const titles = [...(parent?.titles ?? []), test.name];
    states.set(test, { id: identify(file, titles), file, at: places[0]?.at, titles, asserted: false, holds: false });
    if (parent) parent.holds = true;
    return test;
  }

  function tell({ id, file, at }, outcome, message = "") {
    report({ id, file, at, outcome, message });
  }

  function abandon(test, error) {
    tell(states.get(test), "failed", describe(error));
    test._plan = undefined;
    if (test.calledEnd) test._end();
    else test.end();
  }

  Test.prototype.emit = function (type, detail, ...rest) {
    const state = states.get(this);
    if (state && type === "test") enter(detail, state);
    if (state && type === "prerun") running.push(this);
    if (state && type === "result" && typeof detail === "object") {
      state.asserted = true;
      const values = "expected" in detail ? contrast(detail) : "";
      if (!detail.ok && !detail.skip) tell(state, "failed", `${detail.name}${values}`);
    }
    if (state && type === "end") {
      running.splice(0, Infinity, ...running.filter((test) => test !== this));
      if (this._skip || this._todo || !this._cb) tell(state, "skipped");
      // One that only holds others is no test.
      else if (state.asserted || !state.holds) tell(state, "passed");
    }
    return emit.call(this, type, detail, ...rest);
  };

  Test.prototype.run = function () {
    try {
      run.call(this);
    } catch (error) {
      abandon(this, error);
    }
  };

  process.on("uncaughtException", (error) => {
    if (running.length > 0) return abandon(running.at(-1), error);
    if (process.listenerCount("uncaughtException") > 1) return;
    process.stderr.write(`${describe(error)}\n`);
    process.exit(1);
  });

  // tape never runs what this makes.
  const { skip } = Test;
  Test.skip = (...args) => {
    const test = enter(skip(...args));
    tell(states.get(test), "skipped");
    return test;
  };

  const create = (_, args) => enter(new Test(...args));
  return new Proxy(Test, { construct: create, apply: (target, _, args) => create(target, args) });
}
