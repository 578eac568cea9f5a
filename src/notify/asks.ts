import type { RunEvent } from "../model/events.js";
import { APPROVER } from "../model/principal.js";
import { WAITING_FOR_PERSON } from "../model/run.js";
import { isoTime } from "../runtime/view/values.js";
import type { LoadedRun } from "../store/load-run.js";
import { showState } from "../store/show-state.js";

/** One thing that a run has asked of a person: a confirmation, a question or a review. */
export interface Ask {
  kind: "confirmation" | "question" | "review";
  fingerprint: string;
  /** Of the event that asked. What is asked again is another ask, further on. */
  position: number;
  at: number;
  /** Those that can still answer it. */
  roles: readonly string[];
}

/** A run that waits for a person, without any of its values. */
export interface Wait {
  position: number;
  updatedAt: number;
  asks: readonly Ask[];
}

export async function waitOf({ state, vault }: LoadedRun): Promise<Wait | undefined> {
  if (!WAITING_FOR_PERSON.some((status) => status === state.status)) return undefined;
  const wait = { position: state.position, updatedAt: state.updatedAt };
  const latest = new Map(state.landmarks.map(({ position, event }) => [subjectOf(event), { position, at: event.at }]));
  const { confirmation, questions = [], reviews = [] } = await showState(state, vault);
  const ask = (kind: Ask["kind"], subject: string, fingerprint: string, roles: readonly string[]): Ask => {
    const { position, at } = latest.get(`${kind} ${subject}`) ?? { position: wait.position, at: wait.updatedAt };
    return { kind, fingerprint, position, at, roles };
  };
  const asks = [
    ...(confirmation === undefined ? [] : [confirmation]).map(({ gate, fingerprint, roles, openRoles }) =>
      ask("confirmation", `${gate}`, fingerprint, roles.length === 0 ? [APPROVER] : openRoles),
    ),
    ...questions.map(({ stepId, fingerprint, role }) => ask("question", stepId, fingerprint, role ? [role] : [])),
    ...reviews.map(({ stepId, at, fingerprint, roles }) => ask("review", `${stepId} ${at}`, fingerprint, roles)),
  ];
  return { ...wait, asks };
}

function subjectOf(event: RunEvent): string | undefined {
  if (event.type === "CONFIRMATION_REQUESTED") return `confirmation ${event.gate}`;
  if (event.type === "QUESTION_ASKED") return `question ${event.stepId}`;
  return event.type === "REVIEW_REQUESTED" ? `review ${event.error.stepId} ${isoTime(event.at)}` : undefined;
}
