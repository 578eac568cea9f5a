import { FACTS_UNREAD } from "../../model/decision.js";
import type { RecordedError } from "../../model/events.js";
import { isDenial } from "../../model/run.js";
import { judgeStep } from "../../policy/step.js";
import type { Session } from "../session.js";
import { isToolCall, toolOf } from "../state/run-state.js";
import type { Step } from "../state/step.js";
import type { Track } from "../state/track.js";
import { recordDenial } from "./denial.js";
import { gather, viewOf } from "./gather.js";

/**
 * For a run that is about to fail. A call is told `DENIED` (see `noticeOf`) also where its own step was never judged,
 * as when a read that its rules need has failed.
 */
export function recordDeniedCall(session: Session, error: RecordedError): void {
  const { state } = session;
  if (!isToolCall(state)) return;
  const steps = [...state.steps.values()];
  const own = steps.filter((step) => step.capabilityId === toolOf(state));
  const latest = own.at(-1);
  if (latest === undefined || own.some((step) => step.wasDenied)) return;
  const lacksFacts =
    own.every((step) => step.sendings === 0) && steps.some((step) => step.error && !own.includes(step));
  if (lacksFacts || isDenial(error.code))
    recordDenial(session, latest, { ...error, code: lacksFacts ? FACTS_UNREAD : "NO_PLAN" }, {});
}

/** Policy has left a replan no way. The planner answers in sentences, so policy is asked again for its rules. */
export function recordDeniedRest(session: Session, track: Track, error: RecordedError): void {
  const unsent = track.steps.filter((step) => step.status === "PENDING" && !step.doubt);
  const denied = unsent.flatMap((step) => {
    const rules = policiesAgainst(session, step);
    return rules === undefined ? [] : { step, rules };
  });
  for (const { step, rules } of denied) recordDenial(session, step, error, { rules });
  const write = denied.length === 0 ? unsent.find((step) => step.isWrite) : undefined;
  if (write !== undefined) recordDenial(session, write, { ...error, code: "NO_PLAN" }, {});
}

/** Nothing unless policy denies it whatever is still unknown. */
function policiesAgainst(session: Session, step: Step): readonly string[] | undefined {
  const capability = session.capabilityOf(step);
  if (capability === undefined) return undefined;
  const { catalog, policy } = session.world;
  const gathered = gather(session, step);
  const { outcome, policyIds } = judgeStep(viewOf(session, capability, gathered), policy, {
    agent: catalog.agents.get(step.planned?.agentId ?? ""),
    records: 1,
    reusedEvidence: false,
    untrusted: gathered.untrusted || (gathered.pending === undefined ? false : undefined),
  });
  return outcome === "deny" ? policyIds : undefined;
}
