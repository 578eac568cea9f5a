import type { Principal } from "../model/principal.js";
import { nameOption, principalOf } from "../operations/checks.js";
import type { Workspace } from "../operations/context.js";
import type { Identity } from "../operations/options.js";
import { type Checklist, fingerprintOf } from "./checklist.js";
import { Desk } from "./desk.js";
import { parseInput, reworkInput, taskInput } from "./inputs.js";
import { accept, discard, enter, requirePhase, rework } from "./lifecycle.js";
import { reminderOf } from "./reminder.js";

export type PlanModeState = Omit<Checklist, "format"> & {
  /** Names the draft that waits to be accepted. */
  fingerprint?: string;
};

/** A person's side of plan mode. The plan is the one that binds every agent which acts for `user`. */
export interface PlanModeOperations {
  show(identity?: Identity): Promise<PlanModeState | undefined>;
  /** The text to add to each of the agent's turns. Nothing unless a plan is under way. */
  reminder(identity?: Identity): Promise<string | undefined>;
  enter(task: string, identity?: Identity): Promise<PlanModeState>;
  accept(options: Identity & { fingerprint: string }): Promise<PlanModeState>;
  rework(options: Identity & { note: string; step?: number }): Promise<PlanModeState>;
  discard(identity?: Identity): Promise<PlanModeState>;
}

export function stateOf(plan: Checklist): PlanModeState {
  const { format: _, ...state } = plan;
  return plan.phase === "proposed" ? { ...state, fingerprint: fingerprintOf(plan) } : state;
}

/** It creates no store. */
export async function readPlanMode(
  workspace: Workspace,
  principal: Principal,
  conversation?: string,
): Promise<Checklist | undefined> {
  const memory = await workspace.memoryIfAny();
  return memory && new Desk(memory.store, principal, conversation).read();
}

export function planModeOperations(workspace: Workspace): PlanModeOperations {
  async function change(
    identity: Identity | undefined,
    next: (plan: Checklist | undefined, by: Principal) => Checklist,
  ): Promise<PlanModeState> {
    const by = principalOf(identity);
    const { store } = await workspace.memory();
    return stateOf(await new Desk(store, by).change((plan) => next(plan, by)));
  }
  const decide: typeof change = async (identity, next) => {
    if ((await workspace.memoryIfAny()) === undefined) requirePhase(undefined);
    return change(identity, next);
  };

  return {
    async show(identity) {
      const plan = await readPlanMode(workspace, principalOf(identity));
      return plan && stateOf(plan);
    },
    reminder: async (identity) => reminderOf(await readPlanMode(workspace, principalOf(identity))),
    enter: (task, identity) => change(identity, (plan) => enter(plan, parseInput(taskInput, { task }).task)),
    accept: (options) =>
      decide(options, (plan, by) => accept(plan, by, nameOption("fingerprint", options?.fingerprint))),
    rework: (options) =>
      decide(options, (plan, by) =>
        rework(plan, by, parseInput(reworkInput, { note: options?.note, step: options?.step })),
      ),
    discard: (identity) => decide(identity, discard),
  };
}
