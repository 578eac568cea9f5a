import { isDeepStrictEqual } from "node:util";
import { isWrite } from "../../model/capability.js";
import { verifierOf } from "../../planner/discover/goal-index.js";
import type { Step } from "../../runtime/state/step.js";
import type { Prepared } from "./claims.js";
import type { Occasion } from "./occasion.js";
import { denialOutright } from "./reads.js";
import { NO_PLAN_KNOWN, type Outcome, worstOf } from "./report.js";

type Obstacle = Outcome | undefined;

/** What the tried catalog has against the reads without which a write is not sent. */
export function obstacleAmongNeeds(occasion: Occasion, prepared: Prepared): Obstacle {
  if (!occasion.step.isWrite || occasion.step.compensates !== undefined) return undefined;
  return worstOf([
    ...(occasion.barredReads.size > 0 ? amongMadeReads(occasion) : []),
    ...amongUnmadeReads(occasion, prepared),
    ofCheck(occasion, prepared),
  ]);
}

/** Those that gave the write its facts, however far back, those that its goal needs, and those that found its list. */
function amongMadeReads(occasion: Occasion): Obstacle[] {
  const { session, step: write, barredReads } = occasion;
  const { catalog } = session.world;
  const known = new Map<Step, Obstacle>();

  function ofFact(fact: string, provider: Step | undefined, isNeeded: boolean): Obstacle {
    if (provider === undefined) return undefined;
    if (!known.has(provider)) known.set(provider, worstOf([barredReads.get(provider.id), ...behind(provider)]));
    const obstacle = known.get(provider);
    if (obstacle === undefined) return undefined;
    const used = session.capabilityOf(provider);
    const others = (catalog.providers.get(fact) ?? []).filter(({ id }) => id !== used?.id);
    // A plan would go without the fact, or get it elsewhere. The record does not say what would come of that.
    return !isNeeded || others.some((other) => !denialOutright(occasion, other)) ? { missing: [fact] } : obstacle;
  }
  function behind(step: Step): Obstacle[] {
    const { needs = [], optional = [] } = session.capabilityOf(step) ?? {};
    return step.sources
      .filter(({ name }) => needs.includes(name) || optional.includes(name))
      .map(({ name, fact, step: provider }) => ofFact(fact, provider, needs.includes(name)));
  }

  const { root } = session.state;
  const ofList = write.track === root ? [] : [...root.providers].map(([fact, read]) => ofFact(fact, read, true));
  const achieved = catalog.goals.get(write.track.goalId ?? "")?.achieve ?? [];
  const ofGoal = achieved.map(({ fact, when }) => ofFact(fact, write.track.providers.get(fact), when === undefined));
  return [...behind(write), ...ofList, ...ofGoal];
}

function amongUnmadeReads(occasion: Occasion, { capability, missing, remade }: Prepared): Obstacle[] {
  const { providers } = occasion.session.world.catalog;
  return missing
    .filter((fact) => capability.needs.includes(fact) && !remade.includes(fact))
    .map((fact) => {
      const wasRead = occasion.worlds.recorded.providers.get(fact)?.some((each) => !isWrite(each));
      if (wasRead && (providers.get(fact) ?? []).every(isWrite)) return NO_PLAN_KNOWN;
      const denials = (providers.get(fact) ?? []).map((provider) => denialOutright(occasion, provider));
      return denials.every(Boolean) ? denials[0] : undefined;
    });
}

/** The planner takes no write whose check is denied. It asked when the run began, so roles must not have changed. */
function ofCheck(occasion: Occasion, { capability }: Prepared): Obstacle {
  const { world, state } = occasion.session;
  const verifier = verifierOf(world.catalog, capability);
  if (verifier === undefined || !isDeepStrictEqual(state.principal, state.created.principal)) return undefined;
  return denialOutright(occasion, verifier, { now: state.created.at });
}
