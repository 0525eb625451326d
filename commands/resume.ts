import Run from "./run.js";

/** The artifacts on disk are the state, so going on is the same work as starting. */
export default class Resume extends Run {
  static override summary = "Go on from where a run stopped.";
  static override examples = ["cleanroom resume", "cleanroom resume --task task-0a1b2c3d --max-cost 10"];
}
