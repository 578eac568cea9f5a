import type { LearningContext } from "../learning/advisers.js";
import type { StoredRelease } from "../learning/releases/release.js";
import type { Principal } from "../model/principal.js";
import type { Trial } from "../model/released.js";
import type { RunOptions } from "../runs/options.js";
import { taskOf } from "../runs/trials.js";
import { type GoalPhrase, resolveByPhrases, type TriggerQuery } from "./triggers.js";

/** Or else an arm whose requests never start a run would seem free of all that can go wrong in one. */
const EVERY_HARM = { failed: true, corrected: true, clarified: true, replanned: true, slow: true };

/** The released trigger phrases, as they stand for one request in words. */
export interface ReleasedTriggers {
  phrases: readonly GoalPhrase[];
  /** The trials of the phrases that match it, once the goal that it resolved to is known. */
  trials(goalId: string | undefined): Trial[];
  noteNoRun(goalId: string | undefined): Promise<void>;
}

export async function releasedTriggers(
  context: LearningContext,
  query: TriggerQuery,
  { tenant, user }: Principal,
  recorded: RunOptions["context"],
): Promise<ReleasedTriggers> {
  const releases = (await context.storage.memoryIfAny())?.releases;
  const standings = (await releases?.triggers(tenant, () => taskOf({ context: recorded }, [user, query.words]))) ?? [];
  const tried = standings.filter(({ candidate }) => resolveByPhrases(query, phrasesIn(candidate)) !== undefined);
  const trials = (goalId: string | undefined): Trial[] =>
    tried.flatMap(({ trial, candidate }) => {
      if (trial === undefined || candidate?.status !== "SHADOW") return trial ?? [];
      return { ...trial, shadow: { differs: phrasesIn(candidate)[0]?.goalId !== goalId, savedMs: 0 } };
    });
  return {
    phrases: standings.flatMap(({ inForce }) => phrasesIn(inForce)),
    trials,
    async noteNoRun(goalId) {
      if (tried.length > 0) await releases?.noteOutcome(tenant, trials(goalId), EVERY_HARM);
    },
  };
}

function phrasesIn(release: StoredRelease | undefined): GoalPhrase[] {
  const artifact = release?.artifact;
  return artifact?.kind === "trigger" ? [{ goalId: artifact.goal, phrase: artifact.phrase }] : [];
}
