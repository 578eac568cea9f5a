import { restoreCatalog } from "../catalog/snapshot.js";
import { createInvoker, type Invoker } from "../handlers/invoker.js";
import type { Catalog } from "../model/catalog.js";
import { RumoError } from "../model/diagnostic.js";
import type { Principal } from "../model/principal.js";
import { createPlanner } from "../planner/planner.js";
import { loadPolicy } from "../policy/engine.js";
import type { Action } from "../runtime/actions/action.js";
import { type RunState, toolOf } from "../runtime/state/run-state.js";
import type { LoadedRun } from "../store/load-run.js";
import type { Store } from "../store/store.js";
import type { CompiledCatalog } from "./compiled-catalog.js";

export interface DescribedTool {
  compiled: CompiledCatalog;
  /** The JSON Schema of its arguments, if that is known. */
  schema: unknown;
}

/** The tools that this process governs. A tool lives in its program's code, so no other process can call it. */
export interface GovernedTools {
  /** The catalog under which to carry that call on. Nothing if this process lacks its tool, for its user. */
  catalogFor(call: LoadedRun, action?: Action): Promise<CompiledCatalog | undefined>;
  /** A grant may approve this new call, so it is checked before it is sent, like one that has waited for a person. */
  expectApproval(runId: string): void;
  /** Whether this process has been given a tool of that name for that user. */
  governs(name: string, principal: Principal): boolean;
  /** For planning or simulating a call. Nothing if no tool of that name is offered, and the catalog lists none. */
  described(name: string, principal: Principal): Promise<DescribedTool | undefined>;
}

/** `base` makes the calls of all but the tool itself, so that a tool's catalog holds no connection of its own. */
export function compileToolCatalog(
  catalog: Catalog,
  base: Pick<CompiledCatalog, "policy" | "invoker">,
  under: NonNullable<CompiledCatalog["under"]>,
): CompiledCatalog {
  const { policy } = base;
  const [name] = catalog.capabilities.keys();
  const own = createInvoker(catalog, base.invoker.env);
  const invoker: Invoker = {
    invoke: (call, recordReceipt) => (call.capabilityId === name ? own : base.invoker).invoke(call, recordReceipt),
    close: () => own.close(),
    env: own.env,
  };
  return { catalog, policy, planner: createPlanner(catalog, policy, () => performance.now()), invoker, under };
}

/** The catalog that a call was last planned under. It has no function, so it can record a decision and call nothing. */
export async function recordedCatalog(store: Store, { state }: LoadedRun): Promise<CompiledCatalog> {
  const ref = state.catalogs.at(-1) ?? "";
  const catalog = restoreCatalog((await store.documents(state.principal.tenant, [ref])).get(ref) ?? "");
  const base = { policy: await loadPolicy(catalog.policies), invoker: createInvoker(catalog, {}) };
  const compiled: CompiledCatalog = compileToolCatalog(catalog, base, () => compiled);
  return compiled;
}

export function toolNotGoverned(state: RunState): RumoError {
  const { runId, principal } = state;
  const message = `Run ${runId} calls the tool "${toolOf(state)}". It goes on by itself in a program that governs that tool, for the user "${principal.user}" or with no user or tenant.`;
  return new RumoError("conflict", "TOOL_NOT_GOVERNED", message);
}
