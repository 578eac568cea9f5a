import type { CompiledCatalog } from "../../engines/compiled-catalog.js";
import { type Capability, isWrite } from "../../model/capability.js";
import { newFacts } from "../../model/facts.js";
import { TOOL_MARK } from "../../model/tool-call.js";
import type { Context } from "../../operations/context.js";
import { pendingFor } from "../../planner/allow/pending.js";
import { isUntrusted } from "../../planner/allow/taint.js";
import { World } from "../../planner/cache/world.js";
import { verifierOf } from "../../planner/discover/goal-index.js";
import { situationOf } from "../../planner/situation.js";
import { viewStep } from "../../policy/step.js";
import type { PlannedGoal } from "../planning.js";
import { type Asked, type Denial, denialByPolicy, denialOfWhole, withWanted } from "./denial.js";
import { type Occasion, type RecordedDenial, recordDenials } from "./record.js";

/**
 * Records a goal that got no plan, if policy or a constraint is why. With `tool` it is an agent's call, which is told
 * that it was denied whatever the reason.
 */
export function recordDeniedGoal(
  context: Context,
  compiled: CompiledCatalog,
  planned: PlannedGoal,
  occasion: Occasion,
  tool?: string,
): Promise<RecordedDenial | undefined> {
  const { goal, request, planning } = planned;
  const { principal, preferences, facts } = request;
  const denials = planning.status === "DENIED" ? byPolicy(compiled, planned) : byConstraint(compiled, planned);
  const called = compiled.catalog.capabilities.get(tool ?? "");
  if (denials.length === 0 && called !== undefined) {
    denials.push(denialOfWhole(askedOf(compiled, planned, called), planning.rejectedReasons.join(" "), undefined));
  }
  const wanted = (): Asked[] => {
    if (called !== undefined) return [askedOf(compiled, planned, called)];
    return planning.status === "DENIED" ? likelyWritesOf(compiled, planned) : [];
  };
  const inputs = tool === undefined ? facts : newFacts({ ...facts, [TOOL_MARK]: true });
  const untrusted = principal.agent ? Object.keys(facts) : undefined;
  const denied = { goalId: goal.id, principal, preferences, inputs, untrusted, onFailure: goal.onFailure };
  return recordDenials(context, compiled, denied, withWanted(denials, wanted), occasion);
}

/**
 * With no plan to list its writes, these are the ones that the goal names or that give its facts, and those that they
 * could not do without.
 */
function likelyWritesOf(compiled: CompiledCatalog, planned: PlannedGoal): Asked[] {
  const { goals, providers, capabilities } = compiled.catalog;
  const ofItem = goals.get(planned.goal.each?.goal ?? "");
  const { achieve, mandatory, given } = ofItem ?? planned.goal;
  const known = new Set([
    ...given,
    ...Object.keys(planned.request.facts),
    ...Object.keys(planned.goal.each?.with ?? {}),
  ]);
  const providersOf = (fact: string): readonly Capability[] => (known.has(fact) ? [] : (providers.get(fact) ?? []));
  const wanted = new Set([
    ...achieve.flatMap(({ fact }) => providersOf(fact)),
    ...mandatory.flatMap((id) => capabilities.get(id) ?? []),
  ]);
  for (const { needs } of wanted) {
    for (const [only, other] of needs.map(providersOf)) if (only !== undefined && other === undefined) wanted.add(only);
  }
  return [...wanted].filter(isWrite).map((write) => askedOf(compiled, planned, write, ofItem !== undefined));
}

/** A reason names what is in the way as `ID: why`, after its item goal if it has one. */
export function byPolicy(compiled: CompiledCatalog, planned: PlannedGoal): Denial[] {
  const { catalog } = compiled;
  const named = new Map<Capability, { reason: string; isOfItem: boolean }>();
  for (const reason of planned.planning.rejectedReasons) {
    const [own, ofItem] = reason.split(": ", 2).map((id) => catalog.capabilities.get(id));
    const capability = own ?? ofItem;
    if (capability !== undefined) named.set(capability, { reason, isOfItem: own === undefined });
  }
  const denials = [...named].flatMap(([capability, { isOfItem }]) => {
    const denialOf = (judged: Capability | undefined): Denial | undefined =>
      judged && denialByPolicy(compiled, askedOf(compiled, planned, judged, isOfItem));
    return denialOf(capability) ?? denialOf(verifierOf(catalog, capability)) ?? [];
  });
  const [first] = named;
  if (denials.length > 0 || first === undefined) return denials;
  return [denialOfWhole(askedOf(compiled, planned, first[0], first[1].isOfItem), first[1].reason, undefined)];
}

function byConstraint(compiled: CompiledCatalog, planned: PlannedGoal): Denial[] {
  const { planConstraints, capabilities } = compiled.catalog;
  for (const { plan, reasons } of planned.planning.rejectedPlans ?? []) {
    const broken = planConstraints.find(({ id, expression }) =>
      reasons.some((reason) => reason.includes(id) && reason.includes(expression)),
    );
    const capability = capabilities.get((plan.steps.find(isWrite) ?? plan.steps.at(-1))?.capabilityId ?? "");
    if (broken === undefined || capability === undefined) continue;
    return [denialOfWhole(askedOf(compiled, planned, capability), reasons.join("; "), broken.id)];
  }
  return [];
}

/** As the planner saw it. An item's plan knows no value. */
function askedOf({ catalog }: CompiledCatalog, planned: PlannedGoal, capability: Capability, isOfItem = false): Asked {
  const { principal, now } = planned.request;
  const known = isOfItem ? newFacts() : planned.request.facts;
  const situation = situationOf(
    catalog,
    { ...planned.request, facts: known },
    new World({ facts: known, principal, now }),
  );
  const taken = [...capability.needs, ...capability.optional].filter((name) => Object.hasOwn(known, name));
  const facts = newFacts(Object.fromEntries(taken.map((name) => [name, known[name]])));
  const view = viewStep({ capability, facts, pending: pendingFor(situation, capability), principal, now });
  return { view, facts, untrusted: isUntrusted(catalog, capability) };
}
