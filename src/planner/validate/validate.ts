import type { Catalog } from "../../model/catalog.js";
import type { Facts } from "../../model/facts.js";
import type { FailureRule } from "../../model/goal.js";
import type { PlanProblem, Validation } from "../../model/validation.js";
import type { PolicyEngine } from "../../policy/decision.js";
import { admitSteps, situationOf } from "./admit.js";
import { bindSteps } from "./bind.js";
import { buildPlan } from "./build.js";
import { checkGuardChains } from "./chains.js";
import { settleConflicts } from "./conflicts.js";
import { checkGoals, failureRuleOf, goalsAchieved } from "./goals.js";
import { linkSteps } from "./link.js";
import { orderSteps } from "./order.js";
import { outputsOf } from "./outputs.js";
import type { Proposal } from "./proposal.js";
import { Review, type ValidationRequest } from "./review.js";

/** A validation, with what a run needs to start from it. */
export interface Verdict {
  validation: Validation;
  /** The literals, under the names that the plan's bindings use. */
  inputs: Facts;
  untrusted: readonly string[];
  onFailure: FailureRule;
}

/** Judges a plan that the planner did not make. `problems` are those already found in reading it. Pure. */
export function validateProposal(
  { catalog, policy }: { catalog: Catalog; policy: PolicyEngine },
  proposal: Proposal,
  request: ValidationRequest,
  problems: PlanProblem[] = [],
): Verdict {
  const review = new Review(catalog, policy, request, problems);
  linkSteps(review, proposal);
  review.goals = goalsAchieved(review);
  bindSteps(review);
  checkGuardChains(review);
  checkGoals(review);
  orderSteps(review);
  settleConflicts(review);
  const situation = situationOf(review, proposal);
  admitSteps(review, situation);
  const { returned, withheld } = outputsOf(review, proposal);
  const plan = buildPlan(review, situation, returned);

  const validation: Validation = { valid: plan !== undefined, problems };
  if (plan !== undefined) validation.plan = plan;
  if (review.goals.length > 0) validation.goals = review.goals.map(({ id }) => id);
  if (withheld.length > 0) validation.withheld = withheld;
  if (proposal.ignored?.length) validation.ignored = proposal.ignored;
  const { literals, untrusted, goals } = review;
  return { validation, inputs: literals.values, untrusted: [...untrusted], onFailure: failureRuleOf(goals) };
}
