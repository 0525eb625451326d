import { caseSetRef } from "../../src/task/layout.js";
import { INITIALS, scriptedTask } from "./scripted.js";

export const CODE = "code/src/initials.js";
export const CASES = "out/cases.json";

export const parityTask = (script, request) =>
  scriptedTask({
    units: [INITIALS],
    withCases: true,
    goal: { parity_policy: { fuzz_inputs: 60 } },
    config: { pipeline: { polish: false } },
    script,
    ...request,
  });
export const casesOf = (room, ...tiers) =>
  room.read(caseSetRef(INITIALS)).cases.filter(({ tier }) => tiers.includes(tier));
export const textOf = ({ input }) => input.calls[0].args[0];
export const RIGHT = 's.split(/\\s+/).filter(Boolean).map((word) => word[0].toUpperCase()).join("")';
export const builds = (body) => (files) =>
  void Object.assign(files, { [CODE]: `export const initialsOf = (s) => ${body};\n` });
