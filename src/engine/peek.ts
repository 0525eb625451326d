import { UserError } from "../support/errors.js";
import { REFS } from "../task/layout.js";
import type { Task } from "../task/task.js";
import type { State } from "./snapshot.js";

/** For a look that takes no lock. Undefined when a part is missing. */
export function peekState({ store }: Task): State | undefined {
  const [manifest, coverage, progress] = [
    store.peek(REFS.manifest),
    store.peek(REFS.coverage),
    store.peek(REFS.progress),
  ];
  return manifest && coverage && progress && { manifest, coverage, progress };
}

/** A damaged artifact is the reason for some stops, and must not keep them from being recorded and shown. */
export function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof UserError && error.code === "ARTIFACT_DAMAGED") return undefined;
    throw error;
  }
}
