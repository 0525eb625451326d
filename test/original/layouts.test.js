import { expect, test } from "vitest";
import { snapshotOf } from "../../src/engine/transaction.js";
import { findProgram, SYSTEM_PATH } from "../../src/wall/sandbox/system.js";
import { scriptedTask } from "../support/scripted.js";

const original = {
  "echo.h": "const char *echo(const char *text);\n",
  "echo.c": "const char *echo(const char *text) { return text; }\n",
};
const printing = (from) => ({
  script: `#include <stdio.h>
#include "echo.h"
static char own[] = "ab";
int main(void) { printf("%ld", (long)(echo(${from}) - own)); }`,
});

test.skipIf(["cc", "ar", "nm"].some((name) => !findProgram(name, SYSTEM_PATH)))(
  "a C script whose result rests on where the linker put things is not confirmed",
  async () => {
    const { task } = await scriptedTask({ workflow: 4, original, withCases: true });
    const outcomes = await snapshotOf(task).original.confirm([printing("own + 1"), printing('"cd"')]);
    expect(outcomes).toMatchObject([{ stdout: "1" }, "unstable"]);
  },
);
