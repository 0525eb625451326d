import type { Case } from "../artifacts/cases.js";
import { Multimap } from "../source/graph.js";
import { sha256 } from "../support/hash.js";
import { keyOf } from "./drafts.js";

/** A fifth is held out, and three tenths of the rest are sealed. */
const SHARES = [
  ["visible", 0.56],
  ["sealed", 0.24],
  ["holdout", 0.2],
] as const;

type Undealt = Omit<Case, "tier">;

/**
 * Gives each case its tier, at random by `seed`, and evenly within the rarest obligation that it covers.
 * One that `isKnown` to the clean side already would measure nothing, so it is visible.
 */
export function deal(cases: Undealt[], seed: string, isKnown: (entry: Undealt) => boolean): Case[] {
  const byRef = new Multimap<string, Undealt>();
  for (const entry of cases) for (const ref of entry.covers) byRef.add(ref, entry);
  const groups = new Multimap<string, Undealt>();
  const rarest = ({ covers }: Undealt) => covers.toSorted((a, b) => byRef.get(a).length - byRef.get(b).length)[0] ?? "";
  const lots = new Map(cases.map((entry) => [entry, sha256(seed + keyOf(entry.input))]));
  const lotOf = (entry: Undealt) => (isKnown(entry) ? "" : (lots.get(entry) ?? ""));
  for (const entry of cases) groups.add(rarest(entry), entry);

  const tiers = new Map<Undealt, Case["tier"]>();
  for (const ref of new Set(cases.map(rarest))) {
    for (const [entry, tier] of byLots(groups.get(ref), lotOf)) tiers.set(entry, tier);
  }
  return cases.map((entry) => ({ ...entry, tier: tiers.get(entry) ?? "visible" }));
}

/** The same shares, for things that each stand for several cases. */
export function tiersOf(keys: string[], seed: string): Map<string, Case["tier"]> {
  return byLots(keys, (key) => sha256(seed + key));
}

/** One without a lot is visible. */
function byLots<T>(entries: readonly T[], lotOf: (entry: T) => string): Map<T, Case["tier"]> {
  const tiers = new Map<T, Case["tier"]>();
  const dealt = { visible: 0, sealed: 0, holdout: 0 };
  const group = entries.map((entry) => ({ entry, lot: lotOf(entry) }));
  for (const [at, { entry, lot }] of group.sort((a, b) => (a.lot < b.lot ? -1 : 1)).entries()) {
    const owed = SHARES.map(([tier, share]) => ({ tier, debt: share * (at + 1) - dealt[tier] }));
    const tier = lot ? owed.reduce((most, next) => (next.debt > most.debt ? next : most)).tier : "visible";
    dealt[tier] += 1;
    tiers.set(entry, tier);
  }
  return tiers;
}
