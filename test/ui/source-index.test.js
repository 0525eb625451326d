import { expect, onTestFinished, test, vi } from "vitest";
import { showIndex } from "../../src/ui/source-index.js";
import { tempFolder } from "../support/files.js";

test("index names what it withholds, and draws a bar only at a terminal", async () => {
  const root = tempFolder({ "a.txt": "", "b.txt": "", ".env": "A=1", "old/c.txt": "" });
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  const { isTTY } = process.stderr;
  vi.stubEnv("TERM", "xterm");
  vi.stubEnv("CI", undefined);
  onTestFinished(() => {
    process.stderr.isTTY = isTTY;
    write.mockRestore();
    vi.unstubAllEnvs();
  });

  process.stderr.isTTY = false;
  const { lines } = await showIndex(root, { exclude: ["old"], json: false });
  expect(JSON.stringify(lines)).toMatch(/Secrets withheld.*"\.env".*Excluded.*"old"/);
  expect(write).not.toHaveBeenCalled();

  process.stderr.isTTY = true;
  await showIndex(root, { json: false });
  expect(write).toHaveBeenCalledWith("\rIndexing ██████████░░░░░░░░░░ 50% of 4 files\x1b[K");
  expect(write).toHaveBeenLastCalledWith("\r\x1b[K");
});
