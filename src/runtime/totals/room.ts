import { sentence } from "../../model/text.js";
import type { StepTotal, TotalUse } from "../../model/total.js";
import { windowEnd } from "../../planner/time/window.js";
import { isCovered } from "../confirmation/coverage.js";
import type { Session } from "../session.js";
import type { Step } from "../state/step.js";
import type { Judgement } from "../steps/judge.js";
import { describeUse } from "../view/totals.js";
import { totalOf } from "./uses.js";

export type JudgeWith = (uses: readonly TotalUse[]) => Judgement;
type Passes = (uses: readonly TotalUse[]) => boolean;

/** The judgement of a write with totals. If they deny it or call for a person, it says which, and until when. */
export function weighTotals(session: Session, step: Step, uses: readonly TotalUse[], judgeWith: JudgeWith): Judgement {
  const judged = judgeWith(uses);
  if (judged.verdict === "allowed" && (judged.decision.confirmations.length === 0 || isCovered(session, judged)))
    return { ...judged, judgeWith };

  const totals = uses.flatMap((use) => totalOf(session, step, use) ?? []);
  if (!uses.every((use) => session.recall.isFirm(use, session.now))) {
    for (const [index, total] of totals.entries()) session.recall.want(total, uses[index]?.by ?? "", step.track);
    return { verdict: "unread" };
  }

  const unburdened = judgeWith(uses.map(emptied));
  if (unburdened.verdict !== "allowed") return judged;
  const accepts = (other: Judgement): boolean =>
    other.verdict === "allowed" &&
    (judged.verdict !== "allowed" ||
      other.decision.confirmations.every((role) => unburdened.decision.confirmations.includes(role)));
  if (accepts(judged)) return judged;

  const explained = explain(session, totals, uses, (tried) => accepts(judgeWith(tried)));
  if (!("code" in judged)) return judged.verdict === "allowed" ? { ...judged, totals: explained } : judged;
  const sentences = explained.filter(({ binds }) => binds).map(describeUse);
  return { ...judged, totals: explained, message: [sentence(judged.message), ...sentences].join(" ") };
}

function emptied(use: TotalUse): TotalUse {
  return { ...use, used: 0, adds: 0 };
}

function explain(
  session: Session,
  totals: readonly StepTotal[],
  uses: readonly TotalUse[],
  passes: Passes,
): TotalUse[] {
  const bindsAlone = (use: TotalUse): boolean => !passes(uses.map((other) => (other === use ? use : emptied(other))));
  const alone = uses.length === 1 ? uses : uses.filter(bindsAlone);
  const binding = alone.length > 0 ? alone : uses;
  const roomAt = firstRoom(session, totals, uses, passes);
  return uses.map((use) => (binding.includes(use) ? { ...use, binds: true, roomAt } : use));
}

/** The first time at which enough has left the windows, if no other write comes. */
function firstRoom(
  { recall, now }: Session,
  totals: readonly StepTotal[],
  uses: readonly TotalUse[],
  passes: Passes,
): number | undefined {
  const futures = uses.map((use, index) => ({
    use,
    leaving: recall.known(use)?.leaving ?? [],
    emptyAt: windowEnd(totals[index] ?? {}, now),
  }));
  const usesAt = (time: number): TotalUse[] =>
    futures.map(({ use, leaving, emptyAt }) => {
      const left = leaving.reduce((sum, [at, amount]) => (at <= time ? sum + amount : sum), 0);
      return { ...use, used: time >= emptyAt ? 0 : use.used - left };
    });
  const changes = futures.flatMap(({ leaving, emptyAt }) => [...leaving.map(([at]) => at), emptyAt]);
  const times = [...new Set(changes)].filter(Number.isFinite).sort((a, b) => a - b);
  let [early, late] = [0, times.length];
  while (early < late) {
    const middle = (early + late) >> 1;
    if (passes(usesAt(times[middle] ?? now))) late = middle;
    else early = middle + 1;
  }
  return times[early];
}
