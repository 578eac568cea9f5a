import type { CompiledCatalog } from "../../engines/compiled-catalog.js";
import { isWrite } from "../../model/capability.js";
import type { PlanProblem } from "../../model/validation.js";
import type { Context } from "../../operations/context.js";
import { bindSteps } from "../../planner/validate/bind.js";
import { goalsAchieved } from "../../planner/validate/goals.js";
import { isKnown, type KnownNode } from "../../planner/validate/graph.js";
import { linkSteps } from "../../planner/validate/link.js";
import type { Proposal } from "../../planner/validate/proposal.js";
import { Review, type ValidationRequest } from "../../planner/validate/review.js";
import { factsOf, viewOf } from "../../planner/validate/view.js";
import { type Asked, type Denial, denialByGuard, denialByPolicy, denialOfWhole, withWanted } from "./denial.js";
import { type Occasion, recordDenials } from "./record.js";

export interface RejectedPlan {
  proposal: Proposal;
  request: ValidationRequest;
  problems: readonly PlanProblem[];
}

/** Records a plan that someone tried to run, if policy, a guard or a constraint is among what rejected it. */
export async function recordDeniedPlan(
  context: Context,
  compiled: CompiledCatalog,
  { proposal, request, problems }: RejectedPlan,
  occasion: Occasion,
): Promise<void> {
  const ruled = problems.filter(({ code, constraintId }) => code === "POLICY_DENIED" || constraintId !== undefined);
  if (ruled.length === 0) return;
  // A problem names only its step, so the plan is bound again to learn what each step was given.
  const review = new Review(compiled.catalog, compiled.policy, request, []);
  linkSteps(review, proposal);
  review.goals = goalsAchieved(review);
  bindSteps(review);

  const nodes = review.graph.nodes.filter(isKnown);
  const writes = nodes.filter(({ capability }) => isWrite(capability));
  const firstWrite = writes[0] ?? nodes.at(-1);
  const denials = new Map<KnownNode, Denial>();
  for (const problem of ruled) {
    const node = nodes.find(({ id }) => id === problem.stepId) ?? firstWrite;
    const earlier = node && denials.get(node);
    if (node !== undefined && (earlier?.code ?? "NO_PLAN") === "NO_PLAN")
      denials.set(node, denialOf(compiled, review, node, problem));
  }
  const { principal, preferences } = request;
  const denied = { principal, preferences, inputs: review.literals.values, untrusted: [...review.untrusted] };
  const all = withWanted([...denials.values()], () => writes.map((write) => askedOf(review, write)));
  await recordDenials(context, compiled, { ...denied, onFailure: "compensate" }, all, occasion);
}

function askedOf(review: Review, node: KnownNode): Asked {
  const known = factsOf(review, node);
  const sources = [...node.sources.values()];
  const untrusted = sources.some((source) => source.kind === "literal" && review.untrusted.has(source.key));
  return { view: viewOf(review, node, known), facts: known.facts, untrusted };
}

function denialOf(compiled: CompiledCatalog, review: Review, node: KnownNode, problem: PlanProblem): Denial {
  const asked = askedOf(review, node);
  // Outside text may also reach it through an earlier step.
  const byPolicy = (): Denial | undefined =>
    denialByPolicy(compiled, asked) ?? denialByPolicy(compiled, { ...asked, untrusted: true });
  const judged = problem.code === "POLICY_DENIED" ? byPolicy() : denialByGuard(asked);
  return judged ?? denialOfWhole(asked, problem.message, problem.constraintId);
}
