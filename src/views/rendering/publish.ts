import type { Config } from "../../artifacts/config.js";
import type { UnitCoverage } from "../../artifacts/ledgers.js";
import { specIdOf } from "../../artifacts/spec.js";
import type { Run } from "../../engine/snapshot.js";
import type { TaskEvent } from "../../task/events.js";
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

const SPEC = /^clean\/specs\/.*\/behavior-spec\.json$/;
const SHOWN = /^clean\/.*(behavior-spec|implementation-plan|implementation-report|clean-run-context)\.json$/;

/** What a step that changes `refs` must also publish or remove, so that the renderings show the clean root as it is. */
export function renderings(run: Run, refs: string[], events: TaskEvent[]): Record<string, string | null> {
  const settled = events.flatMap((event) => (event.type === "iteration.ended" ? event.unit_id : []));
  if (settled.length === 0 && !refs.some((ref) => SHOWN.test(ref))) return {};
  const { inventory } = run.task.store;
  const touched = new Set([...settled, run.state.progress.iteration?.unit_id]);
  const files: Record<string, string | null> = {};
  for (const ref of inventory.keys()) if (isRendering(ref) && !ref.endsWith("/behavior-spec.md")) files[ref] = null;

  for (const [path, { unit_id, text }] of filesOf(run, run.read(REFS.context).target_profile)) {
    const ref = `clean/${path}`;
    const stale = !unit_id || touched.has(unit_id) || !inventory.has(ref) || refs.includes(REFS.context);
    if (stale) files[ref] = text();
    else delete files[ref];
  }
  for (const ref of refs.filter((one) => SPEC.test(one))) {
    const spec = run.find(ref as Ref<"behavior-spec">);
    files[ref.replace(/json$/, "md")] = spec ? specMarkdown(spec) : null;
  }
  return files;
}

/** The files of a format, by path. There are none before the first handoff. */
export function filesOf(run: Run, format: Format): Map<string, { unit_id?: string; text(): string }> {
  const profile = PROFILES[format];
  const rows = run.state.coverage.source_units.filter(({ spec_ref }) => spec_ref);
  const units = rows.map((row, at) => ({ row, heading: headingOf(row, at) }));
  const shared =
    rows.length > 0
      ? profile.project(
          run.read(REFS.context),
          units.map(({ heading }) => heading),
        )
      : {};
  return new Map([
    ...Object.entries(shared).map(([path, text]) => [path, { text: () => text }] as const),
    ...units.flatMap(({ row, heading }) =>
      Object.entries(profile.feature(heading)).map(
        ([path, render]) => [path, { unit_id: row.unit_id, text: () => render(featureOf(run, row, heading)) }] as const,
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

function featureOf(run: Run, { spec_ref, plan_ref, report_ref }: UnitCoverage, heading: Heading): Feature {
  const report = report_ref ? run.find(report_ref as Ref<"implementation-report">) : undefined;
  return {
    ...heading,
    context: run.read(REFS.context),
    spec: run.read(spec_ref as Ref<"behavior-spec">),
    plan: plan_ref ? run.find(plan_ref as Ref<"implementation-plan">) : undefined,
    completed: report?.completed_work_items ?? [],
  };
}
