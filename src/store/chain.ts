import { sha256 } from "../model/digest.js";
import type { EventRow } from "./journal-reader.js";
import type { Head, RunKey } from "./store.js";

export const EMPTY_HEAD: Head = { position: 0, hash: "" };

/** Ties a chain to its run. JSON, so that no tenant and id read like another pair. */
export function chainName(run: RunKey): string {
  return JSON.stringify([run.tenant, run.runId]);
}

export function hashEvent(chain: string, position: number, epoch: number, previous: string, body: string): string {
  return sha256(`${chain}\n${position}\n${epoch}\n${previous}\n${body}`);
}

export interface ChainBreak {
  code: "EVENT_MISSING" | "EVENT_ALTERED" | "RUN_ALTERED";
  message: string;
  position: number;
}

/** Every place where these rows fail to lead from `from` to `head`. */
export function chainBreaks(run: RunKey, rows: readonly EventRow[], head: Head, from: Head = EMPTY_HEAD): ChainBreak[] {
  const chain = chainName(run);
  const breaks: ChainBreak[] = [];
  let previous = from;
  /** A row that follows a gap has no hash to be checked from. */
  let uncheckable: number | undefined;
  for (const row of rows) {
    const { position, packedIn: { first, last } = { first: position, last: position } } = row;
    if (position > previous.position + 1) {
      breaks.push(missing(previous.position + 1, position - 1));
      uncheckable = last;
    } else if (
      position === last &&
      last !== uncheckable &&
      (row.tenant !== run.tenant || row.hash !== hashEvent(chain, position, row.epoch, previous.hash, row.body))
    ) {
      breaks.push(altered(first, last));
    }
    previous = row;
  }
  if (previous.position < head.position) {
    breaks.push(missing(previous.position + 1, head.position));
  } else if (previous.position !== head.position || previous.hash !== head.hash) {
    const message = "The run's row does not name its last event.";
    breaks.push({ code: "RUN_ALTERED", message, position: previous.position });
  }
  return breaks;
}

function altered(first: number, last: number): ChainBreak {
  const which = first === last ? `Event ${first}` : `One of the events ${first} to ${last}`;
  return {
    code: "EVENT_ALTERED",
    message: `${which} does not match its hash: it was edited or moved.`,
    position: first,
  };
}

function missing(first: number, last: number): ChainBreak {
  const message = first === last ? `Event ${first} is missing.` : `Events ${first} to ${last} are missing.`;
  return { code: "EVENT_MISSING", message, position: first };
}
