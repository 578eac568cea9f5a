import type { EventData, ListedWrite } from "../../model/events.js";
import { textOf } from "../../policy/template.js";
import type { Session } from "../session.js";
import type { Gate } from "../state/run-state.js";
import type { Shown, ShownInput } from "./listing.js";

const MOST_CHANGES = 50;
const LONGEST_VALUE = 120;

type Next = Pick<EventData["CONFIRMATION_REQUESTED"], "writes" | "confirmations" | "risk">;

/** In plain words, how a confirmation differs from the one before it. Empty if that one simply ran its course. */
export function describeChanges(session: Session, previous: Gate, next: Next): string[] {
  const unsent = previous.request.writes.filter(({ stepId }) => {
    const { holds, track } = session.state.step(stepId);
    return !holds && track.outcome === undefined;
  });
  if (unsent.length === 0) return [];

  const before = new Map(unsent.map((write) => [write.stepId, write]));
  const changes = previous.voidReason === undefined ? [] : [previous.voidReason];
  for (const write of next.writes) {
    const earlier = before.get(write.stepId);
    before.delete(write.stepId);
    if (earlier === undefined) changes.push(`${nameOf(session, write)} is new.`);
    else if (earlier.shown !== write.shown) changes.push(...inputChanges(session, earlier, write));
  }
  for (const write of before.values()) changes.push(`${nameOf(session, write)} is no longer among the writes.`);
  if (previous.request.risk !== next.risk) changes.push(`The risk was ${previous.request.risk}, and is ${next.risk}.`);
  for (const role of next.confirmations) {
    if (role !== "" && !previous.request.confirmations.includes(role))
      changes.push(`It now needs the role "${role}" too.`);
  }
  if (changes.length <= MOST_CHANGES) return changes;
  return [...changes.slice(0, MOST_CHANGES), `And ${changes.length - MOST_CHANGES} more changes.`];
}

function shownOf(session: Session, write: ListedWrite): Shown {
  return session.vault.get(write.shown) as Shown;
}

function nameOf(session: Session, write: ListedWrite): string {
  const { resources } = shownOf(session, write);
  return resources.length === 0 ? write.capabilityId : `${write.capabilityId} on ${resources.join(", ")}`;
}

function inputChanges(session: Session, earlier: ListedWrite, write: ListedWrite): string[] {
  const before = new Map(shownOf(session, earlier).input);
  const after = new Map(shownOf(session, write).input);
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((name) => JSON.stringify(before.get(name)) !== JSON.stringify(after.get(name)))
    .map((name) => {
      const [was, is] = [before.get(name), after.get(name)].map((input) => describeInput(session, input));
      return `${write.capabilityId}: ${name} was ${was}, and is ${is}.`;
    });
}

function describeInput(session: Session, input: ShownInput | undefined): string {
  if (input === undefined) return "absent";
  if ("masked" in input) return "a sensitive value";
  if ("$step" in input) return `to come from step ${input.$step}`;
  const text = textOf(session.vault.get(input.ref));
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}
