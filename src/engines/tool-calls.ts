import { restoreCatalog } from "../catalog/snapshot.js";
import { createInvoker } from "../handlers/invoker.js";
import type { Catalog } from "../model/catalog.js";
import { RumoError } from "../model/diagnostic.js";
import { createPlanner } from "../planner/planner.js";
import type { PolicyEngine } from "../policy/decision.js";
import { loadPolicy } from "../policy/engine.js";
import { withRoundedInput } from "../policy/rounded-input.js";
import type { RunState } from "../runtime/state/run-state.js";
import type { LoadedRun } from "../store/load-run.js";
import type { Store } from "../store/store.js";
import type { CompiledCatalog, Environment } from "./compiled-catalog.js";

/** The tools that this process governs. A tool lives in its program's code, so no other process can call it. */
export interface GovernedTools {
  /** The catalog under which to carry that call on. Nothing if this process lacks its tool, for its user. */
  catalogFor(call: LoadedRun): Promise<CompiledCatalog | undefined>;
}

export function compileToolCatalog(
  catalog: Catalog,
  basePolicy: PolicyEngine,
  env: Environment,
  under: NonNullable<CompiledCatalog["under"]>,
): CompiledCatalog {
  const policy = withRoundedInput(basePolicy);
  const planner = createPlanner(catalog, policy, () => performance.now());
  return { catalog, policy, planner, invoker: createInvoker(catalog, env), under };
}

/** The catalog that a call was last planned under. It has no function, so it can record a decision and call nothing. */
export async function recordedCatalog(store: Store, { state, stored }: LoadedRun): Promise<CompiledCatalog> {
  const ref = stored.events.flatMap((event) => ("catalog" in event ? (event.catalog ?? []) : [])).at(-1) ?? "";
  const catalog = restoreCatalog((await store.documents(state.principal.tenant, [ref])).get(ref) ?? "");
  const compiled: CompiledCatalog = compileToolCatalog(catalog, await loadPolicy(catalog.policies), {}, () => compiled);
  return compiled;
}

export function toolNotGoverned({ runId, root, principal }: RunState): RumoError {
  const message = `Run ${runId} calls the tool "${root.steps[0]?.capabilityId}". It goes on by itself in a program that governs that tool, for the user "${principal.user}" or with no user or tenant.`;
  return new RumoError("conflict", "TOOL_NOT_GOVERNED", message);
}
