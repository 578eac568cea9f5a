import { isDeepStrictEqual } from "node:util";
import type { Pause } from "../model/pause.js";
import type { TotalQuestion } from "../model/total.js";
import { windowStart } from "../planner/time/window.js";
import { pauseOn } from "./pause.js";
import type { Command } from "./protocol.js";
import type { Session } from "./session.js";
import type { Admitted } from "./steps/admit.js";
import { keyOf } from "./totals/recall.js";

/** The condition on which the intents of some writes are stored. */
export interface Clearance {
  questions: readonly TotalQuestion[];
  /** Is given the tenant's pauses, and what is used of each total asked about. It changes nothing. */
  allows(pauses: readonly Pause[], used: readonly number[]): boolean;
}

/** For the writes among these commands, in the order of their intents. Nothing if there are none. */
export function clearanceOf(session: Session, commands: readonly Command[]): Clearance | undefined {
  const writes = commands.flatMap(({ ticket }) => session.outstanding.get(ticket)?.writes ?? []);
  if (writes.length === 0) return undefined;
  const questions = new Map<string, TotalQuestion>();
  for (const { capability, totals = [], judgeWith } of writes) {
    for (const [index, { id, by }] of judgeWith === undefined ? [] : totals.entries()) {
      questions.set(keyOf({ id, by }), { id, by, from: windowStart(capability.totals?.[index] ?? {}, session.now) });
    }
  }
  return {
    questions: [...questions.values()],
    allows(pauses, used) {
      if (writes.some(({ capability }) => pauseOn(session, capability, pauses) !== undefined)) return false;
      const figures = new Map(Array.from(questions.keys(), (key, index) => [key, used[index] ?? 0]));
      return writes.every((write) => write.step.doubt || takesFrom(figures, write));
    },
  };
}

/** Whether the write is judged the same on these figures, which it then adds to. */
function takesFrom(figures: Map<string, number>, { totals = [], judgeWith, decision }: Admitted): boolean {
  const current = totals.map((use) => ({ ...use, used: figures.get(keyOf(use)) ?? 0 }));
  for (const use of current) figures.set(keyOf(use), use.used + use.adds);
  if (judgeWith === undefined || current.every(({ used }, index) => used === totals[index]?.used)) return true;
  const judged = judgeWith(current);
  return judged.verdict === "allowed" && isDeepStrictEqual(judged.decision, decision);
}
