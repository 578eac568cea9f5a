import type { ToolSet } from "ai";
import { type GovernOptions, governTools } from "./adapters/ai-sdk/govern.js";
import { type PlanningToolsOptions, planningTools } from "./adapters/ai-sdk/planning-tools.js";
import type { Governed } from "./adapters/ai-sdk/wrap.js";
import { remainderPlannerOf } from "./ask/asked-runs.js";
import { traceRuns } from "./audit/tracing.js";
import { type ImprovingOperations, improvingOperations } from "./learning/improving-operations.js";
import { closeTaskMemory, type TaskMemoryOperations, taskMemoryOperations } from "./learning/task-memory-operations.js";
import type { AskedPlanning } from "./model/asking.js";
import type { Catalog } from "./model/catalog.js";
import type { Run } from "./model/run.js";
import type { RunExplanation } from "./model/run-explanation.js";
import type { Simulation } from "./model/simulation.js";
import type { PlanDocument, Validation } from "./model/validation.js";
import { type RumoOptions, WORKSPACE, Workspace } from "./operations/context.js";
import { checkOptions, checkOptionsOf } from "./operations/known-options.js";
import type { PlanOptions, RunOptions } from "./operations/options.js";
import { LEARN_OPTIONS, METHOD_OPTIONS, PLAN_MODE_OPTIONS, RUMO_OPTIONS, WORKER_GATE_OPTIONS } from "./option-names.js";
import { type AuditOperations, auditOperations } from "./oversight/operations.js";
import { type PlanModeOperations, planModeOperations } from "./plan-mode/operations.js";
import { actingOperations } from "./runs/acting.js";
import { type ExplainOptions, explainRun } from "./runs/explaining.js";
import { planGoal } from "./runs/planning.js";
import { lookingBackOperations } from "./runs/reading.js";
import type { RunOperations } from "./runs/run-operations.js";
import { type SimulateOptions, simulateGoal } from "./runs/simulating.js";
import { runGoal } from "./runs/starting.js";
import { type RunPlanOptions, runPlan, type ValidateOptions, validatePlan } from "./runs/validating.js";
import { type WorkerGates, workerGates } from "./worker-gates/operations.js";

/** The one facade. Each command of the CLI is a method here, with the same options and the same result. */
export interface Rumo extends RunOperations, AuditOperations {
  /** @internal For the views in this package. The shape of a loaded catalog is no public promise. */
  readonly catalog: Catalog | undefined;
  /** Runs a request in words. Rejects with a `QuestionError`, having started nothing, if it is ambiguous or incomplete. */
  ask(words: string, options?: RunOptions): Promise<Run>;
  /** Plans a request in words. It may call a model, but no handler. */
  planAsk(words: string, options?: PlanOptions): Promise<AskedPlanning>;
  /** Checks around handing work to a worker agent. */
  readonly agents: WorkerGates;
  /** Task memory: what agents did, and what can be learnt from it. */
  readonly learn: TaskMemoryOperations & ImprovingOperations;
  /** What would happen: it calls reads and dry runs only, and stores nothing. */
  simulate(goal: string, options?: SimulateOptions): Promise<Simulation>;
  /** Judges a plan that something else wrote, and reports every problem. A text may hold it in Markdown or prose. */
  validate(plan: PlanDocument | string, options?: ValidateOptions): Promise<Validation>;
  /** Validates a plan and runs it. Rejects with a `PlanRejectedError`, having called nothing, if it is not valid. */
  runPlan(plan: PlanDocument | string, options?: RunPlanOptions): Promise<Run>;
  /** The same AI SDK tools, with each call under policy, confirmation and the journal. It needs no catalog. */
  govern<Tools extends ToolSet>(tools: Tools, options?: GovernOptions<keyof Tools & string>): Governed<Tools>;
  /** AI SDK tools with which an agent lists, plans, simulates, validates, runs and inspects. It can never approve. */
  planningTools(options?: PlanningToolsOptions): ToolSet;
  /** Shows, accepts, sends back or discards the plan that an agent made with those tools. */
  readonly planMode: PlanModeOperations;
  explain(runId: string, options?: ExplainOptions): Promise<RunExplanation>;
  /** Reads the catalog's file again, and says whether it changed. If it is broken this rejects, and the old one stays. */
  reload(): Promise<{ changed: boolean }>;
  /** Carries on, in the background, every run that is due and has no live owner, in all tenants. */
  recover(): Promise<{ resumed: number }>;
  /** After a restore, before anything else uses the store: holds every unfinished run for review, in all tenants. */
  markRestored(): Promise<{ held: { tenant: string; runId: string }[] }>;
}

const MOST_RECOVERED_AT_ONCE = 1000;

export async function createRumo(options: RumoOptions = {}): Promise<Rumo> {
  checkOptions("createRumo", options, RUMO_OPTIONS);
  const rumo = await openRumo(options);
  checkOptionsOf(rumo, METHOD_OPTIONS);
  checkOptionsOf(rumo.learn, LEARN_OPTIONS);
  checkOptionsOf(rumo.planMode, PLAN_MODE_OPTIONS);
  checkOptionsOf(rumo.agents, WORKER_GATE_OPTIONS);
  return rumo;
}

/** For the CLI and the server, whose own parsers refuse what they do not know. */
export async function openRumo(options: RumoOptions): Promise<Rumo> {
  const workspace = new Workspace(options);
  await workspace.reload();
  workspace.hooks.planRemainder = remainderPlannerOf(workspace);
  const tracer = traceRuns();
  workspace.listeners.add(tracer);

  const rumo: Rumo = {
    ...actingOperations(workspace),
    ...lookingBackOperations(workspace),
    ...auditOperations(workspace),
    agents: workerGates(workspace),
    learn: { ...taskMemoryOperations(workspace), ...improvingOperations(workspace) },
    get catalog() {
      return workspace.compiledIfAny?.catalog;
    },
    async plan(goal, planOptions = {}) {
      const { compiled } = workspace;
      const planned = await planGoal(compiled, await workspace.memoryIfAny(), goal, planOptions, { runnable: false });
      return planned.planning;
    },
    run: (goal, runOptions = {}) => runGoal(workspace, goal, runOptions),
    ask: async (words, runOptions = {}) => (await import("./ask/asking.js")).runAsk(workspace, words, runOptions),
    planAsk: async (words, planOptions = {}) =>
      (await import("./ask/asking.js")).planAsk(workspace, words, planOptions),
    simulate: (goal, simulateOptions = {}) => simulateGoal(workspace, goal, simulateOptions),
    validate: (plan, validateOptions = {}) => validatePlan(workspace, plan, validateOptions),
    runPlan: (plan, runOptions = {}) => runPlan(workspace, plan, runOptions),
    govern: (tools, governOptions = {}) => governTools(workspace, tools, governOptions),
    planningTools: (identity = {}) => planningTools(workspace, identity),
    planMode: planModeOperations(workspace),
    explain: (runId, explainOptions = {}) => explainRun(workspace, runId, explainOptions),
    reload: async () => ({ changed: await workspace.reload() }),
    async recover() {
      if ((await workspace.memoryIfAny()) === undefined) return { resumed: 0 };
      return { resumed: await (await workspace.engine()).recover(MOST_RECOVERED_AT_ONCE) };
    },
    markRestored: async () => ({ held: await (await import("./store/restored.js")).markRestored(workspace.db) }),
    subscribe(listener) {
      workspace.listeners.add(listener);
      return () => workspace.listeners.delete(listener);
    },
    async close() {
      await closeTaskMemory(workspace);
      await workspace.close().finally(() => tracer.close());
    },
  };
  WORKSPACE.set(rumo, workspace);
  return rumo;
}
