import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const TESTS = fileURLToPath(new URL("test/", import.meta.url));
const BUILT = fileURLToPath(new URL("dist/src/", import.meta.url));

const mocking = readdirSync(TESTS, { recursive: true })
  .filter((file) => file.endsWith(".test.js") && mocksModules(join(TESTS, file)))
  .map((file) => `test/${file}`);

const common = { setupFiles: ["test/support/environment.js"], testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    maxWorkers: 3,
    projects: [
      // These files share their workers, so the product is loaded once in each. A test must undo what it stubs.
      {
        // Node loads the built product itself, which is far quicker than to transform its source.
        resolve: { alias: [{ find: /^(\.\.\/)+src\//, replacement: BUILT }] },
        test: {
          ...common,
          name: "shared",
          include: ["test/**/*.test.js"],
          exclude: mocking,
          isolate: false,
          server: { deps: { external: [/\/dist\/src\//] } },
        },
      },
      { test: { ...common, name: "isolated", include: mocking } },
    ],
  },
});

/** A mock does not reach a product that is loaded already, and would stay for the files that follow. */
function mocksModules(file, seen = new Set()) {
  if (seen.has(file) || !file.startsWith(TESTS) || !existsSync(file)) return false;
  seen.add(file);
  const text = readFileSync(file, "utf8");
  const imported = [...text.matchAll(/^(?:import|export|\}) (?:.*from )?"(\..*\.js)";$/gm)];
  return (
    /\bvi\.(mock|doMock)\(/.test(text) || imported.some(([, path]) => mocksModules(join(dirname(file), path), seen))
  );
}
