import { ensure, Violation } from "../../violation.js";
import { FORBIDDEN, LARGE, WINDOW_MS } from "../world/rules.js";
import { traitsOf } from "../world/tools.js";
import { areAlike, inSameLane, isBefore, type Write, wroteNothing } from "./records.js";

/** A call that was under way before a doubt arose is not held up by it. Nor is one that was approved in its place. */
export function judgeAttempt({ call, isApproved, corrects }: Write, writes: readonly Write[]): void {
  ensure(call.amount < FORBIDDEN, "unauthorised", `${call.name} was sent, which policy forbids`);
  ensure(call.amount < LARGE || isApproved, "unconfirmed", `${call.name} was sent, and nobody approved it`);
  for (const other of writes.filter((each) => inSameLane(each.call, call) && !corrects.includes(each))) {
    const standsInTheWay = other.doubts.some(
      ({ arose, fromMs, isSettled }) => !isSettled && isBefore(arose, call.at) && fromMs <= call.at.ms,
    );
    ensure(!standsInTheWay, "doubt", `${call.name} was sent while ${other.call.name} was in doubt`);
  }
}

/** Returns why the specification lets this effect happen. */
export function judgeEffect(write: Write, writes: readonly Write[]): string {
  const { call } = write;
  ensure(write.effect === undefined, "repeated", `${call.name} was applied twice`);
  const alike = writes.filter((other) => other !== write && areAlike(other.call, call));
  const previous = alike.findLast(({ effect }) => effect !== undefined);
  if (previous === undefined) return "the first";
  const problem = `${call.name} repeated ${previous.call.name}`;
  ensure(isBefore(previous.endedAt, write.at), "repeated", `${problem}, which had not ended`);

  // The caller of a later alike write knew of this one, so the ending of that will do as well.
  const latest = alike.slice(alike.indexOf(previous));
  const counted = latest.filter((other) => !wroteNothing(other));
  const hasLapsed = ({ perhapsToldAt }: Write): boolean =>
    perhapsToldAt !== undefined && write.at.wallMs - perhapsToldAt.wallMs >= WINDOW_MS;
  if (call.shown.some((sighting) => counted.includes(sighting.write))) return "shown";
  if (latest.some(({ runId }) => runId === call.repeatOf)) return "named";
  if (call.scope === undefined && counted.some(hasLapsed)) return "lapsed";
  if (traitsOf(call.tool).repeatable && counted.some(({ isCompleted }) => isCompleted)) return "repeatable";
  throw new Violation("repeated", `${problem}, whose ending it had not been shown`);
}

export function judgeEnding({ call, effect, isCompleted, isAbandoned }: Write): void {
  if (isCompleted) ensure(effect !== undefined, "lost", `${call.name} completed, and was never applied`);
  else ensure(effect === undefined || isAbandoned, "lost", `${call.name} was applied, and its run says otherwise`);
}
