import type { Principal } from "../model/principal.js";
import type { Context } from "../operations/context.js";
import type { Identity } from "../operations/identity.js";
import { principalOf } from "../operations/identity.js";
import { type Checklist, fingerprintOf } from "./checklist.js";
import { Desk } from "./desk.js";
import { parseInput, reworkInput, taskInput } from "./inputs.js";
import { accept, discard, enter, requirePhase, rework } from "./lifecycle.js";
import { reminderOf } from "./reminder.js";

export type PlanModeState = Omit<Checklist, "format"> & {
  /** Names the draft that waits to be accepted. */
  fingerprint?: string;
};

export function stateOf(plan: Checklist): PlanModeState {
  const { format: _, ...state } = plan;
  return plan.phase === "proposed" ? { ...state, fingerprint: fingerprintOf(plan) } : state;
}

/** It creates no store. */
export async function readPlanMode(
  context: Context,
  principal: Principal,
  conversation?: string,
): Promise<Checklist | undefined> {
  const memory = await context.storage.memoryIfAny();
  return memory && new Desk(memory.store, principal, conversation).read();
}

export async function showPlan(context: Context, identity: Identity): Promise<PlanModeState | undefined> {
  const plan = await readPlanMode(context, principalOf(identity));
  return plan && stateOf(plan);
}

export async function reminder(context: Context, identity: Identity): Promise<string | undefined> {
  return reminderOf(await readPlanMode(context, principalOf(identity)));
}

export function enterPlan(context: Context, task: string, identity: Identity): Promise<PlanModeState> {
  return change(context, identity, (plan) => enter(plan, parseInput(taskInput, { task }).task));
}

export function acceptPlan(context: Context, options: Identity & { fingerprint: string }): Promise<PlanModeState> {
  return decide(context, options, (plan, by) => accept(plan, by, options.fingerprint));
}

export function reworkPlan(
  context: Context,
  options: Identity & { note: string; step?: number | undefined },
): Promise<PlanModeState> {
  const { note, step } = options;
  return decide(context, options, (plan, by) => rework(plan, by, parseInput(reworkInput, { note, step })));
}

export function discardPlan(context: Context, identity: Identity): Promise<PlanModeState> {
  return decide(context, identity, discard);
}

type Change = (plan: Checklist | undefined, by: Principal) => Checklist;

async function change({ storage }: Context, identity: Identity, next: Change): Promise<PlanModeState> {
  const by = principalOf(identity);
  return stateOf(await new Desk((await storage.memory()).store, by).change((plan) => next(plan, by)));
}

/** With no store there is no plan to decide on, and none is created to find that out. */
async function decide(context: Context, identity: Identity, next: Change): Promise<PlanModeState> {
  if ((await context.storage.memoryIfAny()) === undefined) requirePhase(undefined);
  return change(context, identity, next);
}
