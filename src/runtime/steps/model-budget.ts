import type { Capability } from "../../model/capability.js";
import type { Session } from "../session.js";
import type { Step } from "../state/step.js";

/** What is left of `maxLLMCalls`. Every attempt at a step counts from its start, so a crash or a cancel hides none. */
export function modelCallsLeft({ world, state, spent }: Session): number {
  return world.catalog.limits.maxLLMCalls - state.planningModelCalls - spent.modelCalls;
}

export function tokensLeft({ world, state }: Session): number | undefined {
  const { maxTokens } = world.catalog.limits;
  if (maxTokens === undefined) return undefined;
  return maxTokens - (state.usage?.inputTokens ?? 0) - (state.usage?.outputTokens ?? 0);
}

/** Says why the step may not call a model, if it may not. What checks or undoes a write is always owed. */
export function modelOverrun(session: Session, step: Step, { modelCalls }: Capability): string | undefined {
  if (modelCalls === 0 || step.verifies !== undefined || step.compensates !== undefined) return undefined;
  if (modelCalls <= modelCallsLeft(session)) return undefined;
  return `It would take the run past its maxLLMCalls of ${session.world.catalog.limits.maxLLMCalls}.`;
}

/** Under `maxTokens`, `llm` steps take turns: two at once could each spend all that is left. */
export function waitsForModel(session: Session, step: Step): boolean {
  if (session.world.catalog.limits.maxTokens === undefined) return false;
  const callsModel = (other: Step): boolean => session.capabilityOf(other)?.run?.kind === "llm";
  if (!callsModel(step) || ![...session.outstanding.values()].some(({ steps }) => steps.some(callsModel))) return false;
  session.awaitingModel.add(step.track);
  return true;
}

/** Call when a call has ended. */
export function passModelOn({ awaitingModel, state }: Session): void {
  if (awaitingModel.size === 0) return;
  for (const track of awaitingModel) state.dirty.add(track);
  awaitingModel.clear();
}
