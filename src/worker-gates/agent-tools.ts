import { realpath } from "node:fs/promises";
import { relative, resolve } from "node:path";
import { z } from "zod";
import { type AgentTool, agentTool } from "../calls/agent-tool.js";
import { RumoError } from "../model/diagnostic.js";
import { absolute, isOutside } from "../policy/worker/paths.js";
import {
  calibration,
  lineBudget,
  outcome,
  planWork,
  projectFolder,
  readiness,
  register,
  workerReport,
} from "./gates.js";

const text = z.string().optional();
const stated = z.unknown().optional();
const lines = z.int().min(0).optional();

// Every field may be left out, so that a gate answers with its blockers and not with an error.
const spec = z.strictObject({
  runId: text,
  goal: text,
  model: text.describe("provider/model"),
  agents: z.number().optional(),
  cwd: text,
  files: z.array(z.string()).optional().describe("Relative to cwd."),
  timeoutMs: z.number().optional(),
  budget: stated,
  validation: stated,
  rollback: stated,
  abort: stated,
  logPath: text,
  reloadConfirmed: z.boolean().optional(),
  state: text,
});

/** An agent may measure its project, and nothing else on the machine. */
async function insideProject(folder: string, path: string): Promise<string> {
  const root = await realpath(folder);
  const real = await realpath(resolve(folder, path)).catch(() => undefined);
  if (real !== undefined && (real === root || !isOutside(real, absolute(root)))) return real;
  throw new RumoError("invalid", "OUTSIDE_PROJECT", `${JSON.stringify(path)} is not a file or folder of this project.`);
}

/** They look at this machine's files, so only an agent on this machine gets them. */
export const WORKER_GATE_TOOLS: readonly AgentTool[] = [
  agentTool({
    name: "agent_spawn_readiness_gate",
    description: "Reports whether a worker spec is bounded enough to run. It starts nothing.",
    input: spec,
    readOnly: true,
    call: (input, { context }) => readiness(context, input),
  }),
  agentTool({
    name: "agent_run_plan",
    description:
      "Reports whether one slice of work is stated fully enough for an operator to decide on. It starts nothing.",
    input: spec,
    readOnly: true,
    call: (input, { context }) => planWork(context, input),
  }),
  agentTool({
    name: "agent_run_registry_upsert",
    description:
      "Shows the registry entry that a worker spec makes, and stores it only if `apply` is true or `dry_run` is false. It starts nothing.",
    input: spec.extend({ apply: z.boolean().optional(), dry_run: z.boolean().optional() }),
    readOnly: false,
    call: ({ dry_run: isDryRun, apply = isDryRun === false, ...fields }, { context, principal }) =>
      register(context, fields, { apply: apply && !isDryRun, tenant: principal.tenant }),
  }),
  agentTool({
    name: "agent_run_outcome_packet",
    description: "Compares what a registered worker touched with what it declared, apart from how its process ended.",
    input: workerReport.strict(),
    readOnly: true,
    call: (input, { context, principal }) => outcome(context, input, principal),
  }),
  agentTool({
    name: "agents_as_tools_calibration_score",
    description:
      "Scores the catalog for governance, boundedness and observability, and names a mend for each failed check.",
    input: z.strictObject({}),
    readOnly: true,
    call: (_input, { context, principal }) => calibration(context, principal),
  }),
  agentTool({
    name: "line_budget_snapshot",
    description: "Reports the project's files that are over a budget of lines.",
    input: z.strictObject({
      paths: z.array(z.string()).min(1).default(["."]),
      watch: lines,
      extract: lines,
      critical: lines,
    }),
    readOnly: true,
    async call({ paths, ...thresholds }, { context }) {
      const folder = projectFolder(context);
      const confined = await Promise.all(paths.map((path) => insideProject(folder, path)));
      const budget = await lineBudget(context, confined, thresholds);
      const root = await realpath(folder);
      return { ...budget, rows: budget.rows.map((row) => ({ ...row, path: relative(root, row.path) })) };
    },
  }),
];
