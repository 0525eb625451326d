import type { Surface, SurfaceEntry } from "../../artifacts/surface.js";
import { labelOf } from "./describe.js";
import { parameterFaults } from "./parameters.js";

export interface Missing {
  entry: SurfaceEntry;
  text: string;
}

type Way = NonNullable<SurfaceEntry["only_by"]>;
interface Place {
  path: string;
  name: string;
  way: Way;
}

const WAYS: Way[] = ["require", "import"];
/** The kinds that can stand in for each. */
const SERVES: Record<SurfaceEntry["kind"], SurfaceEntry["kind"][]> = {
  command: ["command"],
  module: ["module", "function", "class", "value"],
  function: ["function", "class"],
  class: ["class"],
  method: ["method"],
  property: ["property", "value"],
  value: ["value", "property", "module", "function", "class"],
};

/** What the candidate lacks, at most once for each entry. What lies in a missing module or class is not listed again. */
export function missingFrom(original: Surface, candidate: Surface): Missing[] {
  const offer = new Index(renamed(candidate, original.name));
  const demand = new Index(original.entries);
  const absent = new Set<string>();
  // A missing submodule is told by its import path, and not again as a name in its parent.
  const lacksHome = (place: Place) => offer.at(demand.resolve(place)).length === 0;
  return original.entries.flatMap((entry) => {
    const places = placesOf(entry).filter((place) => !ownersOf(place).some((owner) => absent.has(keyOf(owner))));
    const lacking = places.filter((place) => offer.at(place).length === 0);
    for (const place of lacking) absent.add(keyOf(place));
    if (lacking.length > 0) {
      if (entry.kind === "module" && entry.same_as === `${entry.path}.${entry.name}:` && lacking.every(lacksHome))
        return [];
      const only_by = lacking.length === 1 ? lacking[0]?.way : undefined;
      return { entry, text: `${entry.kind} ${labelOf(entry)} is missing${only_by ? ` by ${only_by}` : ""}` };
    }
    const faults = new Set(places.flatMap((place) => faultsAt(place, entry, demand, offer)));
    return faults.size > 0 ? { entry, text: `${labelOf(entry)} ${[...faults].join(", and ")}` } : [];
  });
}

function faultsAt(place: Place, entry: SurfaceEntry, demand: Index, offer: Index): string[] {
  if (!entry.same_as) return faultsOf(entry, offer.at(place));
  // A second name for one thing has its faults told once. For another thing, it must hold up by itself.
  const home = demand.resolve(place);
  if (keyOf(offer.resolve(home)) === keyOf(offer.resolve(place))) return [];
  if (entry.kind === "class" && entry.name !== "default" && offer.at(home).length > 0) {
    return [`is not the same class as ${labelOf(home)}`];
  }
  const own = faultsOf(demand.at(home)[0] ?? entry, offer.at(place));
  if (own.length > 0 || (entry.kind === "module" && entry.name !== "default")) return own;
  const lacking = demand.membersOf(home).filter((member) => {
    const name = [place.name, member.name.slice(home.name ? home.name.length + 1 : 0)].filter(Boolean).join(".");
    return faultsOf(member, offer.at({ ...place, name })).length > 0;
  });
  return lacking.length > 0 ? [`lacks ${lacking.map(({ name }) => name).join(", ")}`] : [];
}

/** Those of the offer that comes nearest. */
function faultsOf({ kind, parameters, signature, bases = [] }: SurfaceEntry, offered: SurfaceEntry[]): string[] {
  const [fewest] = offered
    .filter((other) => SERVES[kind].includes(other.kind))
    .map((other) => [
      ...(parameters && other.parameters ? parameterFaults(parameters, other.parameters) : []),
      ...(signature && other.signature !== signature ? [`is ${other.signature}, not ${signature}`] : []),
      ...bases.filter((base) => !other.bases?.includes(base)).map((base) => `is no subclass of ${base}`),
    ])
    .sort((a, b) => a.length - b.length);
  return fewest ?? [`is no ${kind}`];
}

class Index {
  private readonly entries: SurfaceEntry[];
  private readonly byPlace = new Map<string, SurfaceEntry[]>();

  constructor(entries: SurfaceEntry[]) {
    this.entries = entries;
    for (const entry of entries) {
      for (const key of placesOf(entry).map(keyOf)) {
        this.byPlace.set(key, [...(this.byPlace.get(key) ?? []), entry]);
      }
    }
  }

  at(place: Place): SurfaceEntry[] {
    const direct = this.byPlace.get(keyOf(place));
    return this.byPlace.get(keyOf(this.resolve(place))) ?? direct ?? [];
  }

  /** Where the thing has its own entry, after each second name on the way to it. */
  resolve({ path, name, way }: Place): Place {
    let place = this.homeOf({ path, name: "", way });
    for (const part of name ? name.split(".") : []) {
      place = this.homeOf({ ...place, name: place.name ? `${place.name}.${part}` : part });
    }
    return place;
  }

  membersOf({ path, name, way }: Place): SurfaceEntry[] {
    const prefix = name && `${name}.`;
    return this.entries.filter(
      (entry) => entry.path === path && entry.name && entry.name.startsWith(prefix) && (entry.only_by ?? way) === way,
    );
  }

  private homeOf(place: Place, hopsLeft = 2): Place {
    const target = this.byPlace.get(keyOf(place))?.[0]?.same_as;
    if (!target || hopsLeft === 0) return place;
    const [path = "", name = ""] = target.split(/:(.*)/s);
    // What CommonJS exports by default is what `require` gives.
    const way = place.name === "default" && name === "" ? "require" : place.way;
    return this.homeOf({ path, name, way }, hopsLeft - 1);
  }
}

/** A command may be named as a module is. */
function placesOf({ path, name, kind, only_by }: SurfaceEntry): Place[] {
  return (only_by ? [only_by] : WAYS).map((way) => ({ path: kind === "command" ? `$ ${path}` : path, name, way }));
}

function keyOf({ path, name, way }: Place): string {
  return `${way} ${path}:${name}`;
}

function ownersOf(place: Place): Place[] {
  const parts = place.name ? place.name.split(".") : [];
  return parts.map((_, at) => ({ ...place, name: parts.slice(0, at).join(".") }));
}

/** All that the surface offers, as if it were installed under `name`. */
function renamed(surface: Surface, name: string): SurfaceEntry[] {
  const swap = (path: string) =>
    path.startsWith(surface.name) && /^($|[./:])/.test(path.slice(surface.name.length))
      ? name + path.slice(surface.name.length)
      : path;
  return [...surface.entries, ...(surface.incidental ?? [])].map((entry) => ({
    ...entry,
    path: entry.kind === "command" ? entry.path.replace(/(?<=^python -m ).*/, swap) : swap(entry.path),
    same_as: entry.same_as && swap(entry.same_as),
  }));
}
