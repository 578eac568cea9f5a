import { BARE_CONFIRMATION } from "../../policy/decision.js";
import type { StepView } from "../../policy/step.js";
import { approvalOf } from "../confirmation/coverage.js";
import { meansTheSame } from "../confirmation/meaning.js";
import { vouchesForEarlier } from "../confirmation/vouching.js";
import { restsOnList } from "../items/refresh-items.js";
import type { Session } from "../session.js";
import type { Source, Step } from "../state/step.js";
import { failUnsent } from "../steps/fail.js";
import { type Gathered, gatherSources, viewOf, withTimeSetAside, withValues } from "../steps/gather.js";
import { type Allowed, askPolicy, type Objection, objectionTo } from "../steps/judge.js";
import { upholdObjection } from "../steps/object.js";
import { readSources, readsBehind } from "./refresh.js";

/**
 * The second reading for a write whose values can no longer change: a compensation, or one that is in doubt and is
 * about to be sent again. Returns whether it may go now. If the world has moved on, its check or a person decides.
 */
export function standsAfterWait(session: Session, allowed: Allowed): boolean {
  const { step, gathered } = allowed;
  const overtakenAt = whenOvertaken(session, allowed);
  if (overtakenAt !== undefined && !canReadAlone(session, step)) {
    upholdObjection(session, step, changed("Another run has since written its resource, so it is not sent again"));
    return false;
  }
  const sources = currentSources(session, allowed, overtakenAt);
  if (sources === undefined) return false;
  const fresh = withValues(session, gathered, gatherSources(session, step.track, sources).refs);
  if (step.doubt && fresh === gathered) return true;
  const objection = step.doubt
    ? againstResending(session, allowed, fresh, sources, overtakenAt !== undefined)
    : againstUndoing(session, allowed, fresh);
  if (objection !== undefined) upholdObjection(session, step, objection);
  return objection === undefined;
}

/** For a write in doubt that lost its lock: the position at which another run was found to have written its resource. */
function whenOvertaken({ traffic }: Session, { step, decision }: Allowed): number | undefined {
  const position = step.doubt ? traffic.changedElsewhere(decision.resources) : -1;
  return position >= step.checkedAtPosition ? position : undefined;
}

/** Neither evidence nor a list is read again for one write. */
function canReadAlone(session: Session, write: Step): boolean {
  const reads = readsBehind(readSources(session, write).flatMap((source) => source.step ?? []));
  return !reads.some((read) => read.planned?.reuses) && !restsOnList(session, write);
}

/** Where the facts that a write rests on stand as read since the last wait. Nothing, while they do not yet. */
function currentSources(
  session: Session,
  { step, capability, view }: Allowed,
  overtakenAt: number | undefined,
): readonly Source[] | undefined {
  const { copies } = step;
  if (copies?.steps.some((copy) => copy.isUnfinished)) return undefined;
  const waits = session.state.waitsOf(step.track);
  const isOvertaken = (read: Step): boolean =>
    overtakenAt !== undefined && read.holds && read.checkedAtPosition <= overtakenAt;
  if (copies?.waits === waits && !copies.steps.some(isOvertaken)) {
    const failed = copies.steps.find((copy) => copy.status === "FAILED");
    if (failed === undefined) return copies.sources;
    const message = `"${failed.capabilityId}", on which it rests, could not be read again (${failed.error?.class})`;
    failUnsent(session, step, "SYSTEM_ERROR", message);
    return undefined;
  }
  const sources = readSources(session, step);
  const reads = readsBehind(sources.flatMap((source) => source.step ?? [])).filter((read) => !read.planned?.reuses);
  // With no wait, only its own write has changed things. That is no reason to hold it back, but may be one to send it.
  const mayBeHeldBack = !step.doubt && (capability.skipWhen !== undefined || objectionTo(step, view) !== undefined);
  const force = reads.some(isOvertaken) || undefined;
  if (!force && reads.every((read) => read.checkedAfterWaits === waits && !mayBeHeldBack)) return sources;
  const facts = sources.flatMap(({ name, step: read, fact, path = [] }) =>
    read !== undefined && reads.includes(read) ? [[name, read.id, fact, path] as const] : [],
  );
  session.emit("READS_COPIED", { stepId: step.id, readIds: reads.map(({ id }) => id), facts, force });
  return undefined;
}

/**
 * The write may itself have made its guards false. Only a check can tell, so without one they are left out of it.
 * So they are in a batch, which goes again whole or not at all: an item that was applied must not hold back the rest.
 * Neither holds once another run has written the resource.
 */
function againstResending(
  session: Session,
  { step, capability, gathered }: Allowed,
  fresh: Gathered,
  sources: readonly Source[],
  isOvertaken: boolean,
): Objection | undefined {
  const timeless = withTimeSetAside(session, { sources, track: step.track }, fresh, gathered.refs);
  const passes = (view: StepView): boolean => objectionTo(step, view) === undefined;
  const readings = { step, capability, earlier: gathered, fresh: timeless };
  const isUnchecked = step.verifier === undefined || step.batchKey !== undefined;
  const heedsGuards = isOvertaken || !isUnchecked;
  const isGuarded =
    (isUnchecked && step.hasOtherSubject) ||
    (heedsGuards && (!passes(viewOf(session, capability, fresh)) || !vouchesForEarlier(session, readings, passes)));
  if (!isGuarded && meansTheSame(session, capability, gathered, timeless)) return undefined;
  return changed("What it rests on has changed since it was sent, so it is not sent again");
}

/** Its write has changed the record on purpose, so a difference as such is no objection. */
function againstUndoing(
  session: Session,
  { step, capability, decision }: Allowed,
  fresh: Gathered,
): Objection | undefined {
  if (step.hasOtherSubject) return changed("What it rests on is now about another record than its write was.");
  const judged =
    objectionTo(step, viewOf(session, capability, fresh)) ??
    askPolicy(session, { step, capability, gathered: fresh, totals: [] }, 1);
  if (judged.verdict !== "allowed") return judged;
  const met = [...decision.confirmations, ...(approvalOf(step)?.confirmations ?? [])];
  const lacking = judged.decision.confirmations.find((role) =>
    role === BARE_CONFIRMATION ? met.length === 0 : !met.includes(role),
  );
  if (lacking === undefined) return undefined;
  return changed(
    `What it rests on has changed, and policy now wants a confirmation${lacking && ` by the role "${lacking}"`}.`,
  );
}

function changed(message: string): Objection {
  return { verdict: "refused", code: "RESOURCE_STATE_CHANGED", message };
}
