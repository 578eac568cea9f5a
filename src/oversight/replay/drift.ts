import type { RunState } from "../../runtime/state/run-state.js";
import type { Source, Step } from "../../runtime/state/step.js";
import type { Track } from "../../runtime/state/track.js";
import { makeAlike, versionsOf } from "./recipes.js";
import type { Worlds } from "./worlds.js";

/** How a recorded fact would differ under the tried catalog, through an edit of its own or of one that it came from. */
export interface Drift {
  /** It is made in another way, so the recorded value says nothing. */
  isRemade?: boolean | undefined;
  /** It has gained an `untrusted` mark, or lost one. */
  gainsMark?: boolean | undefined;
  losesMark?: boolean | undefined;
}

export function combined(drifts: readonly Drift[]): Drift {
  return {
    isRemade: drifts.some(({ isRemade }) => isRemade),
    gainsMark: drifts.some(({ gainsMark }) => gainsMark),
    losesMark: drifts.some(({ losesMark }) => losesMark),
  };
}

/** The drift of one run's facts, as its steps complete. */
export class Drifts {
  readonly #state: RunState;
  readonly #outputs = new Map<Step, Map<string, Drift>>();

  constructor(state: RunState) {
    this.#state = state;
  }

  noteCompleted(worlds: Worlds, step: Step): void {
    const [then, now] = versionsOf(worlds, step);
    if (then === undefined) return;
    const taken = step.sources.map((source): Drift => {
      const drift = this.of(worlds, step.track, source);
      return then.callFacts.includes(source.name) ? drift : { ...drift, isRemade: false };
    });
    // As in the runtime, a mark on one of its facts is a mark on all.
    const marks = [markDrift(then.untrusted, now?.untrusted), ...then.provides.map((fact) => declared(worlds, fact))];
    const shared = combined([...taken, ...marks]);
    const outputs = then.provides.map((fact): [string, Drift] => [
      fact,
      makeAlike(then, now, fact) ? shared : { ...shared, isRemade: true },
    ]);
    this.#outputs.set(step, new Map(outputs));
  }

  of(worlds: Worlds, track: Track, { name, fact, step, fixed }: Source): Drift {
    const provider = step ?? (fixed && track.providers.get(fact));
    if (provider !== undefined) return this.#outputs.get(provider)?.get(fact) ?? {};
    const own = declared(worlds, name);
    return track.item === undefined ? own : combined([own, this.#ofItemInput(worlds, fact)]);
  }

  #ofItemInput(worlds: Worlds, fact: string): Drift {
    const { root } = this.#state;
    const [then, now] = [worlds.recorded, worlds.tried.catalog].map(({ goals }) => goals.get(root.goalId ?? "")?.each);
    const isRemade = then?.in !== now?.in || then?.with[fact] !== now?.with[fact];
    return combined([{ isRemade }, ...root.outputs.map((source) => this.of(worlds, root, source))]);
  }
}

function declared({ recorded, tried }: Worlds, fact: string): Drift {
  return markDrift(recorded.facts.get(fact)?.untrusted, tried.catalog.facts.get(fact)?.untrusted);
}

function markDrift(then = false, now = false): Drift {
  return { gainsMark: now && !then, losesMark: then && !now };
}
