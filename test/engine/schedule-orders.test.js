import assert from "node:assert/strict";
import fc from "fast-check";
import { expect, test } from "vitest";
import { FRESH_PROGRESS, freshLane, SeatStepName } from "../../src/artifacts/progress.js";
import { placeOf, ready } from "../../src/engine/schedule.js";
import { inLane, laneOf } from "../../src/engine/snapshot.js";
import { advance } from "../../src/engine/transitions.js";
import { markUnit } from "../../src/engine/units.js";
import { needsOf, unitGraphs } from "../support/unit-graphs.js";

const LANDING = ["merge", "screen-merge", "score-merge", "commit", "settle"];
/** Results other than `done` that a step may have. A unit has each once at most. */
const SETBACKS = { sanitize: "back", plan: "back", screen: "failed", merge: "conflict", "screen-merge": "failed" };

/** The real schedule and the real table of transitions. Each step does only what the schedule can see of it. */
class Simulation {
  busy = new Map();
  crossed = new Set();
  landed = [];
  order = [];
  setbacks = new Set();

  constructor(units, luck) {
    const manifest = {
      units: units.map((unit) => ({ ...unit, status: "pending" })),
      controller_policy: { workflow: 2, mode: "unattended" },
      loop_context: { selected_units: [] },
      initialization_snapshot: { pipeline: { polish: false, cases: true } },
    };
    const source_units = units.map(({ unit_id }) => ({ unit_id, coverage_state: "not-started", cases_version: 1 }));
    const progress = { ...structuredClone(FRESH_PROGRESS), surveyed: true };
    const state = { manifest, progress, coverage: { source_units, abstract_delta_tickets: [] } };
    this.view = { state, goal: { end_goal: {} }, config: manifest.initialization_snapshot };
    this.luck = luck;
  }

  /** `pick(n)` says which of the n steps that are under way ends next. */
  run({ jobs, pick, order }) {
    const schedule = () => ready(this.view.state, { busy: this.busy, order });
    for (;;) {
      for (let [action] = schedule().actions; action && this.busy.size < jobs; [action] = schedule().actions)
        this.start(action);
      if (this.busy.size === 0) return schedule().stop;
      this.finish([...this.busy.values()][pick(this.busy.size)]);
    }
  }

  start(action) {
    const { unit_id, step } = action;
    const { state } = this.view;
    const needs = needsOf(state.manifest.units.find((unit) => unit.unit_id === unit_id));
    const lacking = (done) => needs.filter((id) => !new Set(done).has(id));
    if (step === "begin") assert.deepEqual(lacking(this.crossed), [], `${unit_id} began before these specs crossed`);
    if (step === "branch") assert.deepEqual(lacking(this.landed), [], `${unit_id} branched before these landed`);
    if (LANDING.includes(step)) {
      const landers = state.progress.lanes.filter(
        (lane) => lane.landing || LANDING.includes(this.busy.get(lane.unit_id)?.step),
      );
      assert.ok(
        landers.every((lane) => lane.unit_id === unit_id),
        `${unit_id} lands beside another`,
      );
    }
    if (SeatStepName.options.includes(step)) laneOf(state, unit_id).session = { step };
    this.busy.set(unit_id, action);
    // It is one transaction, with nothing to wait for.
    if (step === "begin") this.finish(action);
  }

  finish(action) {
    const { unit_id, step } = action;
    const { progress } = this.view.state;
    if (!laneOf(this.view.state, unit_id)) progress.lanes.push({ ...freshLane(unit_id), sight: { cases: {} } });
    const tx = inLane(this.view, unit_id);
    tx.lane.session = null;
    advance(tx, this.resultOf(tx, step));
    if (placeOf(action)) progress.ordered = this.order.push(placeOf(action));
    this.busy.delete(unit_id);
  }

  resultOf(tx, step) {
    const { lane, covered } = tx;
    const { unit_id } = lane;
    const key = `${step} ${unit_id}`;
    if (SETBACKS[step] && !this.setbacks.has(key) && this.luck(key)) {
      this.setbacks.add(key);
      if (SETBACKS[step] === "back") lane.revises_spec = true;
      if (step === "merge") lane.landing = true;
      return SETBACKS[step];
    }
    switch (step) {
      case "begin":
        tx.state.progress.iterations += 1;
        Object.assign(lane, { revises_spec: !covered.spec_ref, replans: true });
        markUnit(tx, unit_id, "in-progress");
        break;
      case "hand-off":
        [lane.revises_spec, covered.spec_ref] = [false, "a spec"];
        this.crossed.add(unit_id);
        break;
      case "branch":
      case "merge": {
        const isBehind = this.landed.some((id) => !lane.sight.cases[id]);
        for (const id of this.landed) lane.sight.cases[id] = 1;
        lane.landing = step === "merge";
        return lane.landing && isBehind ? "merged" : "done";
      }
      case "commit":
        assert.deepEqual(Object.keys(lane.sight.cases), this.landed, `${unit_id} commits without all that has landed`);
        this.landed.push(unit_id);
        break;
      case "settle":
        lane.landing = false;
        markUnit(tx, unit_id, this.landed.includes(unit_id) ? "covered" : "gap");
    }
    return "done";
  }
}

const picks = fc.infiniteStream(fc.nat(1000), { noHistory: true }).map((all) => (count) => all.next().value % count);
const lucks = fc.func(fc.nat(9)).map((roll) => (key) => roll(key) < 2);
const jobCounts = fc.integer({ min: 1, max: 8 });

test("in any graph and any order of finishing, each unit lands once, alone, and after all that it needs", () => {
  const property = fc.property(unitGraphs(0, 10), lucks, jobCounts, picks, (units, luck, jobs, pick) => {
    const simulation = new Simulation(units, luck);
    expect(simulation.run({ jobs, pick }).id).toBe("coverage-complete");
    expect(simulation.landed.toSorted()).toEqual(units.map(({ unit_id }) => unit_id).sort());
  });
  fc.assert(property, { seed: 16, numRuns: 80, endOnFailure: true });
});

test("a run's order is followed at any other number of jobs, however the steps finish", () => {
  const property = fc.property(unitGraphs(2, 6), lucks, jobCounts, picks, (units, luck, jobs, pick) => {
    const [recorded, replay] = [new Simulation(units, luck), new Simulation(units, luck)];
    recorded.run({ jobs: 4, pick });
    expect(replay.run({ jobs, pick, order: recorded.order }).id).toBe("coverage-complete");
    expect(replay.order).toEqual(recorded.order);
  });
  fc.assert(property, { seed: 16, numRuns: 30, endOnFailure: true });
});
