import type { Capability } from "../../model/capability.js";
import { elementsOf } from "../../policy/elements.js";
import type { Session } from "../session.js";
import type { Step } from "../state/step.js";
import { gather, viewOf } from "./gather.js";
import { modelOverrun } from "./model-budget.js";

const FLOAT_NOISE = 1e-9;

/** A step is paid for once, however often it is tried or read again, as in the plan's estimate. */
function isPaid(step: Step): boolean {
  return step.calls > 0 || step.planned === undefined || step.planned.reuses !== undefined;
}

/** Says which of the run's budgets the step would overrun, if any. A check of an applied write is always owed. */
export function overrun(session: Session, step: Step, capability: Capability): string | undefined {
  const overModels = modelOverrun(session, step, capability);
  if (overModels !== undefined) return overModels;
  if (isPaid(step) || step.verifies !== undefined) return undefined;
  const maxCost = session.state.root.plan?.bounds.maxCost;
  if (maxCost !== undefined && session.spent.cost + (step.planned?.cost ?? 0) > maxCost + FLOAT_NOISE) {
    return `It would take the run past its maxCost of ${maxCost}.`;
  }
  for (const id in capability.uses) {
    const pool = session.world.catalog.pools.get(id);
    if (pool?.kind !== "budget") continue;
    const total = (session.spent.units.get(id) ?? 0) + (capability.uses[id] ?? 0) * callsOf(session, step, capability);
    if (total > pool.capacity + FLOAT_NOISE) return `It would overspend the budget "${id}".`;
  }
  return undefined;
}

export function pay(session: Session, step: Step, capability: Capability): void {
  session.spent.modelCalls += capability.modelCalls;
  if (!isPaid(step)) addToSpent(session, step, capability);
}

/** Works out what earlier sessions spent. */
export function recountSpending(session: Session): void {
  for (const step of session.state.steps.values()) {
    if (step.calls === 0) continue;
    const capability = session.capabilityOf(step);
    if (step.planned?.reuses === undefined) session.spent.modelCalls += step.calls * (capability?.modelCalls ?? 0);
    const wasPaid = step.planned !== undefined && step.planned.reuses === undefined;
    if (wasPaid && capability !== undefined) addToSpent(session, step, capability);
  }
}

function addToSpent(session: Session, step: Step, capability: Capability): void {
  const { spent } = session;
  spent.cost += step.planned?.cost ?? 0;
  for (const id in capability.uses) {
    if (session.world.catalog.pools.get(id)?.kind !== "budget") continue;
    spent.units.set(id, (spent.units.get(id) ?? 0) + (capability.uses[id] ?? 0) * callsOf(session, step, capability));
  }
}

/** One, or with `for` one for each element. */
function callsOf(session: Session, step: Step, capability: Capability): number {
  if (capability.for === undefined) return 1;
  const list = elementsOf(capability.for, viewOf(session, capability, gather(session, step)));
  return "elements" in list ? list.elements.length : 0;
}

/** How many of a step's calls may be in flight together. The step holds the pools' units for that many. */
export function callsAtOnce(session: Session, capability: Capability, calls: number): number {
  const { pools, limits } = session.world.catalog;
  const room = Object.entries(concurrencyUnits(session, capability) ?? {}).map(([id, units]) =>
    Math.floor((pools.get(id)?.capacity ?? 0) / units),
  );
  return Math.max(1, Math.min(calls, limits.maxConcurrentItems, ...room));
}

/** The units that this many calls hold while they are in flight, or undefined if none. */
export function concurrencyUnits(
  session: Session,
  capability: Capability,
  calls = 1,
): Record<string, number> | undefined {
  let units: [string, number][] | undefined;
  for (const id in capability.uses) {
    const amount = capability.uses[id] ?? 0;
    if (amount <= 0 || session.world.catalog.pools.get(id)?.kind !== "concurrency") continue;
    units ??= [];
    units.push([id, amount * calls]);
  }
  return units && Object.fromEntries(units);
}
