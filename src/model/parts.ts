import type { RunEvent } from "./events.js";

type Requested = RunEvent<"CONFIRMATION_REQUESTED">;

/** For a reader that takes a confirmation as a whole: each is one event, where its last part was. An unfinished one is none. */
export function withWholeConfirmations<Event extends RunEvent>(events: readonly Event[]): Event[] {
  let parts: Requested[] = [];
  return events.flatMap((event): Event | [] => {
    if (event.type !== "CONFIRMATION_REQUESTED" || !(event.more || event.from)) return event;
    if (event.from === undefined) parts = [];
    parts.push(event as Requested);
    if (event.more) return [];
    return { ...event, writes: parts.flatMap(({ writes }) => writes), later: parts.flatMap(({ later }) => later) };
  });
}
