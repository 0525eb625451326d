import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { textOfDeclarations } from "../../src/artifacts/declarations.js";
import { compareTrees } from "../../src/comparison/compare-trees.js";
import { openTree } from "../../src/comparison/opening.js";
import { inRoom } from "../../src/comparison/room.js";
import { compiledSetupOf, compilerOf } from "../../src/original/build.js";
import { readAbi } from "../../src/parity/abi/abi.js";
import { buildIndex } from "../../src/source/build-index.js";
import { CopyFinder } from "../../src/wall/copies.js";
import { corpusOf, Gate, isBlocking } from "../../src/wall/gate.js";
import { findProgram, SYSTEM_PATH } from "../../src/wall/sandbox/system.js";
import { tempFolder } from "../support/files.js";
import { machine, scriptedTask } from "../support/scripted.js";

const COMMENT = "Every shelf keeps its oldest parcel nearest to the door of the depot.";
const MACRO = "for (int slot = (s)->count - 1; slot >= 0 && (s)->weights[slot] != 7; slot -= (s)->stride)";
const INLINE = "int heft = 0; while (heft < s->count && s->weights[heft] > heft * 3) heft += s->stride; return heft;";
const ORIGINAL = {
  "shelf.h": `#include <stdint.h>
#include "shelf_internal.h"
/* ${COMMENT} */
#define SHELF_API __attribute__((visibility("default")))
#define SHELF_CDECL
#define SHELF_MASK (~0u >> 4)
#define SHELF_NAME "a \\"shelf\\""
#define SHELF_NONE (-1L)
#define SHELF_HALF (1 / 2.0)
#define shelf_each(s) ${MACRO}
enum shelf_side { SHELF_LEFT = -1, SHELF_RIGHT };
typedef struct depot depot;
struct __attribute__((packed)) shelf { char label; shelf_count count; unsigned stride : 3; int weights[]; };
extern const char *shelf_last_error;
SHELF_API int shelf_add(struct shelf *s, const char *parcel_label, int (*weigh)(void *, int), void *context);
__attribute__((deprecated("too heavy; (really)"))) depot *shelf_depot(const struct shelf *s, uint8_t *out);
int shelf_never_built(void);
static inline int shelf_heft(const struct shelf *s) { ${INLINE} }
static const int shelf_primes[] = {11, 13};
`,
  "shelf_internal.h":
    "typedef short shelf_count;\nstruct private_ledger { int x; };\nint shelf_internal_audit(void);\n",
  "shelf.c": `#include "shelf.h"
const char *shelf_last_error;
int shelf_internal_audit(void) { return 0; }
int shelf_add(struct shelf *s, const char *parcel_label, int (*weigh)(void *, int), void *context) { return 0; }
depot *shelf_depot(const struct shelf *s, uint8_t *out) { return 0; }
`,
};

describe.skipIf(!findProgram("cc", SYSTEM_PATH))("a C library's ABI", { timeout: 300_000 }, () => {
  test("has the declarations that it needs, and only those pass the gate", async () => {
    const setup = compiledSetupOf(tempFolder(ORIGINAL));
    const { declarations, surface } = await inRoom([setup], { machine }, async (room) => {
      const tree = await openTree(room, setup, {
        recipe: { side: "the original" },
        language: compilerOf(setup),
        consent: {},
        hidden: [],
      });
      return tree.withSubject((subject) => readAbi(subject, tree.surface));
    });
    const text = textOfDeclarations(declarations);
    expect(text).toBe(String.raw`// shelf.h
#include <stdint.h>
#define SHELF_CDECL
#define SHELF_MASK 268435455U
#define SHELF_NAME "a \042shelf\042"
#define SHELF_NONE (-1LL)
#define SHELF_HALF (0.50000000000000000)
typedef short shelf_count;
enum shelf_side { SHELF_LEFT = -1, SHELF_RIGHT };
typedef struct depot depot;
struct __attribute__((packed)) shelf { char label; shelf_count count; unsigned stride : 3; int weights[]; };
extern const char *shelf_last_error;
int shelf_add(struct shelf *s, const char *parcel_label, int (*weigh)(void *, int), void *context);
depot *shelf_depot(const struct shelf *s, uint8_t *out);
// Macros and inline functions:
static inline int shelf_heft(const struct shelf *s);
static const int shelf_primes[];
#define shelf_each(s)
`);
    expect(Object.fromEntries(surface.entries.map(({ name, signature }) => [name, signature]))).toMatchObject({
      shelf: "4 bytes aligned to 1",
      "shelf.count": "2 bytes at offset 1",
      "shelf.stride": "3 bits at bit 24",
      "shelf.weights": "at offset 4",
      depot: "opaque",
      SHELF_RIGHT: "0",
    });

    const index = await buildIndex([setup.root]);
    const [plain, gate] = [[], [text]].map((references) => new Gate(corpusOf(index, references, []), []));
    expect(plain.blocking(declarations)).not.toEqual([]);
    expect([...gate.blocking(declarations), ...gate.code("include/shelf.h", text).filter(isBlocking)]).toEqual([]);
    for (const rest of [COMMENT, MACRO, INLINE, "private_ledger"])
      expect(gate.blocking(text + rest), rest).not.toEqual([]);
    for (const rest of [MACRO, INLINE])
      expect(gate.code("shelf.h", text + rest).filter(isBlocking), rest).not.toEqual([]);
  });

  test("parity tells a symbol that is gone, and a declaration and a layout that differ", async () => {
    const code = {
      ...ORIGINAL,
      "shelf.h": ORIGINAL["shelf.h"].replace(": 3", ": 4").replace("uint8_t *out", "int *out"),
      "shelf.c": ORIGINAL["shelf.c"].replace("uint8_t *out", "int *out").replace("const char *shelf_last_error;", ""),
    };
    const request = { source: tempFolder(ORIGINAL), code: tempFolder(code), sameAbi: true, machine };
    const { missing, notes } = await compareTrees(request);
    expect(notes).toEqual([]);
    expect(missing).toEqual([
      "shelf.h:shelf.stride is 4 bits at bit 24, not 3 bits at bit 24",
      "property shelf.h:shelf_last_error is missing",
      "shelf.h:shelf_depot is exported with another declaration or none, not exported",
    ]);
  });
});

test("the same ABI is refused where it cannot be had", async () => {
  await expect(scriptedTask({ sameAbi: true, language: "Rust" })).rejects.toThrow("is for a C library");
  await expect(scriptedTask({ sameAbi: true, language: "Go", original: ORIGINAL })).rejects.toThrow("in C or Rust");
  const request = { source: tempFolder(ORIGINAL), code: tempFolder({ "go.mod": "module x" }), sameAbi: true };
  await expect(compareTrees(request)).rejects.toThrow("the new code in Go");
});

test("the system's builds of the original are copies, and a namesake is not", async () => {
  const symbols = "\0shelf_add\0shelf_depot\0shelf_internal_audit\0shelf_last_error\0";
  const system = tempFolder({
    "lib/libshelf.a": symbols,
    "lib/libshelf.so.1.2": symbols,
    "lib/libshelfish.so.1": "\0clam\0",
    "lib/libuser.so.1": symbols,
  });
  const found = new CopyFinder(await buildIndex([tempFolder(ORIGINAL)]), []).findIn(system);
  expect(found).toEqual(["lib/libshelf.a", "lib/libshelf.so.1.2"].map((path) => join(system, path)));
});
