import { RumoError } from "../../model/diagnostic.js";
import type { Principal } from "../../model/principal.js";
import type { Choices } from "../../model/run.js";
import type { RunState } from "../state/run-state.js";
import { openQuestions, requireAnswerer } from "./answer.js";
import { requireApprover, requireRejecter } from "./confirm.js";
import { openReviews, requireSettler } from "./settle.js";

/** What a person may do about a run, by the very checks that would judge each action. */
export function choicesOf(state: RunState, by: Principal): Choices {
  const asked = state.status === "AWAITING_CONFIRMATION" ? state.openConfirmation : undefined;
  const isHeld = state.root.hold !== undefined;
  return {
    approve: asked !== undefined && passes(() => requireApprover(state, asked, by)),
    reject: asked !== undefined && passes(() => requireRejecter(state, asked, by)),
    answer: openQuestions(state)
      .filter((step) => passes(() => requireAnswerer(state, step, by)))
      .flatMap(({ question }) => question?.fingerprint ?? []),
    settle: openReviews(state)
      .filter(({ track }) =>
        (isHeld ? state.openTracks() : [track]).every((each) => passes(() => requireSettler(state, each, by))),
      )
      .map(({ error }) => error.fingerprint),
  };
}

/** Whether a check lets something through. */
export function passes(check: () => void): boolean {
  try {
    check();
    return true;
  } catch (error) {
    if (error instanceof RumoError) return false;
    throw error;
  }
}
