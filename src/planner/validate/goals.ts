import { isWrite } from "../../model/capability.js";
import type { Catalog } from "../../model/catalog.js";
import type { FailureRule, Goal } from "../../model/goal.js";
import { memoise } from "../../model/memoise.js";
import { append } from "../../model/multimap.js";
import { nextOpening } from "../time/availability.js";
import { canDefer, deferAgreement } from "./agreement.js";
import { checkChain } from "./chains.js";
import { type KnownNode, prerequisitesOf } from "./graph.js";
import { differences, differingName } from "./one-value.js";
import type { Review } from "./review.js";

const goalsByFact = memoise((catalog: Catalog) => {
  const index = new Map<string, Goal[]>();
  for (const goal of catalog.goals.values()) {
    // The facts of an `each` goal are only its list. The goal of its items has an entry of its own.
    if (goal.each === undefined) for (const { fact } of goal.achieve) append(index, fact, goal);
  }
  return index;
});

/** The goals whose facts the plan provides, under an alias's names or the original's. */
export function goalsAchieved({ catalog, graph }: Review): Goal[] {
  const provided = new Set(graph.nodes.flatMap(({ capability }) => (capability ? factsGivenBy({ capability }) : [])));
  const touched = new Set([...provided].flatMap((fact) => goalsByFact(catalog).get(fact) ?? []));
  return [...touched]
    .filter(({ achieve }) => achieve.every(({ fact, when }) => when !== undefined || provided.has(fact)))
    .sort((a, b) => (a.id < b.id ? -1 : 1));
}

function factsGivenBy({ capability }: Pick<KnownNode, "capability">): string[] {
  return [...capability.provides, ...capability.outputs];
}

/** The most careful of their rules. */
export function failureRuleOf(goals: readonly Goal[]): FailureRule {
  if (goals.some(({ onFailure }) => onFailure === "review")) return "review";
  return goals.length > 0 && goals.every(({ onFailure }) => onFailure === "continue") ? "continue" : "compensate";
}

/** Holds the plan to its goals' mandatory steps and hours. */
export function checkGoals(review: Review): void {
  if (review.goals.length === 0) return;
  const { now } = review.request;
  const nodes = review.graph.sorted().filter(({ past }) => past !== "spent");
  const writes = nodes.filter(({ capability, past }) => isWrite(capability) && past === undefined);
  for (const goal of review.goals) {
    if (goal.available !== undefined && writes.length > 0 && nextOpening(goal.available, now) !== now) {
      review.report("CONSTRAINT_VIOLATED", undefined, `The plan achieves the goal "${goal.id}" outside its hours.`);
    }
    for (const id of goal.mandatory) {
      const uses = nodes.filter(({ capabilityId }) => capabilityId === id);
      if (uses.length > 0) checkMandatory(review, goal, uses, writes);
      else
        review.report(
          "CONSTRAINT_VIOLATED",
          undefined,
          `The plan achieves the goal "${goal.id}" without its mandatory step "${id}".`,
        );
    }
  }
}

function checkMandatory(review: Review, goal: Goal, uses: readonly KnownNode[], writes: readonly KnownNode[]): void {
  for (const node of uses) {
    const rule = `the mandatory steps of the goal "${goal.id}"`;
    if (node.past === undefined) checkChain(review, { node, roots: [...node.sources.keys()], rule, allowsParts: true });
  }
  for (const write of writes) {
    const achieves = factsGivenBy(write).some((fact) => goal.achieve.some((entry) => entry.fact === fact));
    const related = usesAbout(review, write, uses);
    if (achieves && related.length === 0 && uses[0] !== undefined) {
      const name = differingName(write, uses[0]);
      review.report(
        "CONSTRAINT_VIOLATED",
        write,
        `does not have the same "${name}" as the mandatory step "${uses[0].id}".`,
      );
    }
    for (const use of related.length > 0 ? related : uses) {
      if (isWrite(use.capability) || use.verifies !== undefined || prerequisitesOf(use).has(write)) continue;
      if (review.graph.order(use, write)) continue;
      review.report(
        "CONSTRAINT_VIOLATED",
        write,
        `comes before "${use.id}", which the goal "${goal.id}" puts before every write.`,
      );
    }
  }
}

/** Those with the write's own values, or else one that the run can show to have them. */
function usesAbout({ graph }: Review, write: KnownNode, uses: readonly KnownNode[]): KnownNode[] {
  const certain = uses.filter((use) => differingName(write, use) === undefined);
  if (certain.length > 0) return certain;
  const likely = uses.find((use) => differences(write, use).every((each) => canDefer(write, each)));
  if (likely === undefined) return [];
  for (const agreement of differences(write, likely)) deferAgreement(graph, write, agreement);
  return [likely];
}
