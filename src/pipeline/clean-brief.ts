import { isSpecOnly } from "../artifacts/goal.js";
import { obligationsOf } from "../artifacts/spec.js";
import { casesSection } from "../checks/briefing.js";
import { shippedAdapter } from "../checks/candidate.js";
import { compiledForBuilders } from "../checks/compiled-briefs.js";
import { portSections } from "../checks/port/port-brief.js";
import { isFoundation } from "../engine/graph.js";
import { isThorough, type Work } from "../engine/snapshot.js";
import { mostFilesOf } from "../engine/surface.js";
import { describeTicket, openTickets } from "../engine/tickets.js";
import { inSpecMount, specOf } from "../engine/units.js";
import { REFS, ticketRef } from "../task/layout.js";
import { findSkeleton } from "../workspace/skeleton.js";
import { laysFoundationToo } from "./groundwork.js";
import { tablesForBuilder } from "./table-briefs.js";

const MUST_EXIST =
  "The spec's must_exist lists what users import and call, with parameters and their defaults (`...` is a default that the spec " +
  "describes). The packed and installed package is checked for each, under exactly that path and name. " +
  "Keep whatever else you define private.";

/** Given to every builder of a drop-in, so that it tells none of them of a match. */
const OWN_DESIGN =
  "Only the declarations are given. You may have met this library in training, and behind the same declarations, what first comes " +
  "to mind may be a memory of it. So design all of it afresh, down to the smallest class, method and constant: how state is kept, " +
  "which helpers there are, how loops and lookups are put, how tables are built, the order of members, and how and under what " +
  "names modules are imported. Where two ways are equally clear, take the one that did not come first.";

const LAY_OUT = "Here each module need only exist and be shipped. Leave it empty for the unit whose spec will fill it.";

const SHIPPING = {
  node:
    "Cases run on what `npm pack` would ship, loaded through package.json's `exports` or `main`. " +
    "Let `files` name whole folders, so that what later units add ships too.",
  python:
    "Cases run on the package as pyproject.toml builds and installs it. There is no network, so only an installed backend can " +
    'build it, and flit_core, hatchling and poetry seldom are. Use `requires = ["setuptools>=61"]`, `build-backend = ' +
    '"setuptools.build_meta"`, a static version, and `[tool.setuptools.packages.find]` with an `include` pattern that ends in `*`, ' +
    "so that what later units add ships too (`py-modules` for a single file). Files other than .py ship only through `package-data`. " +
    "Commands go in `[project.scripts]`. run_check packs it for you: plan no command that runs pip or build.",
};

/** What each clean role's brief has in common. All of it is read from the clean root. */
export function cleanBrief(work: Work): {
  sections: Record<string, string[]>;
  readFirst: string[];
  obligations: string[];
} {
  const { unit, covered } = work;
  const spec = specOf(work, covered);
  const tickets = openTickets(work, unit.unit_id).filter((ticket) => ticket.handed_off);
  const adapter = isThorough(work.state) && !isSpecOnly(work.goal) ? shippedAdapter(work) : undefined;
  const shipping = adapter ? [SHIPPING[adapter]] : isSpecOnly(work.goal) ? [] : compiledForBuilders(work);
  return {
    sections: {
      "The unit": [
        `A ${unit.unit_kind} unit: ${unit.intent}`,
        ...(laysFoundationToo(work) ? ["It lays the foundation too."] : []),
      ],
      "A drop-in": spec.must_exist
        ? [
            MUST_EXIST,
            isFoundation(unit) ? LAY_OUT : OWN_DESIGN,
            `With those modules, this iteration may change ${mostFilesOf(work)} files.`,
          ]
        : [],
      ...portSections(work),
      Shipping: work.config.original.service ? [] : shipping,
      Tables: isSpecOnly(work.goal) ? [] : tablesForBuilder(work),
      "Tickets to meet": tickets.map(({ ticket_id }) => describeTicket(work.read(ticketRef(ticket_id)))),
      Cases: isSpecOnly(work.goal) ? [] : casesSection(work),
      "The user's rules": work.read(REFS.context).user_rules.clean_safe,
    },
    readFirst: [REFS.context, covered.spec_ref, findSkeleton(work) && REFS.skeleton].filter(Boolean).map(inSpecMount),
    obligations: obligationsOf(spec.spec_id, spec),
  };
}
