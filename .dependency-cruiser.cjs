/** Top to bottom: a folder of src/ imports only from those after it. */
const layers = [
  "ui",
  "report",
  "evaluation",
  "comparison",
  "admin",
  "runner",
  "decisions",
  "views",
  "pipeline",
  "seats",
  "checks",
  "workspace",
  "engine",
  "original",
  "parity",
  "session",
  "models",
  "wall",
  "source",
  "task",
  "artifacts",
  "support",
];

module.exports = {
  forbidden: [
    ...layers.map((layer, depth) => ({
      name: `${layer}-imports-downwards`,
      severity: "error",
      from: { path: `^src/${layer}/` },
      to: { path: ["^commands/", ...layers.slice(0, depth).map((above) => `^src/${above}/`)] },
    })),
    {
      name: "every-folder-is-a-layer",
      severity: "error",
      from: {},
      to: { path: "^src/", pathNot: `^src/(${layers.join("|")})/` },
    },
    {
      name: "terminal-stays-in-ui",
      severity: "error",
      from: { path: "^src/", pathNot: "^src/ui/" },
      to: { path: "node_modules/(@oclif|@clack|listr2)/" },
    },
    {
      name: "no-cycles",
      severity: "error",
      from: {},
      to: { circular: true },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
