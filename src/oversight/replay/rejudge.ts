import { isWrite } from "../../model/capability.js";
import { isDenial } from "../../model/run.js";
import { checkGuards } from "../../policy/step.js";
import { readSources } from "../../runtime/repair/refresh.js";
import { viewOf } from "../../runtime/steps/gather.js";
import { objectionTo, recalledBy } from "../../runtime/steps/judge.js";
import { nameWithTwoValues } from "../../runtime/steps/same-values.js";
import { obstacleAmongNeeds } from "./needs.js";
import { allowing, denialFor, denying, type Occasion } from "./occasion.js";
import { askPolicyAgain, type Retrial } from "./policy-question.js";
import type { Outcome } from "./report.js";

const ERASED: Outcome = { missing: ["(erased)"] };

/** What the runtime would have said on this occasion. `retrial` is absent if the tried catalog lacks the capability. */
export function rejudge(occasion: Occasion, retrial: Retrial | undefined): Outcome {
  const { session, step, was, worlds } = occasion;
  if (occasion.erased) return ERASED;
  // No rule of a catalog says no to these.
  if (isStanding(occasion) || (was.verdict === "DENY" && nameWithTwoValues(session, step))) return was;
  const ofPlan = occasion.code === "NO_PLAN" ? denialOfPlan(occasion) : undefined;
  if (ofPlan !== undefined) return ofPlan;
  if (worlds.obstacle !== undefined) return denying([], worlds.obstacle);
  if (retrial === undefined) return denying([], `"${step.capabilityId}" is not in the catalog.`);

  const { capability, current, missing, totals, claims } = retrial;
  const plain = viewOf(session, capability, current);
  const figures = step.compensates === undefined ? recalledBy(session, totals).totals : undefined;
  const view = { ...plain, scope: { ...plain.scope, totals: figures } };
  const isGuarded = guardsApply(occasion);
  const objection = isGuarded ? objectionTo(step, view) : undefined;
  if (objection !== undefined) return denialFor(objection);
  const unfit = claims.unreadable ?? totals?.find(({ used, adds }) => !Number.isSafeInteger(used + adds))?.id;
  if (unfit !== undefined) return denying([`total:${unfit}`], `The total "${unfit}" cannot be read.`);

  const judged = askPolicyAgain(occasion, retrial);
  if (judged.verdict !== "allowed") return denialFor(judged);
  const obstacle = obstacleAmongNeeds(occasion, retrial);
  if (obstacle !== undefined) return obstacle;
  const { outcome, confirmations, policyIds } = judged.decision;
  const isOpen = outcome === "conditional" || (isGuarded && checkGuards(view).truth !== "true");
  if (isOpen && missing.length > 0) return { missing: missing.toSorted() };
  return allowing(isWrite(capability) ? confirmations : [], policyIds);
}

/** A denial that came from how things stood, whatever the rules: a pause, a revoked authority, a read that failed. */
function isStanding({ code }: Occasion): boolean {
  return code !== undefined && code !== "NO_PLAN" && !isDenial(code);
}

/** No plan is on record for a constraint on whole plans to judge, so its denial stands unless it is changed or gone. */
function denialOfPlan({ was, worlds }: Occasion): Outcome | undefined {
  const [id] = was.rules;
  if (id === undefined) return was;
  const [then, now] = [worlds.recorded, worlds.tried.catalog].map(({ planConstraints }) =>
    planConstraints.find((constraint) => constraint.id === id && constraint.hard),
  );
  if (now?.expression === then?.expression) return was;
  return now && { missing: ["(a plan)"] };
}

/** Not for a write in doubt, which may have changed what they read, nor for a compensation before its own reads. */
function guardsApply({ session, step, event }: Occasion): boolean {
  if (step.doubt) return false;
  return !(event.type === "CONFIRMATION_REQUESTED" && step.compensates && readSources(session, step).length > 0);
}
