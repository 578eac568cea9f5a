import { judgeCondition, type Truth } from "../policy/step.js";
import { branchesOf } from "./goal-conditions.js";
import { requestReview } from "./repair/give-up.js";
import { withdraw } from "./repair/withdraw.js";
import type { Session } from "./session.js";
import { reach } from "./state/graph.js";
import type { Source, Step } from "./state/step.js";
import type { OpenBranch, Track } from "./state/track.js";
import { gather, gatherSources, viewOf } from "./steps/gather.js";

/**
 * Decides a track's branches as soon as their facts are there, so that no work is done on a side that
 * is not taken. Returns the conditional facts that are still undecided: their steps must wait.
 */
export function decideBranches(session: Session, track: Track): string[] {
  const undecided: string[] = [];
  for (const branch of branchesOf(session, track)) {
    if (!isOpen(track, branch)) continue;
    const verdict = truthOf(session, track, branch);
    if (verdict.truth === "pending" && branch.step === undefined && branch.fact !== undefined)
      undecided.push(branch.fact);
    if (verdict.truth === "false") {
      leaveBranch(session, track, branch.step);
      break;
    }
    if (verdict.truth === "unknown") {
      const message = `\`${branch.expression}\` cannot be decided: ${verdict.reason}`;
      requestReview(session, track, session.error("CONDITION_UNKNOWN", message, { stepId: branch.step?.id }));
      break;
    }
  }
  return undecided;
}

/** The side that the plan assumed is not taken. What a read on that side gave earlier no longer stands. */
export function leaveBranch(session: Session, track: Track, step: Step | undefined): void {
  if (step?.reopened !== undefined) withdraw(session, [step], "NEW_EVIDENCE");
  session.emit("PLAN_INVALIDATED", { item: track.item, reason: "BRANCH", stepId: step?.id });
}

function isOpen(track: Track, branch: OpenBranch): boolean {
  const { step, fact } = branch;
  if (step !== undefined) return step.status === "PENDING" && !step.doubt;
  return fact !== undefined && track.providers.get(fact)?.holds !== true && !isUnderWay(track, branch);
}

/** The condition held when a write was made on the way to its fact. A later reading may only show that write. */
function isUnderWay(track: Track, { fact, sources }: OpenBranch): boolean {
  if (track.applied.length === 0 || sources.some(({ step }) => step?.afterWrite || step?.isWrite)) return false;
  const providers = track.outputs.flatMap((output) => (output.fact === fact ? (output.step ?? []) : []));
  const work = reach(providers, (step) => step.dependsOn);
  return track.applied.some((write) => work.has(write));
}

function truthOf(session: Session, track: Track, { expression, step, fact, sources }: OpenBranch): Truth {
  const capability = step && session.capabilityOf(step);
  if (step !== undefined && capability !== undefined) {
    const view = viewOf(session, capability, gather(session, step));
    return judgeCondition(capability.when ?? expression, view.scope, view.pending);
  }
  const { facts, pending } = gatherSources(
    session,
    track,
    sources.map((source) => beforeItsWork(session, track, source, fact)),
  );
  return judgeCondition(expression, { facts, principal: session.state.principal, now: session.now }, pending);
}

/** The plan may read a fact again after the very write that it decides on. The reading before that write then counts. */
function beforeItsWork(session: Session, track: Track, source: Source, conditional: string | undefined): Source {
  const earlier = track.providers.get(source.fact);
  if (source.step === undefined || source.step.isDone || earlier === undefined || conditional === undefined)
    return source;
  const awaited = reach([source.step], (step) => step.dependsOn.filter((other) => !other.isDone));
  const circular = [...awaited].some(
    (step) => step.isWrite && session.capabilityOf(step)?.provides.includes(conditional),
  );
  return circular ? { ...source, step: earlier } : source;
}
