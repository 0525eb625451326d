import type { UnitCoverage } from "../../artifacts/ledgers.js";
import type { Dependency, PlanDraft } from "../../artifacts/plan.js";
import { type Problem, problemIf } from "../../artifacts/problems.js";
import { sightOf } from "../../engine/sight.js";
import type { Snapshot } from "../../engine/snapshot.js";
import { planOf } from "../../engine/units.js";
import { REFS } from "../../task/layout.js";
import { Denylist } from "../../wall/denied.js";
import { isLicenseAllowed, isSameLicense, recognizeLicense } from "../../wall/dependencies/licenses.js";
import type { PackageManifest, Requirement } from "../../wall/dependencies/manifests/manifest.js";
import { type Ecosystem, ecosystemOf, isListed, isRegistryPackage } from "../../wall/dependencies/names.js";
import { plannedPaths } from "../../workspace/ownership.js";
import { type Destination, destinationOf } from "./destination.js";

/** At the architect's submit. */
export async function planPolicyProblems(view: Snapshot, plan: PlanDraft): Promise<Problem[]> {
  const destination = await destinationOf(view);
  const denylist = denylistOf(view, ownNames(destination, plannedPaths(plan)));
  const ecosystem = ecosystemOf(view.goal.target_stack);
  const had = [...destination.before.values()].flatMap(({ requirements }) => requirements.map(({ name }) => name));
  const { dependencies, verification_strategy: commands, ...prose } = plan;
  const texts = JSON.stringify([prose, dependencies.map(({ reason }) => reason)]).replace(/\\./g, " ");
  return [
    ...dependencies.flatMap((dependency, at) => {
      const path = `$.dependencies[${at}]`;
      if (!isListed(ecosystem, had, dependency.name)) return dependencyProblems(view, ecosystem, dependency, path);
      return denial(denylist.deniesPackage(ecosystem, dependency.name) && dependency.name, path).concat(
        formProblems(view, ecosystem, dependency, path),
      );
    }),
    ...commands.flatMap(({ command }, at) =>
      denial(denylist.commandIn(command.join(" ")), `$.verification_strategy[${at}].command`),
    ),
    ...denial(denylist.locationIn(texts), "$"),
  ];
}

/** At a builder's submit. Only what builders added since the last commit is judged. */
export async function manifestProblems(view: Snapshot): Promise<Problem[]> {
  const destination = await destinationOf(view);
  const denylist = denylistOf(view, ownNames(destination));
  const license = view.goal.license_policy.destination_license;
  return [...destination.changed].flatMap(([file, manifest]) => {
    const path = `code/${file}`;
    if ("unreadable" in manifest) return { path, message: `Its dependencies cannot be read. ${manifest.unreadable}` };
    const before = destination.before.get(file);
    const stated = manifest.license !== before?.license && manifest.license;
    const relicensed = stated && ![stated, recognizeLicense(stated) ?? ""].some((one) => isSameLicense(one, license));
    return [
      ...problemIf(relicensed, path, `Its licence must be the goal's, ${license}.`),
      ...added(destination, manifest).flatMap((one) =>
        requirementProblems(view, destination, manifest.ecosystem, one, path),
      ),
      ...(manifest.scripts ?? [])
        .filter((script) => !before?.scripts?.includes(script))
        .flatMap((script) => denial(denylist.commandIn(script), path)),
    ];
  });
}

export function denylistOf(view: Snapshot, own: string[] = []): Denylist {
  const { blocklist, dependency_policy } = view.goal;
  return new Denylist(
    [...blocklist, ...dependency_policy.blocked_dependencies, ...view.read(REFS.index).package_names],
    own,
  );
}

/** The first objection only, in an order that consults the denylist last: a role learns as little of it as can be. */
function dependencyProblems(
  view: Snapshot,
  ecosystem: Ecosystem | undefined,
  dependency: Dependency,
  path: string,
): Problem[] {
  const { dependency_policy: policy, license_policy } = view.goal;
  const { name, license } = dependency;
  const allowed = policy.allow_new_dependencies || isListed(ecosystem, policy.allowed_dependencies, name);
  return [
    ...problemIf(!allowed, path, "The goal allows no new dependencies."),
    ...formProblems(view, ecosystem, dependency, path),
    ...problemIf(
      !isLicenseAllowed(license, license_policy),
      path,
      `The goal's licence lists do not allow "${license}".`,
    ),
    ...denial(denylistOf(view).deniesPackage(ecosystem, name) && name, path),
  ].slice(0, 1);
}

function formProblems(
  { goal }: Snapshot,
  ecosystem: Ecosystem | undefined,
  dependency: Dependency,
  path: string,
): Problem[] {
  const unpinned = goal.execution_policy?.dependency_install_policy === "locked" && !dependency.version;
  const foreign = ecosystem && !isRegistryPackage(ecosystem, dependency);
  return [
    ...problemIf(foreign, path, `Give the name and version that it has in the ${ecosystem} registry.`),
    ...problemIf(unpinned, path, "The goal needs an exact version."),
  ];
}

function added({ before }: Destination, { ecosystem, requirements }: PackageManifest): Requirement[] {
  const had = [...before.values()].filter((old) => old.ecosystem === ecosystem).flatMap((old) => old.requirements);
  const isSame = (old: Requirement, now: Requirement) =>
    isListed(ecosystem, [old.name], now.name) && old.location === now.location && (now.incidental || !old.incidental);
  return requirements.filter((now) => !had.some((old) => isSame(old, now)));
}

function requirementProblems(
  view: Snapshot,
  destination: Destination,
  ecosystem: Ecosystem,
  { name, location, incidental }: Requirement,
  path: string,
): Problem[] {
  if (location) return [{ path, message: `${location} is no registry package, and no part of code/.` }];
  if (incidental || isListed(ecosystem, packageNames(destination), name)) {
    return denial(denylistOf(view).deniesPackage(ecosystem, name) && name, path);
  }
  const inSight = ({ unit_id }: UnitCoverage) =>
    unit_id === view.lane?.unit_id || Object.hasOwn(sightOf(view).cases, unit_id);
  const planned = view.state.coverage.source_units
    .filter(inSight)
    .flatMap((row) => (row.plan_ref ? planOf(view, row).dependencies : []))
    .find((dependency) => isListed(ecosystem, [dependency.name], name));
  if (planned && ecosystem === ecosystemOf(view.goal.target_stack))
    return dependencyProblems(view, ecosystem, planned, path);
  return [{ path, message: `No plan lists ${name}. Do without it, or report a plan-gap ticket.` }];
}

/** One wording for every list, and only the role's own words in it. */
function denial(words: string | false | undefined, path: string): Problem[] {
  return problemIf(words, path, `This task may not use ${words}.`, "violation");
}

function packageNames({ before, changed }: Destination): string[] {
  return [...before.values(), ...changed.values()].flatMap((manifest) => ("name" in manifest && manifest.name) || []);
}

/** What a command may call the destination: its packages, folders and modules. */
function ownNames(destination: Destination, planned: string[] = []): string[] {
  const steps = [...destination.paths, ...planned].flatMap((path) => path.replace(/\.\w+$/, "").split("/"));
  return [...packageNames(destination), ...steps];
}
