import type { Config } from "../../artifacts/config.js";
import type { UnitCoverage } from "../../artifacts/ledgers.js";
import { specIdOf } from "../../artifacts/spec.js";
import type { Snapshot } from "../../engine/snapshot.js";
import { sha256 } from "../../support/hash.js";
import { isRendering, REFS, type Ref } from "../../task/layout.js";
import { type Feature, type Heading, type Profile, specMarkdown } from "./feature.js";
import { gsd } from "./gsd.js";
import { kiro } from "./kiro.js";
import { openspec } from "./openspec.js";
import { speckit } from "./speckit.js";

export type Format = Config["target_profile"] | "markdown";

const PROFILES: Record<Format, Profile> = {
  "openspec-delta": openspec,
  "speckit-feature-folder": speckit,
  "kiro-spec-folder": kiro,
  "gsd-planning-package": gsd,
  markdown: { project: () => ({}), feature: ({ slug }) => ({ [`${slug}.md`]: ({ spec }) => specMarkdown(spec) }) },
};

/**
 * The files to publish or remove, so that the renderings show the clean root as it is. With `only`, other units'
 * files that exist are taken to be up to date.
 */
export function staleRenderings(view: Snapshot, only?: string): Record<string, string | null> {
  const { inventory } = view.task.store;
  const files: Record<string, string | null> = {};
  for (const ref of inventory.keys()) {
    const isOfSpec = ref.endsWith("/behavior-spec.md");
    if (isRendering(ref) && !(isOfSpec && inventory.has(ref.replace(/md$/, "json")))) files[ref] = null;
    if (/^clean\/specs\/.*\/behavior-spec\.json$/.test(ref) && !inventory.has(ref.replace(/json$/, "md")))
      files[ref.replace(/json$/, "md")] = specMarkdown(view.read(ref as Ref<"behavior-spec">));
  }
  for (const [path, { unit_id, text }] of filesOf(view, view.read(REFS.context).target_profile)) {
    const ref = `clean/${path}`;
    const fresh = only && unit_id && unit_id !== only && inventory.has(ref) ? undefined : text();
    if (fresh !== undefined && sha256(fresh) !== inventory.get(ref)) files[ref] = fresh;
    else delete files[ref];
  }
  return files;
}

/** The files of a format, by path. There are none before the first handoff. */
export function filesOf(view: Snapshot, format: Format): Map<string, { unit_id?: string; text(): string }> {
  const profile = PROFILES[format];
  const rows = view.state.coverage.source_units.filter(({ spec_ref }) => spec_ref);
  const units = rows.map((row, at) => ({ row, heading: headingOf(row, at) }));
  const shared =
    rows.length > 0
      ? profile.project(
          view.read(REFS.context),
          units.map(({ heading }) => heading),
        )
      : {};
  return new Map([
    ...Object.entries(shared).map(([path, text]) => [path, { text: () => text }] as const),
    ...units.flatMap(({ row, heading }) =>
      Object.entries(profile.feature(heading)).map(
        ([path, render]) =>
          [path, { unit_id: row.unit_id, text: () => render(featureOf(view, row, heading)) }] as const,
      ),
    ),
  ]);
}

function headingOf({ unit_id, coverage_state, plan_ref }: UnitCoverage, at: number): Heading {
  const covered = coverage_state === "covered";
  return {
    slug: specIdOf(unit_id).replace(/^spec-/, ""),
    number: at + 1,
    covered,
    built: covered && plan_ref !== undefined,
  };
}

function featureOf(view: Snapshot, { spec_ref, plan_ref, report_ref }: UnitCoverage, heading: Heading): Feature {
  const report = report_ref ? view.find(report_ref as Ref<"implementation-report">) : undefined;
  return {
    ...heading,
    context: view.read(REFS.context),
    spec: view.read(spec_ref as Ref<"behavior-spec">),
    plan: plan_ref ? view.find(plan_ref as Ref<"implementation-plan">) : undefined,
    completed: report?.completed_work_items ?? [],
  };
}
