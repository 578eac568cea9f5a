import { randomUUID } from "node:crypto";
import { RumoError } from "../model/diagnostic.js";
import type { Principal } from "../model/principal.js";
import { type Checklist, fingerprintOf, isUnderWay, type Review } from "./checklist.js";
import type { Draft } from "./inputs.js";

const STANDING: Readonly<Record<Checklist["phase"], string>> = {
  planning: "The plan is still being written, and has to be submitted with submit_plan.",
  proposed: "The plan waits for a person to accept it.",
  active: "The plan has been accepted, and its steps are being worked through.",
  finished: "The plan has finished.",
  discarded: "The plan was discarded.",
};

export function requirePhase(plan: Checklist | undefined, ...phases: Checklist["phase"][]): Checklist {
  if (plan === undefined) throw new RumoError("notFound", "NO_PLAN_MODE", "There is no plan.");
  if (!phases.includes(plan.phase)) throw new RumoError("conflict", "WRONG_PHASE", STANDING[plan.phase]);
  return plan;
}

export function requireItem<Item>(items: readonly Item[], index: number, noun: string): Item {
  const item = items[index - 1];
  if (item !== undefined) return item;
  const message = `There is no ${noun} ${index}. They are numbered 1 to ${items.length}.`;
  throw new RumoError("invalid", "UNKNOWN_INDEX", message);
}

function requirePerson(by: Principal, verb: string): void {
  if (by.agent) throw new RumoError("forbidden", "NOT_AUTHORISED", `An agent cannot ${verb} a plan. A person must.`);
}

export function enter(plan: Checklist | undefined, task: string): Checklist {
  if (plan?.phase === "planning" && plan.task === task) return plan;
  if (plan !== undefined && isUnderWay(plan)) {
    const message = `There is a plan already, and only a person can discard it. ${STANDING[plan.phase]}`;
    throw new RumoError("conflict", "WRONG_PHASE", message);
  }
  return { format: 1, id: randomUUID(), task, phase: "planning", summary: "", steps: [], draft: 0 };
}

export function propose(found: Checklist | undefined, { summary, steps }: Draft, review?: Review): Checklist {
  const plan = requirePhase(found, "planning");
  return {
    ...plan,
    phase: "proposed",
    summary,
    steps: steps.map((text) => ({ text, status: "pending", subtasks: [] })),
    draft: plan.draft + 1,
    rework: undefined,
    review,
  };
}

export function accept(found: Checklist | undefined, by: Principal, fingerprint: string): Checklist {
  requirePerson(by, "accept");
  const plan = requirePhase(found, "proposed");
  if (fingerprint !== fingerprintOf(plan)) {
    throw new RumoError("conflict", "STALE_PLAN", "That is not the fingerprint of the plan that waits. Read it again.");
  }
  return { ...plan, phase: "active", acceptedBy: { user: by.user, at: new Date().toISOString() } };
}

export function rework(found: Checklist | undefined, by: Principal, wish: NonNullable<Checklist["rework"]>): Checklist {
  requirePerson(by, "send back");
  const plan = requirePhase(found, "proposed");
  if (wish.step !== undefined) requireItem(plan.steps, wish.step, "step");
  return { ...plan, phase: "planning", rework: wish };
}

/** An agent that could discard its plan would free its own hands. */
export function discard(found: Checklist | undefined, by: Principal): Checklist {
  requirePerson(by, "discard");
  return { ...requirePhase(found, "planning", "proposed", "active"), phase: "discarded" };
}
