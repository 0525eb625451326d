import { z } from "zod";
import { Text } from "./common.js";

/** What a C library's ABI needs of its public headers. It has no comment, and no body of a macro or a function. */
export const Declarations = z.strictObject({
  headers: z.array(Text).describe("What users write after `#include`."),
  lines: z.array(Text).describe("What those headers declare together, in C."),
  in_header: z.record(z.string(), Text).describe("Macros and inline functions, whose bodies the new code supplies."),
});
export type Declarations = z.infer<typeof Declarations>;

/** As a header, for people and for the leak check. No compiler could take the last part. */
export function textOfDeclarations({ headers, lines, in_header }: Declarations): string {
  const own = Object.values(in_header);
  return [headers.map((path) => `// ${path}`), lines, own.length > 0 ? ["// Macros and inline functions:", ...own] : []]
    .flat()
    .map((line) => `${line}\n`)
    .join("");
}
