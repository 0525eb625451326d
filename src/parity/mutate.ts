import type { Call, CaseInput } from "../artifacts/cases.js";
import type { HttpRequest } from "../artifacts/service.js";
import { type Boldness, boldEdit } from "./mutate-bold.js";
import { callsByName, canLend, editKind } from "./mutate-kinds.js";
import { editNumber } from "./mutate-number.js";
import { changed, type Entries, identityOf, type Site, sitesOf } from "./mutate-sites.js";
import { editText } from "./mutate-text.js";
import { Random } from "./random.js";
import { changesState } from "./service/client/guard.js";
import { editRequests } from "./service/variants.js";

/** A parent that gives nothing new this many times in a row has no more to give. */
const MOST_TRIES = 60;

export const BOLD_PER_NEAR = 2;

/** The sites of parents and donors, by kind and place. */
type Pool = Map<string, Site[]>;

/** What edits draw on. */
interface Stock {
  pool: Pool;
  calls: Map<string, Call[]>;
  requests: HttpRequest[];
  bold?: Boldness;
}

interface Breeding {
  seed: string;
  count: number;
  donors?: CaseInput[];
  avoid?: CaseInput[];
  mostScripts?: number;
  /** The runs of a program count among the scripts. */
  runsAreScripts?: boolean;
  /** With it, most edits leave what the cases themselves suggest. */
  bold?: Boldness;
}

/** Near variants, and with `bold`, twice as many bold ones within the same count. */
export function mixedMutants(parents: CaseInput[], options: Breeding): { input: CaseInput; parent: number }[] {
  const { seed, count, avoid = [], mostScripts = count, bold } = options;
  if (!bold) return mutants(parents, options);
  const nearPart = (whole: number) => Math.ceil(whole / (1 + BOLD_PER_NEAR));
  const near = mutants(parents, {
    ...options,
    runsAreScripts: true,
    count: nearPart(count),
    mostScripts: nearPart(mostScripts),
    bold: undefined,
  });
  const rest = {
    seed: `${seed}:bold`,
    runsAreScripts: true,
    count: count - near.length,
    mostScripts: mostScripts - nearPart(mostScripts),
    avoid: [...avoid, ...near.map(({ input }) => input)],
  };
  return [...near, ...mutants(parents, { ...options, ...rest })];
}

/** New inputs, each one to three small edits away from the parent whose position it names. Deterministic. */
export function mutants(parents: CaseInput[], options: Breeding): { input: CaseInput; parent: number }[] {
  const { seed, count, donors = [], avoid = [], bold } = options;
  const random = new Random(seed);
  const examples = [...parents, ...donors];
  const requests = examples.flatMap((input) => ("requests" in input ? input.requests : []));
  const stock = { pool: poolOf(examples), calls: callsByName(examples), requests, bold };
  const isScript = (input: CaseInput) =>
    "script" in input || ("requests" in input && changesState(input)) || (options.runsAreScripts && "argv" in input);
  const known = new Set([...parents, ...avoid].map(identityOf));
  const found: { input: CaseInput; parent: number }[] = [];
  // Shuffled, so that a count below the number of parents does not favour the first ones.
  const queue = parents
    .map((input, parent) => ({ input, parent, rank: random.below(2 ** 30) }))
    .sort((a, b) => a.rank - b.rank);
  let scriptsLeft = options.mostScripts ?? count;
  for (const turn of queue) {
    if (found.length >= count) break;
    if (isScript(turn.input) && scriptsLeft === 0) continue;
    const input = newMutant(turn.input, known, stock, random);
    if (!input) continue;
    if (isScript(input)) scriptsLeft--;
    known.add(identityOf(input));
    found.push({ input, parent: turn.parent });
    queue.push(turn);
  }
  return found;
}

function poolOf(inputs: CaseInput[]): Pool {
  const pool: Pool = new Map();
  for (const site of inputs.flatMap(sitesOf)) {
    const peers = pool.get(poolKey(site)) ?? [];
    peers.push(site);
    pool.set(poolKey(site), peers);
  }
  return pool;
}

function poolKey({ kind, place }: Site): string {
  return `${kind} ${place}`;
}

function newMutant(
  parent: CaseInput,
  known: Set<string>,
  { pool, calls, requests, bold }: Stock,
  random: Random,
): CaseInput | undefined {
  const seen = <S extends Site>(site: S) => (pool.get(poolKey(site)) ?? []).map(({ value }) => value as S["value"]);
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    let input = parent;
    for (let edits = random.pick([1, 1, 2, 3]); edits > 0; edits--) {
      if ("requests" in input) {
        input = editRequests(input, requests, random);
        continue;
      }
      if (bold && random.below(3) > 0) {
        const isOfKind = bold.isSameLanguage && random.below(15) === 0;
        const edited = isOfKind && "calls" in input ? editKind(input, calls, random) : undefined;
        input = edited ?? boldEdit(input, seen, bold, random) ?? input;
        continue;
      }
      const sites = sitesOf(input);
      const rich = sites.filter(({ kind }) => kind === "text" || kind === "number");
      const site = random.pick(rich.length > 0 && random.below(2) ? rich : sites);
      if (!site) return undefined;
      input = changed(input, site, () => edit(site, pool.get(poolKey(site)) ?? [], random)) ?? input;
    }
    if (!known.has(identityOf(input))) return input;
  }
  return undefined;
}

function edit(site: Site, peers: Site[], random: Random): unknown {
  const seen = <S extends Site>(_like: S) => peers.map((peer) => peer.value as S["value"]);
  switch (site.kind) {
    case "text":
      return editText(site.value, seen(site), random);
    case "choice":
      return random.pick(seen(site)) ?? site.value;
    case "number":
      return editNumber(site.value, seen(site), random);
    case "setting": {
      const least = seen(site).reduce((a, b) => Math.min(a, b), site.value);
      const nudged = Math.max(least, site.value + random.pick([-2, -1, 1, 2]));
      return Number.isSafeInteger(nudged) ? nudged : site.value;
    }
    case "boolean":
      return !site.value;
    case "list":
      return editElements(site.value, random.pick(seen(site)) ?? [], random);
    case "data":
    case "options":
      return editEntries(site.value, random.pick(seen(site)) ?? {}, site.kind === "data", random);
    case "argv":
      return editFlags(site, random.pick(peers as (typeof site)[]) ?? site, random);
  }
}

function editElements(items: unknown[], donor: unknown[], random: Random): unknown[] {
  const at = random.below(items.length);
  return random.pick([
    () => items.toSpliced(at, 1),
    () => items.toSpliced(at, 0, ...items.slice(at, at + 1)),
    () => {
      const lent = random.pick(donor.filter(canLend));
      return lent === undefined ? items : items.toSpliced(random.below(items.length + 1), 0, lent);
    },
  ])();
}

function editEntries(own: Entries, donor: Entries, editKeys: boolean, random: Random): Entries {
  const entries = Object.entries(own);
  const at = random.below(entries.length);
  const entry = entries[at];
  if (entry && editKeys && random.below(2)) {
    const key = editText(entry[0], Object.keys(donor), random);
    if (Object.hasOwn(own, key)) return own;
    return Object.fromEntries(entries.toSpliced(at, random.below(2), [key, entry[1]]));
  }
  if (entry && random.below(3) === 0) return Object.fromEntries(entries.toSpliced(at, 1));
  const lent = random.pick(Object.entries(donor).filter(([key, value]) => !Object.hasOwn(own, key) && canLend(value)));
  return lent ? Object.fromEntries([...entries, lent]) : own;
}

function editFlags(own: Site & { kind: "argv" }, donor: Site & { kind: "argv" }, random: Random): string[] {
  const dropped = random.pick(own.flags);
  if (dropped && random.below(3) === 0) return own.value.toSpliced(dropped.at, dropped.words.length);
  const nameOf = (word = "") => word.split("=")[0];
  const lent = random.pick(donor.flags.filter(({ words }) => !own.value.map(nameOf).includes(nameOf(words[0]))));
  return own.value.toSpliced(own.start, 0, ...(lent?.words ?? []));
}
