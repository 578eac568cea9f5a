import type { RemainderPlanner } from "../engines/answers.js";
import type { Environment } from "../engines/compiled-catalog.js";
import { isRecord } from "../model/facts.js";
import type { Session } from "../runtime/session.js";
import type { RunState } from "../runtime/state/run-state.js";
import type { Vault } from "../runtime/vault.js";

/** The words that started a run. They are kept in its context, and erased with its other values. */
export function wordsOf({ created }: RunState, vault: Vault): string | undefined {
  const context = created.context === undefined ? undefined : vault.get(created.context);
  return isRecord(context) && typeof context.ask === "string" ? context.ask : undefined;
}

/** Repairs without a model first. Only a plan that a model wrote goes back to one, and only when a step has failed. */
export function remainderPlannerOf(env: Environment): RemainderPlanner {
  return async (session, request) => {
    const { repairRemainder } = await import("../engines/remainder/repair.js");
    const planning = repairRemainder(session, request);
    const words =
      planning.status === "NO_PLAN" && mayConsult(session) ? wordsOf(session.state, session.vault) : undefined;
    if (words === undefined) return { planning };
    const { proposeRemainder } = await import("./remainder.js");
    return proposeRemainder({ session, request, words, env });
  };
}

/** A refusal of authority is final: a model would only be looking for a way round it. */
function mayConsult({ state }: Session): boolean {
  const cause = state.root.invalid?.cause;
  const hasFailed = cause?.status === "FAILED" && cause.error?.class !== "AUTHORIZATION_ERROR";
  return hasFailed && state.created.usage?.modelCalls !== undefined;
}
