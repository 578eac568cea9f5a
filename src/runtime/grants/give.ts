import { RumoError } from "../../model/diagnostic.js";
import { sha256 } from "../../model/digest.js";
import type { ListedWrite, RunEvent } from "../../model/events.js";
import { GRANT_LIMITS, type GrantTerms } from "../../model/grant.js";
import { changedPins } from "../../planner/pins.js";
import { sortedDistinct } from "../../policy/combination.js";
import { isCritical } from "../../policy/critical.js";
import type { Approve } from "../actions/action.js";
import { rolesAmong } from "../confirmation/approvers.js";
import type { Session } from "../session.js";
import type { RunState } from "../state/run-state.js";
import { grantPins } from "./terms.js";

type Request = RunEvent<"CONFIRMATION_REQUESTED">;

function askingWrites({ writes }: Request): ListedWrite[] {
  return writes.filter(({ confirmations }) => confirmations.length > 0);
}

/** Why an approval of this confirmation cannot make a grant, if it cannot. It needs no catalog. */
export function whyNotGrantable(state: RunState, request: Request): string | undefined {
  const [role] = rolesAmong(request.confirmations);
  if (role !== undefined) return `it needs the role "${role}"`;
  const asking = askingWrites(request);
  const critical = asking.find(isCritical);
  if (critical !== undefined)
    return `"${critical.capabilityId}" is ${critical.effect === "irreversible" ? "irreversible" : "CRITICAL"}`;
  if (request.risk === "CRITICAL") return "its risk is CRITICAL";
  if (state.created.corrects !== undefined) return "it corrects an earlier write, which only a person can judge";
  if (asking.some(({ stepId }) => state.steps.isCompensation(stepId))) return "it undoes a write";
  const ids = sortedDistinct(asking.map(({ capabilityId }) => capabilityId)).map((id) => `"${id}"`);
  if (ids.length === 0) return "none of the writes that it lists needs a confirmation itself";
  if (ids.length > 1) return `a grant is for one capability, and this confirms ${ids.join(" and ")}`;
  return state.created.grantee === undefined ? "an earlier release of Rumo started its run" : undefined;
}

/** The grant that this approval is to make, if any. It throws if there can be none, which refuses the approval too. */
export function grantAskedFor(session: Session, request: Request, { grant }: Approve): GrantTerms | undefined {
  if (grant === undefined) return undefined;
  const { state, now } = session;
  const reason = whyNotGrantable(state, request) ?? changeOfRules(session, request);
  if (reason !== undefined) {
    const message = `This confirmation cannot make a grant: ${reason}. Nothing was approved. Approve it without one.`;
    throw new RumoError("conflict", "NOT_GRANTABLE", message);
  }
  const asking = askingWrites(request);
  const { capabilityId } = asking[0] as ListedWrite;
  const { forMs = GRANT_LIMITS.defaultMs, times = GRANT_LIMITS.defaultTimes } = grant;
  return {
    id: `gr_${sha256(JSON.stringify([request.fingerprint, state.position])).slice(0, 20)}`,
    runId: state.runId,
    capabilityId,
    pins: grantPins(session, capabilityId),
    asking: sortedDistinct(asking.flatMap((write) => write.asking ?? [])),
    givenAt: now,
    expiresAt: now + forMs,
    times,
  };
}

/** The grant would be pinned to rules under which its giver was shown nothing. */
function changeOfRules({ state, world }: Session, { writes }: Request): string | undefined {
  const plans = new Set(writes.flatMap(({ stepId }) => state.step(stepId).track.plan ?? []));
  const [change] = [...plans].flatMap((plan) => changedPins(world.catalog, state.principal.tenant, plan));
  return change && `the catalog has changed since it was asked (${change.what})`;
}
