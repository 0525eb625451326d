import fc from "fast-check";
import { FOUNDATION, unitDraft } from "../support/scripted.js";

/** A foundation and `least` to `most` other units, each of which depends on some of those before it. */
export function unitGraphs(least, most) {
  const idOf = (at) => `unit-part${at + 1}`;
  return fc
    .array(fc.uniqueArray(fc.nat(most), { maxLength: 3 }), { minLength: least, maxLength: most, size: "max" })
    .map((needs) => [
      { ...unitDraft(FOUNDATION), depends_on: [] },
      ...needs.map((own, at) => ({ ...unitDraft(idOf(at)), depends_on: own.filter((it) => it < at).map(idOf) })),
    ]);
}

export const needsOf = ({ unit_id, depends_on }) => (unit_id === FOUNDATION ? [] : [FOUNDATION, ...depends_on]);
