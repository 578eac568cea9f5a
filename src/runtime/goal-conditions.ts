import { compileExpression } from "../policy/expression.js";
import type { Session } from "./session.js";
import type { OpenBranch, Track } from "./state/track.js";

/**
 * A track's branches. A replan decides the goal's conditions on what has been read, and so lists no branch for them.
 * Until the track has written they may still change, so they are added here.
 */
export function branchesOf(session: Session, track: Track): readonly OpenBranch[] {
  const { branches, goalId = "" } = track;
  if (track.generation <= 1 || track.applied.length + track.doubts.size > 0) return branches;
  const entries = session.world.catalog.goals.get(goalId)?.achieve ?? [];
  const decided = entries.flatMap(({ fact, when }): OpenBranch[] => {
    if (when === undefined || branches.some((branch) => branch.fact === fact)) return [];
    const isSought = track.outputs.some((output) => output.fact === fact && output.step?.isUnfinished);
    if (!isSought || entries.filter((entry) => entry.fact === fact).length > 1) return [];
    const sources = compileExpression(when).facts.map((name) => ({
      name,
      fact: name,
      step: track.providers.get(name),
    }));
    const isAtHand = sources.every(({ name, step }) => step !== undefined || track.inputs.has(name));
    return isAtHand ? [{ expression: when, step: undefined, fact, sources }] : [];
  });
  return [...branches, ...decided];
}
