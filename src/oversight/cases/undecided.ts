import type { RunError } from "../../model/run.js";

export type Cause = Pick<RunError, "code" | "message">;

const CODES = ["CONSTRAINT_UNKNOWN", "CONDITION_UNKNOWN"];
/** Policy has one code for every denial, so its reason tells. A reason quotes no value. */
const OF_POLICY =
  /failed to evaluate|could not be evaluated|cannot judge context\.|cannot be judged|the total "[^"]*" cannot be read/;

/** Whether a rule stopped a step because it could not be evaluated, and not because it said no. */
export function isUndecided({ code, message }: Cause): boolean {
  return CODES.includes(code) || (code === "POLICY_DENIED" && OF_POLICY.test(message));
}
