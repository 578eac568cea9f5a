import type { RunEvent } from "../../model/events.js";
import type { RunError } from "../../model/run.js";
import type { Vault } from "../../runtime/vault.js";
import { SCRIPTED } from "./stand-ins.js";

export type Cause = Pick<RunError, "code" | "message">;

const CODES = ["CONSTRAINT_UNKNOWN", "CONDITION_UNKNOWN", "INVALID_ITEMS"];
/** Policy has one code for every denial, so its reason tells. A reason quotes no value. */
const OF_POLICY =
  /failed to evaluate|could not be evaluated|cannot judge context\.|cannot be judged|the total "[^"]*" cannot be read/;
/** An `expect` that is not met has a reason only if it could not be evaluated. */
const OF_EXPECT = /^The result does not meet `.*` \(.*\)\.$/s;

/** Whether a rule or an `each` stopped a run because it could not be evaluated, and not because it said no. */
export function isUndecided({ code, message }: Cause): boolean {
  return CODES.includes(code) || (code === "POLICY_DENIED" && OF_POLICY.test(message));
}

export function undecidedRules(causes: readonly Cause[]): Cause[] {
  return causes.filter(isUndecided).map(({ code, message }) => ({
    code,
    message: code === "INVALID_ITEMS" ? message : `A rule could not be evaluated. ${message}`,
  }));
}

/** The steps that failed on the case's data, as when an `extract` finds nothing, even if another took their place. */
export function undecidedSteps(events: readonly RunEvent[], vault: Vault): Cause[] {
  return events.flatMap((event) => {
    if (event.type !== "PLAN_STEP_FAILED") return [];
    const message = String(vault.get(event.message));
    const isOfData = event.class === "VALIDATION_ERROR" ? !message.includes(SCRIPTED) : OF_EXPECT.test(message);
    return isOfData ? { code: event.class, message: `"${event.capabilityId}" could not use its data. ${message}` } : [];
  });
}
