import { beforeAll, describe, expect, it } from "vitest";
import type { EventType } from "../../src/model/events.js";
import { replayCommand, simulate } from "./simulate.js";

const SEEDS = 2000;
const SWEPT_SEEDS = [19, 52, 93, 134, 175, 216, 257, 298];

/** No simulated run calls a model, and none has a long list here. */
const EVENT_TYPES = Object.keys({
  RUN_CREATED: true,
  PLAN_STARTED: true,
  ITEMS_FOUND: true,
  ITEM_CHANGED: true,
  ITEM_REFUSED: true,
  ITEM_ENDED: true,
  PLAN_STEP_STARTED: true,
  PLAN_STEP_COMPLETED: true,
  PLAN_STEP_SKIPPED: true,
  PLAN_STEP_FAILED: true,
  PLAN_STEP_DEFERRED: true,
  PLAN_STEP_INTERRUPTED: true,
  PLAN_STEPS_DROPPED: true,
  STEP_DENIED: true,
  READS_REOPENED: true,
  READS_COPIED: true,
  FACTS_WITHDRAWN: true,
  DRY_RUN_ENDED: true,
  QUESTION_ASKED: true,
  QUESTION_ANSWERED: true,
  CONFIRMATION_REQUESTED: true,
  CONFIRMATION_APPROVED: true,
  CONFIRMATION_REJECTED: true,
  CONFIRMATION_VOIDED: true,
  SIGNAL_RECEIVED: true,
  INPUT_CORRECTED: true,
  AUTHORITY_CHANGED: true,
  PLAN_DEGRADED: true,
  PLAN_INVALIDATED: true,
  PLAN_REPLANNED: true,
  BRANCH_TAKEN: true,
  PLAN_ABANDONED: true,
  COMPENSATION_PLANNED: true,
  REVIEW_REQUESTED: true,
  REVIEW_SETTLED: true,
  CANCEL_REQUESTED: true,
  RUN_WAITING: true,
  RUN_RESUMED: true,
  PLAN_COMPLETED: true,
  RUN_FAILED: true,
  RUN_CANCELLED: true,
} satisfies Record<Exclude<EventType, "MODEL_CONSULTED" | `ITEMS_STOPP${string}` | `RECEIPT_${string}`>, true>);

const FAILURES = ["unreachable", "throttled", "refused", "conflict", "errored", "timedOut"];
const KINDS: Record<string, readonly string[]> = {
  read: FAILURES,
  write: [...FAILURES, "lostReply", "lateEffect", "badReply", "falseSuccess", "held back"],
  approval: ["wrong", "stale", "race", "agent", "reject"],
  refused: ["NOT_AUTHORISED", "STALE_CONFIRMATION", "ALREADY_APPROVED", "CONFIRMATION_EXPIRED", "TOO_LATE"],
  "confirmed by": ["0 roles", "1 roles", "2 roles"],
  applied: ["write", "fallback", "undo"],
  settled: ["applied", "retry", "abandon"],
  "completed by": ["answer", "evidence", "review", "verification"],
  "ended with a write": ["applied", "compensated", "inDoubt"],
  "ended with an item": ["completed", "diverted", "refused", "failed", "cancelled"],
  total: ["denied in a guard", "denied in a policy", "called for approval", "had room again"],
  "total gave back a write": ["refused", "undone", "not applied", "unsent"],
  "intent refused": ["by a pause", "otherwise"],
  error: [
    "AUTHORITY_REVOKED",
    "COMPENSATION_FAILED",
    "CONSTRAINT_UNKNOWN",
    "CONSTRAINT_VIOLATED",
    "DEADLINE_EXCEEDED",
    "POLICY_DENIED",
    "REPLAN_LIMIT",
    "VERIFICATION_FAILED",
    "WRITE_IN_DOUBT",
  ],
};
const OTHERS = [
  "crash",
  "suspend",
  "rules changed",
  "credential revoked",
  "lock reports a change",
  "units taken",
  "batch",
  "run paused",
  "write passed a pause of others",
  "repeat folded by its key",
];

describe(`${SEEDS} simulated runs`, () => {
  const reached = new Map<string, number>();
  const failures: string[] = [];

  beforeAll(async () => {
    const observe = (what: string): void => void reached.set(what, (reached.get(what) ?? 0) + 1);
    for (let seed = 0; seed < SEEDS; seed++) {
      const { violation } = await simulate(seed, { observe });
      if (violation !== undefined) failures.push(`${violation.message} (${replayCommand(seed)})`);
    }
  }, 900_000);

  it("break no invariant", () => {
    expect(failures).toEqual([]);
  });

  it("reach every kind of event, fault and outcome at least ten times", () => {
    const kinds = Object.entries(KINDS).flatMap(([group, names]) => names.map((name) => `${group} ${name}`));
    expect([...EVENT_TYPES, ...kinds, ...OTHERS].filter((what) => (reached.get(what) ?? 0) < 10)).toEqual([]);
  });
});

it.each(SWEPT_SEEDS)("seed %i survives a crash at each of its boundaries", async (seed) => {
  const { boundaries } = await simulate(seed);
  expect(boundaries).toBeGreaterThan(0);
  for (let crashAt = 0; crashAt < boundaries; crashAt++) {
    const { violation } = await simulate(seed, { crashAt });
    expect(violation?.message, replayCommand(seed, crashAt)).toBeUndefined();
  }
});

it("gives a seed the same history, whatever ran before it", async () => {
  const historyOf = async (seed: number): Promise<string[]> => {
    const history: string[] = [];
    await simulate(seed, { observe: (...entry) => history.push(JSON.stringify(entry)) });
    return history;
  };
  const first = await historyOf(4003);
  for (const other of [0, 4000, 4001, 4002]) expect(await historyOf(other)).not.toEqual(first);
  expect(await historyOf(4003)).toEqual(first);
});
