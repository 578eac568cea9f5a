/** A layer may import only from those before it. */
const LAYERS = [
  ...["model", "policy", "catalog", "planner", "runtime", "store", "handlers", "audit", "importers"],
  ...["engines", "operations", "runs", "calls"],
  ...["learning", "plan-mode", "worker-gates", "ask", "agent-tools", "chat", "oversight", "notify"],
  ...["adapters", "rumo"],
  ...["mcp", "gateway", "server", "client", "demo", "cli"],
];

function pathsOf(layer) {
  return layer === "rumo" ? ["^src/(rumo|index)\\.ts$"] : [`^src/${layer}/`];
}

const direction = LAYERS.slice(0, -1).map((layer, index) => ({
  name: `${layer}-imports-only-earlier-layers`,
  severity: "error",
  from: { path: pathsOf(layer) },
  to: { path: LAYERS.slice(index + 1).flatMap(pathsOf) },
}));

module.exports = {
  forbidden: [
    ...direction,
    {
      name: "every-file-has-a-layer",
      severity: "error",
      from: { path: "^src/" },
      to: { path: "^src/", pathNot: LAYERS.flatMap(pathsOf) },
    },
    {
      name: "no-cycles",
      comment: "A cycle that passes through an import of types alone does not exist at run time.",
      severity: "error",
      from: { path: "^src/" },
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
    },
    {
      name: "calls-know-no-framework",
      severity: "error",
      from: { path: "^src/(calls|runs|operations)/" },
      to: { dependencyTypesNot: ["local", "core"], pathNot: "^node_modules/zod/" },
    },
    {
      name: "adapters-only-translate",
      severity: "error",
      from: { path: "^src/adapters/" },
      to: { path: "^src/", pathNot: "^src/(adapters|agent-tools|calls|operations|model)/|^src/runs/options\\.ts$" },
    },
    {
      name: "views-start-and-move-no-run-themselves",
      comment: "They go through the operations, so that each check and each admission holds on every way in.",
      severity: "error",
      from: { path: "^src/(cli|server|mcp|client|demo)/" },
      to: {
        path: "^src/(runtime/machine|runs/(acting|starting|validating)|calls/(protocol|tool-call)|engines/local/)",
        dependencyTypesNot: ["type-only"],
      },
    },
    {
      name: "pure-core",
      comment: "The planner and the runtime do no I/O, so of Node's modules they may use only those that compute.",
      severity: "error",
      from: { path: "^src/(planner|runtime)/" },
      to: { dependencyTypes: ["core"], pathNot: "^(node:)?(assert|buffer|crypto|module|util)(/|$)" },
    },
    {
      name: "pure-core-loads-nothing",
      comment: "The one exception loads the time-zone library when opening hours first need it.",
      severity: "error",
      from: { path: "^src/(planner|runtime)/", pathNot: "^src/planner/time/availability\\.ts$" },
      to: { dependencyTypes: ["core"], path: "^(node:)?module$" },
    },
    {
      name: "client-runs-in-browsers",
      severity: "error",
      from: { path: "^src/client/" },
      to: { pathNot: "^src/(client/|model/(run|json|decimal)\\.ts$)", dependencyTypesNot: ["type-only"] },
    },
    {
      name: "no-development-packages",
      comment: "Users do not have them, but for those that scripts/bundle.mjs bundles.",
      severity: "error",
      from: { path: "^src/" },
      to: {
        dependencyTypes: ["npm-dev", "npm-no-pkg"],
        dependencyTypesNot: ["type-only", "npm", "npm-peer"],
        pathNot: "^node_modules/(canonicalize|commander|js-yaml)/",
      },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "require", "node", "default"] },
  },
};
