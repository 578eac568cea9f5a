import { isWrite } from "../../model/capability.js";
import { FACTS_UNREAD } from "../../model/decision.js";
import { isDenial } from "../../model/run.js";
import { readSources } from "../../runtime/repair/refresh.js";
import { viewOf } from "../../runtime/steps/gather.js";
import { inputFor } from "../../runtime/steps/input.js";
import { objectionTo, recalledBy } from "../../runtime/steps/judge.js";
import { nameWithTwoValues } from "../../runtime/steps/same-values.js";
import { hasOtherInputSchema, refusalOfRequest } from "./misfits.js";
import { obstacleAmongNeeds } from "./needs.js";
import { allowing, denialFor, denying, type Occasion } from "./occasion.js";
import { askPolicyAgain, type Retrial } from "./policy-question.js";
import { hasOpenGuards } from "./reads.js";
import { isDenied, NO_PLAN_KNOWN, type Outcome } from "./report.js";
import { whateverIsTrusted } from "./suppositions.js";
import { denialForUnread, isNoLongerNeeded } from "./unread.js";

const ERASED: Outcome = { missing: ["(erased)"] };

/** Whether it is a denial that came from how things stood, whatever the rules, such as a pause or a revoked authority. */
export function isStanding(occasion: Occasion): boolean {
  const { session, step, was, code } = occasion;
  if (code === "VALIDATION_ERROR") return !hasOtherInputSchema(occasion);
  const isByRules =
    code === "NO_PLAN" ? was.rules.length > 0 : code === undefined || code === FACTS_UNREAD || isDenial(code);
  if (!isByRules) return true;
  return was.verdict === "DENY" && nameWithTwoValues(session, step) !== undefined;
}

/** What the runtime would have said on this occasion. `retrial` is absent if the tried catalog lacks the capability. */
export function rejudge(occasion: Occasion, retrial: Retrial | undefined): Outcome {
  const { step, was, code } = occasion;
  if (occasion.erased) return ERASED;
  if (isStanding(occasion)) return was;
  const ofPlan = code === "NO_PLAN" ? denialOfPlan(occasion) : undefined;
  if (ofPlan !== undefined) return ofPlan;
  const own = whateverIsTrusted(occasion, retrial, () => byRules(occasion, retrial));
  if (code === FACTS_UNREAD && !isDenied(own)) return denialForUnread(occasion) ?? own;
  // The read is all that is on record of a request that may now go through.
  const standsForRequest = isDenied(own) && !step.isWrite && !occasion.namesWrites;
  return standsForRequest && isNoLongerNeeded(occasion) ? NO_PLAN_KNOWN : own;
}

function byRules(occasion: Occasion, retrial: Retrial | undefined): Outcome {
  const { session, step, was, worlds } = occasion;
  if (worlds.obstacle !== undefined) return denying([], worlds.obstacle);
  if (retrial === undefined) return denying([], `"${step.capabilityId}" is not in the catalog.`);
  const refusal = refusalOfRequest(occasion);
  if (refusal !== undefined) return refusal;

  const { capability, current, totals, claims } = retrial;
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
  const isUnchecked = judged.gathered.pending !== undefined;
  const made = isUnchecked || !step.isWrite ? undefined : inputFor(session, judged);
  if (made !== undefined && "problem" in made) return denying([], made.problem);
  const obstacle = obstacleAmongNeeds(occasion, retrial);
  if (obstacle !== undefined) return obstacle;
  const { outcome, confirmations, policyIds } = judged.decision;
  const isOpen =
    outcome === "conditional" || (isGuarded && hasOpenGuards(view)) || (isUnchecked && hasOtherInputSchema(occasion));
  // What a denied step still waited for never came.
  const missing = was.verdict === "DENY" ? [...(current.pending ?? [])] : retrial.missing;
  if (isOpen && missing.length > 0) return { missing: missing.toSorted() };
  return allowing(isWrite(capability) ? confirmations : [], policyIds);
}

/** No plan is on record for a constraint on whole plans to judge, so its denial stands unless it is changed or gone. */
function denialOfPlan({ was, worlds }: Occasion): Outcome | undefined {
  const [id] = was.rules;
  const [then, now] = [worlds.recorded, worlds.tried.catalog].map(({ planConstraints }) =>
    planConstraints.find((constraint) => constraint.id === id && constraint.hard),
  );
  if (now?.expression === then?.expression) return was;
  return now && NO_PLAN_KNOWN;
}

/** Not for a write in doubt, which may have changed what they read, nor for a compensation before its own reads. */
function guardsApply({ session, step, event }: Occasion): boolean {
  if (step.doubt) return false;
  return !(event.type === "CONFIRMATION_REQUESTED" && step.compensates && readSources(session, step).length > 0);
}
