// Copies of a finished task whose code has been edited. The task itself stays as it is.
import { cpSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { markerOf, shippedSubject } from "../dist/src/checks/candidate.js";
import { sha256 } from "../dist/src/support/hash.js";
import { removeTree } from "../dist/src/support/remove-tree.js";
import { limited } from "../dist/src/support/serial.js";
import { REFS } from "../dist/src/task/layout.js";
import { currentTree } from "../dist/src/workspace/tree.js";
import { withEdits } from "./planted-mutants.js";

export class Copies {
  #shipped = new Map();

  constructor(view) {
    this.view = view;
    mkdirSync(join(view.task.dir, "scratch"), { recursive: true });
    this.folder = mkdtempSync(join(view.task.dir, "scratch", "planted-"));
  }

  /** The task as it would be if its builders had written these mutants. */
  fresh(mutants) {
    const { view } = this;
    const dir = mkdtempSync(join(this.folder, "copy-"));
    const implementation = join(dir, "code");
    cpSync(view.task.roots.implementation, implementation, {
      recursive: true,
      filter: (path) => basename(path) !== ".git",
    });
    const tree = currentTree(view);
    for (const path of new Set(mutants.map(({ path }) => path))) {
      const own = mutants.filter((mutant) => mutant.path === path);
      const text = withEdits(readFileSync(join(implementation, path), "utf8"), own);
      writeFileSync(join(implementation, path), text);
      tree.files[path] = sha256(text);
    }
    const find = (ref) => (ref === REFS.codeTree ? tree : view.find(ref));
    const task = { ...view.task, dir, roots: { ...view.task.roots, implementation } };
    return { ...view, task, find, read: (ref) => find(ref) ?? view.read(ref) };
  }

  /** Lends `work` that code as the run would ship it. It is built once, and lent to one at a time. */
  withShipped(mutants, work) {
    const key = JSON.stringify(mutants);
    if (!this.#shipped.has(key)) this.#shipped.set(key, [shippedSubject(this.fresh(mutants)), limited(1)]);
    const [candidate, inTurn] = this.#shipped.get(key);
    return inTurn(async () => work(await candidate));
  }

  async mark(mutants, cases) {
    return cases.length === 0 ? [] : this.withShipped(mutants, (candidate) => markerOf(this.view, candidate)(cases));
  }

  remove() {
    removeTree(this.folder);
  }
}
