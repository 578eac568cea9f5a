import type { Review, ReviewedWrite } from "../../model/run.js";
import { type Review as OpenOne, settlersOf } from "../actions/settle.js";
import { eachBySlice, type Sliced } from "../items/slices.js";
import type { RunState } from "../state/run-state.js";
import type { Step } from "../state/step.js";
import { viewShown } from "./confirmation.js";
import { isoTime, type ValueReader, withoutAbsent } from "./values.js";

export function* viewReviews(state: RunState, open: readonly OpenOne[], values: ValueReader): Sliced<Review[]> {
  const reviews: Review[] = [];
  const { hold } = state.root;
  const ofAll = hold && settlersOf(state, state.openTracks());
  yield* eachBySlice(open, ({ track, error, write }) => {
    const review = {
      ...values.error(error),
      item: track.item,
      fingerprint: error.fingerprint,
      at: isoTime(error.at),
      ...(ofAll ?? settlersOf(state, [track])),
      write: write && viewReviewed(write, values),
    };
    reviews.push(withoutAbsent(review));
  });
  return reviews;
}

function viewReviewed(step: Step, values: ValueReader): ReviewedWrite {
  // An earlier release did not record how a write was shown when it was sent.
  const shown = step.shown ?? step.approval?.write.shown;
  return withoutAbsent({
    capabilityId: step.capabilityId,
    ...(shown === undefined || values.erased ? { resources: [], input: {} } : viewShown(shown, values)),
    sentAt: step.sendings > 0 && step.startedAt !== undefined ? isoTime(step.startedAt) : undefined,
    retriedBy: step.retriedBy,
  });
}
