import type { Goal } from "../../artifacts/goal.js";
import type { Environment } from "../../artifacts/progress.js";
import { Denylist } from "../../wall/denied.js";
import { isLicenseAllowed } from "../../wall/dependencies/licenses.js";
import { describePackage, ecosystemOf, isListed } from "../../wall/dependencies/names.js";

/**
 * What `goal` has against packages that are installed already. `narrowed`: an amendment changed which new ones it
 * allows. Without that, a package that was asked for had been allowed, or was the destination's own.
 */
export function refusedPackages(goal: Goal, { requested, packages }: Environment, narrowed: boolean): string[] {
  const { blocklist, dependency_policy: policy, license_policy, target_stack } = goal;
  const ecosystem = ecosystemOf(target_stack);
  const denylist = new Denylist([...blocklist, ...policy.blocked_dependencies], []);
  const asked = requested.map(({ name }) => name);
  return packages.flatMap((one) => {
    const name = describePackage(one);
    if (denylist.deniesPackage(ecosystem, one.name)) return `${name} is installed, and the goal blocks it.`;
    if (!isLicenseAllowed(one.license, license_policy))
      return `${name} is installed, and the goal does not allow its licence, ${one.license}.`;
    const allowed = policy.allow_new_dependencies || isListed(ecosystem, policy.allowed_dependencies, one.name);
    return narrowed && !allowed && isListed(ecosystem, asked, one.name)
      ? `${name} is installed, and the goal allows no new dependencies.`
      : [];
  });
}

/** Of an amendment's change, or of its field. */
export const NARROWING = /^goal\.dependency_policy\.allow/;
