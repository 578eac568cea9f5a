import { planningOf } from "../engines/remainder/judge.js";
import { acceptRemainder } from "../engines/remainder/proposed.js";
import type { Env } from "../handlers/environment.js";
import { Models } from "../handlers/models/configuration.js";
import { Meter } from "../handlers/models/meter.js";
import { type Capability, isWrite } from "../model/capability.js";
import { RumoError } from "../model/diagnostic.js";
import type { Usage } from "../model/failure.js";
import type { PlanningResult } from "../model/planning.js";
import type { PlanDocument, PlanProblem } from "../model/validation.js";
import { standsInFor } from "../planner/allow/replacement.js";
import { proposalOf } from "../planner/validate/proposal.js";
import type { RemainderRequest } from "../runtime/protocol.js";
import type { Session } from "../runtime/session.js";
import { modelCallsLeft, tokensLeft } from "../runtime/steps/model-budget.js";
import { converse, rejection, type Verdict } from "./dialogue.js";
import { allowedFor, notOffered, relevantCapabilities } from "./offer.js";
import { briefing, describeCapability, REMAINDER_INSTRUCTIONS, stepsForJudge } from "./prompts.js";
import { RunReport } from "./run-report.js";

const WATCH_EVERY_MS = 100;

export interface Replanning {
  session: Session;
  request: RemainderRequest;
  words: string;
  env: Env;
}

/** Asks a model for the rest of a run whose step has failed. If the model cannot be reached, there is no plan. */
export async function proposeRemainder(replanning: Replanning): Promise<{ planning: PlanningResult; usage?: Usage }> {
  const { session } = replanning;
  // The run may be cancelled, or its engine closed, while the model writes.
  const unwanted = new AbortController();
  const watch = setInterval(() => {
    if (session.suspended || session.state.cancelled || !session.replanning.has(session.state.root)) unwanted.abort();
  }, WATCH_EVERY_MS);
  const meter = new Meter({ calls: modelCallsLeft(session), tokens: tokensLeft(session) }, unwanted.signal);
  let verdict: Verdict<PlanningResult>;
  try {
    verdict = await consult(replanning, meter);
  } catch (error) {
    if (!(error instanceof RumoError)) throw error;
    verdict = rejection(error.code, error.message);
  } finally {
    clearInterval(watch);
  }
  const planning = "result" in verdict ? verdict.result : planningOf({ valid: false, problems: verdict.problems });
  return { planning, usage: meter.usage.modelCalls === undefined ? undefined : meter.usage };
}

function consult(replanning: Replanning, meter: Meter): Promise<Verdict<PlanningResult>> {
  const { session, request, words, env } = replanning;
  const { catalog } = session.world;
  const models = new Models(catalog, env, request.principal);
  const report = new RunReport(session, words);
  const offered = offerFor(replanning, report);
  const capabilities = offered.map((capability) => describeCapability(catalog, capability));
  const situation = { capabilities, request: words, ...report.sections };
  return converse<PlanningResult>({
    planner: models.require("planner", "Replanning needs the model that wrote the plan."),
    judge: models.find("judge"),
    meter,
    instructions: REMAINDER_INSTRUCTIONS,
    briefing: briefing(situation),
    examine(answer) {
      if (answer.steps == null && answer.question != null) {
        return { result: planningOf({ valid: false, ...rejection("NO_PLAN", "The model found no other way.") }) };
      }
      const document = report.restore(answer) as unknown as PlanDocument;
      const { planning, problems } = acceptRemainder(session, request, document);
      if (planning.selectedPlan === undefined) return { problems };
      const strays = notOffered(proposalOf(document, []), offered);
      if (strays.length > 0) return { problems: strays };
      const steps = stepsForJudge(answer as unknown as PlanDocument);
      return { result: planning, forJudge: { ...situation, proposedInPlaceOfLeft: steps } };
    },
    tell,
  });
}

/** Reads, and only those writes that stand in for one that is still to be sent. */
function offerFor({ session, request, words }: Replanning, report: RunReport): Capability[] {
  const { catalog } = session.world;
  const left = report.left.flatMap(({ capabilityId }) => catalog.capabilities.get(capabilityId) ?? []);
  const standsIn = (write: Capability): boolean => left.some((old) => isWrite(old) && standsInFor(catalog, write, old));
  const unavailable = session.state.created.down?.map((capabilityId) => ({ capabilityId, reason: "it is down" }));
  const isAllowed = allowedFor(session.world, { ...request, conditions: { unavailable } });
  const allows = (capability: Capability): boolean =>
    (!isWrite(capability) || standsIn(capability)) && isAllowed(capability);
  const rivals = left.flatMap(({ provides }) => provides.flatMap((fact) => catalog.providers.get(fact) ?? []));
  const fallbacks = [...catalog.capabilities.values()].filter(({ fallbackFor }) => fallbackFor.length > 0);
  return relevantCapabilities(catalog, words, allows, [...left, ...fallbacks, ...new Set(rivals)]);
}

/** Once steps have run, a message may quote what they returned. Only the judge's cannot: it has seen none of it. */
function tell({ code, message, stepId, constraintId, path }: PlanProblem): object {
  return { code, stepId, constraintId, path, message: code === "JUDGE_REJECTED" ? message : undefined };
}
