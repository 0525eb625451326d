import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const BUILT = fileURLToPath(new URL("dist/src/", import.meta.url));

export default defineConfig({
  // Node loads the built product itself, which is far quicker than to transform its source. So no module can be mocked.
  resolve: { alias: [{ find: /^(\.\.\/)+src\//, replacement: BUILT }] },
  test: {
    dir: "test",
    include: ["**/*.test.js"],
    setupFiles: ["test/support/environment.js"],
    server: { deps: { external: [/\/dist\/src\//] } },
    // Files share their workers, so the product is loaded once in each. A test must undo what it stubs.
    isolate: false,
    maxWorkers: 3,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
