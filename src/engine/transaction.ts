import { dataMount, referenceMount } from "../artifacts/clean-context.js";
import { type Artifact, type Kind, schemaOf } from "../artifacts/registry.js";
import { namesOn } from "../artifacts/surface.js";
import { Backoff, SYSTEM_CLOCK } from "../models/backoff.js";
import type { Trained } from "../original/hollow.js";
import { Original } from "../original/original.js";
import { type Drivers, driverNameOf } from "../parity/drivers.js";
import { sha256 } from "../support/hash.js";
import type { TaskEvent } from "../task/events.js";
import { driverRef, kindOf, REFS, type Ref } from "../task/layout.js";
import { serialize } from "../task/store.js";
import { rootsOf, type Task } from "../task/task.js";
import { Confinement } from "../wall/confinement.js";
import { FileHashes } from "../wall/file-hashes.js";
import { Machine } from "../wall/machine.js";
import type { Mount } from "../wall/mounts.js";
import { Wall } from "../wall/task-wall.js";
import {
  isThorough,
  type RunOptions,
  type Services,
  type Snapshot,
  type State,
  type Transaction,
  takesAnyOriginal,
} from "./snapshot.js";
import { membersOf, originsOf } from "./tables.js";

const PARTS = ["manifest", "coverage", "progress"] as const;

/** An open task. Steps read its snapshot for as long as they like, and change it only in `transact`, which never pauses. */
export class Engine {
  private current: Snapshot;
  private readonly parsed = new Map<string, unknown>();
  /** Each part of the state as it was last published. To compare a text costs far less than to hash it. */
  private readonly texts = new Map<keyof State, string>();

  constructor(task: Task, options: RunOptions = {}) {
    const { store } = task;
    const read = <K extends Kind>(ref: Ref<K>) => {
      if (!this.parsed.has(ref)) this.parsed.set(ref, frozen(store.read(ref)));
      return this.parsed.get(ref) as Artifact<K>;
    };
    const find = <K extends Kind>(ref: Ref<K>) => (store.has(ref) ? read(ref) : undefined);
    const services = servicesOf(task, options, () => this.current);
    const state = { manifest: read(REFS.manifest), coverage: read(REFS.coverage), progress: read(REFS.progress) };
    this.current = { ...services, state, read, find };
  }

  get snapshot(): Snapshot {
    return this.current;
  }

  /** `change` is synchronous, so no lane can publish half of another's step. */
  transact<T>(change: (tx: Transaction) => T): T {
    const { tx, changed, events } = this.begin();
    const result = change(tx);
    const { store } = tx.task;
    const files = Object.fromEntries([...changed].map(([ref, { text }]) => [ref, text]));
    const texts = PARTS.map((part) => [part, serialize(tx.state[part])] as const);
    for (const [part, text] of texts) {
      if (text !== this.texts.get(part) && sha256(text) !== store.inventory.get(REFS[part])) files[REFS[part]] = text;
    }
    if (Object.keys(files).length > 0) store.publish(files, events);
    else if (events.length > 0) store.record(...events);

    for (const [part, text] of texts) this.texts.set(part, text);
    for (const [ref, { value }] of changed) value === undefined ? this.parsed.delete(ref) : this.parsed.set(ref, value);
    for (const part of PARTS) this.parsed.set(REFS[part], tx.state[part]);
    this.current = { ...this.current, state: frozen(tx.state) };
    return result;
  }

  /** A transaction that is never published, to see what would follow from a change. */
  rehearsal(): Transaction {
    return this.begin().tx;
  }

  private begin() {
    const before = this.current;
    const changed = new Map<string, { text: string | null; value?: unknown }>();
    const events: TaskEvent[] = [];
    const find = <K extends Kind>(ref: Ref<K>) =>
      changed.has(ref) ? (changed.get(ref)?.value as Artifact<K> | undefined) : before.find(ref);
    const keep = (ref: string, value: unknown) => {
      const text = serialize(value);
      changed.set(ref, { text, value: frozen(JSON.parse(text)) });
      return sha256(text);
    };
    const remove = (ref: Ref) => void (find(ref) !== undefined && changed.set(ref, { text: null }));
    const tx: Transaction = {
      ...before,
      state: structuredClone(before.state),
      find,
      read: (ref) => find(ref) ?? before.read(ref),
      put: (ref, value) => keep(ref, schemaOf(kindOf(ref)).parse(value)),
      remove,
      setAside(ref, folder) {
        if (find(ref) !== undefined) keep(`quarantine/${folder}/${ref}`, find(ref));
        remove(ref);
      },
      emit: (event) => void events.push(event),
    };
    return { tx, changed, events };
  }
}

/** For a look that takes no lock and changes nothing. */
export function snapshotOf(task: Task, options?: RunOptions): Snapshot {
  return new Engine(task, options).snapshot;
}

function servicesOf(task: Task, options: RunOptions, latest: () => Snapshot): Services {
  const [goal, config] = [task.store.read(REFS.goal), task.store.read(REFS.config)];
  const terms = { task, goal, config, roots: rootsOf(task, config) };
  const materials = { index: () => latest().read(REFS.index), references: () => referenceMounts(latest()) };
  const isUnsafe = () =>
    options.unsafeNoSandbox ?? latest().state.manifest.controller_policy.unsafe_no_sandbox === true;
  const { machine = new Machine(), signal } = options;
  const commands = new Confinement({ ...terms, ...materials, machine, isUnsafe, signal });
  const declarations = () =>
    goal.compatibility_policy.same_abi ? latest().find(REFS.context)?.declarations : undefined;
  const clock = options.clock ?? SYSTEM_CLOCK;
  const backoffs = new Map<string, Backoff>();
  return {
    ...terms,
    options,
    clock,
    commands,
    wall: new Wall({ goal, ...materials, declarations, loadedNames: () => namesOn(latest().find(REFS.surface)) }),
    original: new Original({
      ...terms,
      commands,
      signal,
      isThorough: () => isThorough(latest().state),
      hasDeclarations: () => declarations() !== undefined,
      takesAny: () => takesAnyOriginal(latest().state),
      drivers: () => driversOf(latest()),
      trained: () => (goal.parity_policy.judge ? trainedOf(latest()) : undefined),
    }),
    blobHashes: new Map(),
    codeHashes: new FileHashes(),
    backoffFor(model) {
      const backoff = backoffs.get(model) ?? new Backoff(clock);
      backoffs.set(model, backoff);
      return backoff;
    },
  };
}

function trainedOf(view: Snapshot): Trained | undefined {
  const refs = originsOf(view).flatMap(({ origin, refs }) => (origin === "trained" ? refs : []));
  const tables = refs.length > 0 ? membersOf(view, { refs }) : [];
  return tables.length > 0 ? { index: view.read(REFS.index), tables } : undefined;
}

function driversOf({ state, find }: Snapshot): Drivers {
  return new Map(
    state.manifest.units.flatMap(({ unit_id }) => {
      const driver = find(driverRef(unit_id));
      return driver ? [[driverNameOf(unit_id), driver.source]] : [];
    }),
  );
}

export function referenceMounts({ roots, find }: Snapshot): Mount[] {
  const approved = find(REFS.references)?.roots ?? [];
  return roots.references.map((root, at) => ({
    name: referenceMount(at),
    root,
    files: new Map(Object.entries(approved[at]?.files ?? {})),
  }));
}

export function dataMounts({ config, find }: Snapshot): Mount[] {
  const approved = find(REFS.references)?.data ?? [];
  return (config.training_data ?? []).map((root, at) => ({
    name: dataMount(at),
    root,
    files: new Map(Object.entries(approved[at]?.files ?? {})),
  }));
}

function frozen<T>(value: T): T {
  if (typeof value !== "object" || value === null || Object.isFrozen(value)) return value;
  for (const member of Object.values(value)) frozen(member);
  return Object.freeze(value);
}
