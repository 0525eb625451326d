import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { tryOriginal } from "../../src/admin/init/try-original.js";
import { compareTrees } from "../../src/comparison/compare-trees.js";
import { snapshotOf } from "../../src/engine/transaction.js";
import { cacheFolder } from "../../src/support/cache-folder.js";
import { cleanroom } from "../support/cli.js";
import { tempFolder } from "../support/files.js";
import {
  APPROVED,
  lacks,
  library,
  MAKING,
  manifest,
  namesIn,
  needing,
  ownCache,
  standInNpm,
} from "../support/preparing.js";
import { machine, scriptedTask } from "../support/scripted.js";

afterEach(() => vi.unstubAllEnvs());

describe("fetching", () => {
  const CALL = JSON.stringify({ call: "twice", args: [4] });

  test("parity names the flag, fetches for each side apart once it is given, and then needs it no more", async () => {
    const [calls, source] = [standInNpm(), tempFolder(needing)];
    const args = ["parity", "--source", source, "--code", source, "--case", CALL, "--json"];
    const refused = await cleanroom(args);
    expect([refused.exitCode, calls()]).toEqual([2, []]);
    expect(refused.json.error.message).toMatch(
      /asks for two@1.*\n {2}npm install --ignore-scripts.*\n.*\n.*add --fetch/,
    );
    const approved = await cleanroom([...args, "--fetch"]);
    expect([approved.exitCode, approved.json.matched, calls().length]).toEqual([0, 1, 2]);
    expect(approved.stderr).toContain("npm install --ignore-scripts");
    expect((await compareTrees({ source, code: source, machine })).verdict).toBe("same");
    expect([calls().length, readdirSync(source)]).toEqual([2, ["index.js", "package.json"]]);
  });

  test("an original that runs as it lies raises no question, and new code cannot have the original fetched", async () => {
    standInNpm();
    const source = tempFolder({ ...needing, "index.js": "exports.twice = (n) => n * 2;" });
    const code = tempFolder({ "package.json": manifest("new", "twice"), "index.js": 'require("twice/absent");' });
    const ask = vi.fn(async () => true);
    const { not_loaded } = await compareTrees({ source, code, machine, consent: { ask } });
    expect(ask.mock.calls).toEqual([[expect.arrayContaining([expect.stringContaining("of the new code asks")])]]);
    expect(not_loaded).toMatch(/^Its dependencies hold the original/);
  });

  test("a task stops before its first session, and what is fetched is hidden from the clean side", async () => {
    standInNpm();
    const config = { sandbox: { mounts: [process.env.CLEAN_ROOM_CACHE] } };
    const room = await scriptedTask({ original: needing, withCases: true, workflow: 4, config });
    expect(await room.run()).toMatchObject({
      id: "preflight-invalid",
      next_command: expect.stringContaining("--fetch"),
    });
    expect(room.server.requests).toEqual([]);
    expect(await tryOriginal(room.task, APPROVED)).toEqual({ loads: true });
    const { commands } = snapshotOf(room.task, { machine });
    const { output } = await commands.execute(["find", "/opt/extra", "-mindepth", "2"], tempFolder());
    expect(output).toMatch(/^\S+cleanroom-trees\n$/);
  });

  test("the user's commands run in copies: one once it is approved, and one in the sandbox", async () => {
    ownCache();
    const source = tempFolder({ "package.json": "{}" });
    const code = tempFolder({ "index.js": "exports.twice = (n) => n * 2;" });
    const request = {
      source,
      code,
      machine,
      cases: [CALL],
      buildCommand: "cp got index.js",
      fetchCommand: `cp ${code}/index.js got`,
    };
    await expect(compareTrees(request)).rejects.toThrow(/outside the sandbox.*\n.*add --fetch/);
    expect(await compareTrees({ ...request, consent: APPROVED })).toMatchObject({ verdict: "same", matched: 1 });
    expect(readdirSync(source)).toEqual(["package.json"]);
    const failing = { ...request, consent: APPROVED, fetchCommand: "echo No such place. >&2; false" };
    await expect(compareTrees(failing)).rejects.toMatchObject({
      code: "FETCH_FAILED",
      message: expect.stringContaining("No such place.\n".trim()),
    });
    await expect(compareTrees({ ...request, buildCommand: "echo Broken.; false" })).rejects.toThrow(
      /failed:\nBroken\.\n.*--build-command/,
    );
  });
});

describe.skipIf(lacks("cc", "ar", "nm", "make"))("building", () => {
  test("`configure` is run, and the build is kept until the source changes", async () => {
    ownCache();
    const source = tempFolder({ ...library, configure: `${MAKING}; printf 'all: lib.o\\ninstall:\\n' >Makefile` });
    const builds = () => readdirSync(cacheFolder("trees")).length;
    expect([await namesIn(source), await namesIn(source), builds()]).toEqual([3, 3, 1]);
    writeFileSync(join(source, "lib.h"), `${library["lib.h"]}\n#define MORE 1`);
    expect([await namesIn(source), builds()]).toEqual([4, 2]);
  });
});
