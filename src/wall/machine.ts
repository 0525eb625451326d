import { digestOf } from "../support/hash.js";
import type { CopyFinder } from "./copies.js";
import { type Backend, openSandbox } from "./sandbox/open.js";
import type { RunnerProof } from "./sandbox/runner.js";
import type { Sandbox } from "./sandbox/sandbox.js";

/** What was found out about this machine. Each run has its own, unless its caller knows that nothing there changes. */
export class Machine {
  private readonly sandboxes = new Map<Backend, Sandbox>();
  private readonly copies = new Map<string, string[]>();
  private readonly runners = new Map<string, RunnerProof>();

  async sandbox(backend: Backend): Promise<Sandbox> {
    const opened = this.sandboxes.get(backend) ?? (await openSandbox({ backend }));
    this.sandboxes.set(backend, opened);
    return opened;
  }

  copiesIn(systemFolder: string, finder: CopyFinder): string[] {
    const key = `${finder.digest} ${systemFolder}`;
    const found = this.copies.get(key) ?? finder.findIn(systemFolder);
    this.copies.set(key, found);
    return found;
  }

  /** `setup` is all that the proof depends on. A runner that did not start is tried again. */
  async runner(setup: unknown, prove: () => Promise<RunnerProof>): Promise<RunnerProof> {
    const key = digestOf(setup);
    const proof = this.runners.get(key) ?? (await prove());
    if (proof.runnerStarts) this.runners.set(key, proof);
    return proof;
  }
}
