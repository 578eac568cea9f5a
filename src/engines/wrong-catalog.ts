import { refusalOfTenant } from "../handlers/environment.js";
import type { Catalog } from "../model/catalog.js";
import { RumoError } from "../model/diagnostic.js";
import { hasEnded } from "../model/run.js";
import type { Action } from "../runtime/actions/action.js";
import type { RunState } from "../runtime/state/run-state.js";
import type { Step } from "../runtime/state/step.js";

/**
 * During a rolling deploy a process may meet a run whose goal or tenant its catalog lacks. Driving it would fail it for
 * good, with its writes left standing. All that such a process may do is stop it, if it has what checks and undoes them.
 */
export function canCarryOn(state: RunState, catalog: Catalog, action?: Action): boolean {
  const { created, root } = state;
  const hasGoal = created.goalId === undefined || catalog.goals.has(created.goalId);
  const hasTenant = refusalOfTenant(catalog, state.principal.tenant) === undefined;
  if ((hasGoal && hasTenant) || hasEnded(state.status)) return true;
  const abandons = action?.type === "settle" && action.decision === "abandon" && action.item === undefined;
  if (abandons && state.root.hold !== undefined) return true;
  if (abandons && state.items === undefined && !abandoningUndoes(state)) return true;
  const stops = abandons || root.isStopping || action?.type === "cancel" || action?.type === "reject";
  return stops && [...state.steps.values()].flatMap(neededToStop).every((id) => catalog.capabilities.has(id));
}

function abandoningUndoes({ root }: RunState): boolean {
  return root.onFailure === "compensate" && root.doubts.size === 0 && root.abandoned === undefined;
}

function neededToStop(step: Step): string[] {
  if (step.isOwedCheck && step.isUnfinished) return [step.capabilityId];
  const isOpen = step.status === "RUNNING" || step.doubt;
  if (!step.isWrite || !(isOpen || step.partial || step.status === "COMPLETED")) return [];
  const undo = step.compensation?.holds || step.compensates !== undefined ? undefined : step.sentUnder?.compensation;
  return [...(isOpen ? [step.capabilityId] : []), ...(undo === undefined ? [] : [undo])];
}

export function refuseWrongCatalog(state: RunState, catalog: Catalog, action?: Action): void {
  if (!canCarryOn(state, catalog, action)) throw wrongCatalog(state, catalog);
}

function wrongCatalog({ created, principal }: RunState, catalog: Catalog): RumoError {
  const refusal = refusalOfTenant(catalog, principal.tenant);
  if (refusal !== undefined) return refusal;
  const code = "WRONG_CATALOG";
  const message = `This catalog has no goal "${created.goalId}", which the run pursues, so the run was left as it is.`;
  return new RumoError("conflict", code, message, [{ code, message, hint: "Use a catalog that has the goal." }]);
}

/** Whether an error only says that the run is not this process's to drive just now. */
export function isLeftToAnother(error: unknown): boolean {
  const codes = ["RUN_OWNED", "WRONG_CATALOG", "TOOL_NOT_GOVERNED", "UNKNOWN_TENANT", "CLOSED"];
  return error instanceof RumoError && codes.includes(error.code);
}
