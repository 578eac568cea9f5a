import type { RunEvent } from "../../model/events.js";

/** An event that tells of the run as a whole or of a question to a person. A long list has few among its million. */
export interface Landmark {
  position: number;
  event: RunEvent;
}

export function isLandmark(event: RunEvent): boolean {
  switch (event.type) {
    case "RUN_WAITING":
    case "SIGNAL_RECEIVED":
    case "INPUT_CORRECTED":
    case "INPUT_AMENDED":
    case "QUESTION_ASKED":
    case "REVIEW_REQUESTED":
      return true;
    case "CONFIRMATION_REQUESTED":
      return !event.more;
    default:
      return false;
  }
}
