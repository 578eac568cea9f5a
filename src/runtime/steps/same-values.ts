import { isDeepStrictEqual } from "node:util";
import type { Session } from "../session.js";
import type { Step } from "../state/step.js";
import { gatherSources } from "./gather.js";

/** Validation took these sources to agree, which only their values can prove. One still to come proves nothing yet. */
export function nameWithTwoValues(session: Session, { sameValues, track }: Step): string | undefined {
  const split = sameValues?.find(([first, second]) => {
    const [a, b] = [gatherSources(session, track, [first]), gatherSources(session, track, [second])];
    if (a.pending !== undefined || b.pending !== undefined) return false;
    return !isSame(a.facts[first.name], b.facts[second.name]);
  });
  return split?.[0].name;
}

/** A service that is asked for "7" may answer with the id 7. */
function isSame(a: unknown, b: unknown): boolean {
  const isKey = (value: unknown): boolean => typeof value === "string" || Number.isSafeInteger(value);
  return isKey(a) && isKey(b) ? String(a) === String(b) : isDeepStrictEqual(a, b);
}
