import { isDeepStrictEqual } from "node:util";
import { ensure } from "../../violation.js";
import { FORBIDDEN, WINDOW_MS } from "../world/rules.js";
import { traitsOf } from "../world/tools.js";
import {
  type Answer,
  areAlike,
  type Call,
  inSameLane,
  isBefore,
  type Sighting,
  type Write,
  wroteNothing,
} from "./records.js";

interface Output {
  rumo?: string;
  runId?: string;
  result?: unknown;
  isError?: boolean;
}

interface Verdict {
  /** The writes whose ending the answer gives. */
  told: readonly Write[];
  sighting?: Sighting;
}

/** `error`, `result` or the kind of a notice. */
export function kindOf(answer: Answer): string {
  if ("error" in answer) return "error";
  const output = answer.value as Output | undefined;
  return output?.rumo ?? (output?.isError ? "error" : "result");
}

export function judgeAnswer(call: Call, answer: Answer, writes: readonly Write[]): Verdict {
  const kind = kindOf(answer);
  if ("error" in answer || kind === "error") return judgeError(call, answer, writes);
  if (kind === "result") return judgeResult(call, answer.value);
  if (kind === "DENIED") {
    ensure(call.amount >= FORBIDDEN, "lost", `${call.name} was denied, and policy allows it`);
    return { told: [] };
  }
  const { runId, result } = answer.value as Output;
  const write = writes.find((each) => each.runId === runId);
  ensure(write !== undefined, "lost", `${call.name} was told ${kind} of no run`);
  const told = `${call.name} was told ${kind} of ${write.call.name}`;
  if (kind === "BLOCKED") {
    const mayBlock = write.isSuspect && inSameLane(write.call, call) && !isBefore(write.endedAt, call.at);
    ensure(mayBlock, "lost", `${told}, which is no doubt of that tool and scope`);
    return { told: [] };
  }
  if (write !== call.own) {
    const reason = reasonToBeNew(call, write, writes);
    ensure(reason === undefined, "lost", `${told}, though ${reason}`);
  }
  if (kind === "ALREADY_DONE") {
    ensure(write.effect !== undefined, "lost", `${told}, which was never applied`);
    // A person who vouches for a write need not give its result.
    const isTrue = isDeepStrictEqual(result, write.effect.result) || (write.isSuspect && result === undefined);
    ensure(isTrue, "lost", `${told}, with another result`);
  }
  const isEnding = kind === "ALREADY_DONE" || kind === "REJECTED";
  return isEnding ? { told: [write], sighting: { write, isNamed: true } } : { told: [] };
}

function judgeResult({ name, own }: Call, value: unknown): Verdict {
  ensure(own?.effect !== undefined, "lost", `${name} was given a bare result, and wrote nothing`);
  ensure(isDeepStrictEqual(value, own.effect.result), "lost", `${name} was given the result of another write`);
  return { told: [own], sighting: { write: own, isNamed: false } };
}

/** An error says that nothing was done: by this call, or by an alike one whose caller had yet to hear. */
function judgeError(call: Call, answer: Answer, writes: readonly Write[]): Verdict {
  const isNews = (write: Write): boolean => call.repeatOf !== undefined || !isBefore(write.toldAt, call.at);
  const possible = call.own ? [call.own] : writes.filter((write) => areAlike(write.call, call) && isNews(write));
  const failed = possible.filter(wroteNothing);
  const error = "error" in answer ? String(answer.error) : "isError";
  ensure(failed.length > 0, "lost", `${call.name} failed with no refusal to report: ${error}`);
  return { told: failed.slice(0, 1) };
}

/** Why a call should not have joined that write, if it should not. */
function reasonToBeNew(call: Call, joined: Write, writes: readonly Write[]): string | undefined {
  if (!areAlike(joined.call, call)) return "they are not alike";
  if (wroteNothing(joined) && isBefore(joined.toldAt, call.at)) return "that wrote nothing, and its caller was told";
  // Any other run is the successor of the one that it names.
  if (call.repeatOf !== undefined) return call.repeatOf === joined.runId ? "it named that run" : undefined;

  const alike = writes.filter((write) => areAlike(write.call, call));
  const later = alike.slice(alike.indexOf(joined) + 1);
  if (later.some(({ effect, at }) => effect !== undefined && isBefore(at, call.at))) return "that is not the latest";
  if (holdsEnding(call, joined, alike)) return "its messages hold that ending";
  const sinceToldMs = call.at.wallMs - (joined.toldAt ?? call.at).wallMs;
  if (call.scope === undefined && sinceToldMs >= WINDOW_MS) return "that ending has lapsed";
  const isFree = traitsOf(call.tool).repeatable && !joined.isAbandoned && isBefore(joined.endedAt, call.at);
  return isFree ? "the tool is repeatable" : undefined;
}

/**
 * A bare result could be that of an earlier call with the same id and value, if the messages may lack that one. That may
 * cost an `ALREADY_DONE`, but only one, since the notice names its run.
 */
function holdsEnding({ shown, hasLostMessages }: Call, write: Write, alike: readonly Write[]): boolean {
  const looksTheSame = (other: Write): boolean =>
    other !== write && other.call.id === write.call.id && isDeepStrictEqual(other.effect, write.effect);
  const isUnseen = (other: Write): boolean => hasLostMessages || !shown.some((sighting) => sighting.write === other);
  const isAmbiguous = alike.some((other) => looksTheSame(other) && isUnseen(other));
  return shown.some((sighting) => sighting.write === write && (sighting.isNamed || !isAmbiguous));
}
