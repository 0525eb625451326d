import { readFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { UserError } from "../../src/support/errors.js";
import { failureOf, withoutHostPaths } from "../../src/ui/failure.js";
import { tempFolder } from "../support/files.js";

test("a full disk is explained without a stack", () => {
  const error = Object.assign(new Error("ENOSPC"), {
    code: "ENOSPC",
    errno: -constants.errno.ENOSPC,
    syscall: "write",
  });
  expect(failureOf(error)).toEqual({
    code: "ENOSPC",
    message: "Could not write: no space left on device (ENOSPC).",
    remedy: "Free some disk space, then run the command again.",
    exit: 1,
  });
});

test("a path that does not exist is bad input", async () => {
  const path = join(tempFolder(), "absent");
  const failure = await (async () => readFileSync(path))().catch(failureOf);
  expect(failure).toMatchObject({ message: `Could not use ${path}: no such file or directory (ENOENT).`, exit: 2 });
});

test("a bug keeps its stack", () => {
  const bug = new TypeError("oops");
  expect(failureOf(bug)).toMatchObject({ code: "INTERNAL_ERROR", exit: 1, stack: bug.stack });
});

test.each([
  new UserError("X", "Nothing under /home/me/secret project/here.", { remedy: "Look in '/home/me/secret project'." }),
  new UserError("X", "Nothing under ~/secret.", { remedy: "Try --base=/secret." }),
  new Error("secret"),
])("a seat learns no host path from: %s", (error) => {
  expect(JSON.stringify(withoutHostPaths(failureOf(error)))).not.toMatch(/secret|project|\/home/);
});

test("a seat still reads an error that names a mount", () => {
  const failure = failureOf(new UserError("X", "out/spec.json is missing.", { remedy: "Write it in out/ first." }));
  expect(withoutHostPaths(failure)).toEqual(failure);
});
