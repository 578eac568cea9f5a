import { messageOf } from "../../model/diagnostic.js";
import type { ListedWrite } from "../../model/events.js";
import type { CallOutcome } from "../../model/failure.js";
import type { Input } from "../protocol.js";
import type { Session } from "../session.js";
import { inputFor } from "../steps/input.js";
import type { Allowed } from "../steps/judge.js";
import { callFor } from "../steps/launch.js";

/** Starts the dry runs that these writes still lack, for the approver to see. Returns whether there were any. */
export function startDryRuns(session: Session, allowed: readonly Allowed[], listed: readonly ListedWrite[]): boolean {
  const queue = allowed
    .map((write, index) => ({ write, key: (listed[index] as ListedWrite).key }))
    .filter(({ write, key }) => {
      const possible = write.capability.dryRun !== undefined && write.gathered.pending === undefined;
      return possible && write.step.dryRun?.key !== key;
    })
    .reverse();
  const startNext = (): void => {
    const next = session.suspended ? undefined : queue.pop();
    if (next !== undefined) startDryRun(session, next.write, next.key, startNext);
  };
  const lanes = Math.min(queue.length, session.world.catalog.limits.maxConcurrentItems);
  for (let lane = 0; lane < lanes; lane++) startNext();
  return lanes > 0;
}

function startDryRun(session: Session, write: Allowed, key: string, onEnd: () => void): void {
  const { step } = write;
  const made = inputFor(session, write);
  if ("problem" in made) {
    session.emit("DRY_RUN_ENDED", { stepId: step.id, key, ok: false, result: session.vault.put(made.problem) });
    onEnd();
    return;
  }
  // Not the write's own key: a service would answer the real call with this one's reply.
  const idempotencyKey = session.vault.digest(`dry run ${key}`);
  const item = { stepId: step.id, input: made.input, facts: write.view.scope.facts, idempotencyKey };
  const call = callFor(session, write, "dryRun", [item], idempotencyKey);
  session.ask((ticket) => ({ type: "call", ticket, call }), {
    steps: [step],
    write: false,
    answer(input: Input): void {
      const outcome = input.type === "called" ? input.outcomes[0] : undefined;
      session.emit("DRY_RUN_ENDED", { stepId: step.id, key, ...recorded(session, outcome) });
      onEnd();
    },
  });
}

function recorded(session: Session, outcome: CallOutcome | undefined): { ok: boolean; result: string } {
  if (!outcome?.ok) return { ok: false, result: session.vault.put(outcome?.failure.message ?? "No answer came.") };
  try {
    return { ok: true, result: session.vault.put(outcome.result) };
  } catch (error) {
    return { ok: false, result: session.vault.put(messageOf(error)) };
  }
}
