import type { Capability } from "../../model/capability.js";
import type { Catalog } from "../../model/catalog.js";
import { memoise } from "../../model/memoise.js";
import type { Agent } from "../../model/organisation.js";
import type { EvidenceOffer } from "../../model/planning.js";
import { lacksVerify } from "../../policy/critical.js";
import type { PolicyEngine } from "../../policy/decision.js";
import { type Verdict, whatPolicySays, whetherItApplies } from "../cache/questions.js";
import { capacityLeft } from "../compile/pools.js";
import type { Situation } from "../situation.js";
import { nextOpening } from "../time/availability.js";
import { covers, objectionToAgent } from "./agents.js";
import type { Candidate, Removal } from "./candidate.js";
import { isNamedBy } from "./glob.js";
import { type AbsentFacts, isVolatile, pendingFor, showsValuesToPolicy } from "./pending.js";
import { type Pricing, priceOfReuse, pricingFor } from "./price.js";
import { isUntrusted } from "./taint.js";

const itemGoalIds = memoise(
  (catalog: Catalog) => new Set([...catalog.goals.values()].flatMap(({ each }) => [each?.goal, each?.else])),
);

/** Decides whether one capability may be a step, and at what price. */
export class Eligibility {
  readonly #situation: Situation;
  readonly #policy: PolicyEngine;
  readonly #absent: AbsentFacts;
  readonly #priceOf: Pricing;

  constructor(situation: Situation, policy: PolicyEngine, absent: AbsentFacts) {
    this.#situation = situation;
    this.#policy = policy;
    this.#absent = absent;
    this.#priceOf = pricingFor(situation.conditions);
  }

  /** One outcome for each agent that offers it, or one for the capability itself. */
  admit(capability: Capability): (Candidate | Removal)[] {
    const { catalog, say } = this.#situation;
    const truth = this.#truthOfWhen(capability);
    if (truth === "false") return [removal(capability, "inapplicable", say.whenIsFalse(capability.when ?? ""))];
    const objection = this.#objectionTo(capability);
    if (objection !== undefined) return [removal(capability, "unusable", objection)];
    // Policy would deny it too, but not in the request's language.
    if (lacksVerify(capability)) return [removal(capability, "denied", say.unverifiable)];
    const undecided = truth !== "true";
    if (capability.agents.length === 0) return [this.#offer(capability, undecided)];
    const agents = capability.agents.toSorted().flatMap((id) => catalog.agents.get(id) ?? []);
    return agents.map((agent) => this.#offer(capability, undecided, agent));
  }

  admitEvidence({ fact }: EvidenceOffer, source: Capability): Candidate | Removal {
    const { tenant, progress, conditions, say } = this.#situation;
    const subject = { id: `reuse:${fact}`, needs: [], provides: [fact] };
    const exclusions = [...(progress?.failed ?? []), ...(conditions.unavailable ?? [])];
    if (exclusions.some(({ capabilityId }) => capabilityId === subject.id)) {
      return removal(subject, "unusable", say.evidenceWithdrawn);
    }
    if (
      tenant !== undefined &&
      [source, { id: subject.id, origin: subject.id }].some((name) => isNamedBy(tenant.exclude, name))
    ) {
      return removal(subject, "unusable", say.excludedByTenant(tenant.id));
    }
    const truth = this.#truthOfWhen(source);
    if (truth !== "true") return removal(subject, "unusable", say.sourceMayNotApply(source.id));
    const { outcome, confirmations, reason } = this.#askPolicy(source, true);
    if (outcome === "deny") return removal(subject, "denied", say.denied(reason));
    const price = priceOfReuse(this.#situation, fact, source);
    const conditional = outcome === "conditional";
    return { ...subject, capability: source, reusedFact: fact, price, undecided: false, conditional, confirmations };
  }

  #offer(capability: Capability, undecided: boolean, agent?: Agent): Candidate | Removal {
    const objection = agent && objectionToAgent(this.#situation, capability, agent);
    if (objection !== undefined) return removal(capability, "unusable", objection);
    const { outcome, confirmations, reason } = this.#askPolicy(capability, false, agent);
    if (outcome === "deny") return removal(capability, "denied", this.#situation.say.denied(reason, agent?.id));
    const { id, provides } = capability;
    // The order of `needs` follows the catalog's layout, which must not break a tie.
    const needs = capability.needs.length > 1 ? capability.needs.toSorted() : capability.needs;
    const price = this.#priceOf(capability, agent);
    const conditional = outcome === "conditional";
    return { id, capability, agent, needs, provides, price, undecided, conditional, confirmations };
  }

  #objectionTo(capability: Capability): string | undefined {
    const { tenant, progress, conditions, runnable, world, say } = this.#situation;
    const { id, available } = capability;
    if (progress?.failed.some(({ capabilityId, agentId }) => capabilityId === id && agentId === undefined)) {
      return say.failedEarlier;
    }
    const outage = conditions.unavailable?.find((entry) => entry.agentId === undefined && covers(entry, capability));
    if (outage !== undefined) return say.unavailable(outage.reason);
    if (tenant !== undefined && isNamedBy(tenant.exclude, capability)) {
      return say.excludedByTenant(tenant.id);
    }
    if (runnable && capability.run === undefined && capability.batch === undefined && capability.agents.length === 0) {
      return say.noHandler;
    }
    if (available !== undefined && nextOpening(available, world.exactTime()) === undefined) return say.neverOpens;
    for (const [pool, units] of Object.entries(capability.uses)) {
      const left = capacityLeft(this.#situation, pool);
      if (units > left) return say.poolTooSmall(pool, units, left);
    }
    return undefined;
  }

  #truthOfWhen(capability: Capability): string {
    if (capability.when === undefined) return "true";
    const situation = this.#situation;
    const pending = pendingFor(situation, capability, this.#absent.get(capability.id));
    return situation.world.ask(
      whetherItApplies(capability, capability.when, pending),
      isVolatile(situation, capability),
    );
  }

  #askPolicy(capability: Capability, reusedEvidence: boolean, agent?: Agent): Verdict {
    const situation = this.#situation;
    const { catalog, goal, world } = situation;
    const batched = capability.batch !== undefined && itemGoalIds(catalog).has(goal.id);
    const given = {
      agent,
      records: batched ? undefined : 1,
      reusedEvidence,
      untrusted: isUntrusted(catalog, capability),
    };
    const question = whatPolicySays(this.#policy, capability, pendingFor(situation, capability), given);
    return world.ask(question, showsValuesToPolicy(capability) && isVolatile(situation, capability));
  }
}

export function removal(
  { id, needs, provides }: Pick<Removal, "id" | "needs" | "provides">,
  cause: Removal["cause"],
  reason: string,
): Removal {
  return { id, needs, provides, cause, reason };
}
