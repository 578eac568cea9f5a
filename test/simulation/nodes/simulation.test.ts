import { beforeAll, describe, expect, it } from "vitest";
import { replayNodesCommand, simulateNodes } from "./simulate.js";
import { WRITE_FAULTS } from "./world/gateway.js";

const SEEDS = 800;

const KINDS: Record<string, readonly string[]> = {
  changed: ["status", "cents", "customer", "region", "account", "note", "balance"],
  "clock stepped": ["back", "forth"],
  "catalog with": ["goal missing", "policy edited", "compensation edited", "compensation removed"],
  "deployed by": ["reload", "restart"],
  "write met": WRITE_FAULTS,
  "proxy answered": ["499", "502", "503", "504"],
  shown: ["0 roles", "1 roles", "2 roles"],
  settle: ["applied", "retry", "abandon"],
  refused: ["NOT_AUTHORISED", "STALE_CONFIRMATION", "CONFIRMATION_EXPIRED", "WRONG_CATALOG"],
  applied: ["pay", "pay.undo", "notify"],
  total: ["denied in a guard", "denied in a policy", "called for approval", "had room again"],
  "total gave back a write": ["refused", "undone", "unsent"],
  "intent refused": ["by a pause", "otherwise"],
  paused: ["all", "some"],
  ended: ["COMPLETED", "FAILED", "CANCELLED"],
  "ended with an item": ["completed", "refused", "failed", "cancelled"],
};
const OTHERS = [
  "crash",
  "run paused",
  "write passed a pause of others",
  "outage of three days",
  "read failed",
  "409 while the first is running",
  "repeat folded by its key",
  "request sent twice",
  "cancel accepted",
  "CONFIRMATION_REJECTED",
  "CONFIRMATION_VOIDED",
  "QUESTION_ANSWERED",
  "PLAN_STEP_DEFERRED",
];

describe(`${SEEDS} histories of two real nodes`, () => {
  const counts: Record<string, number> = {};
  const failures: string[] = [];

  beforeAll(async () => {
    const observe = (what: string): void => {
      counts[what] = (counts[what] ?? 0) + 1;
    };
    for (let seed = 0; seed < SEEDS; seed++) {
      const { violation } = await simulateNodes(seed, { observe });
      if (violation !== undefined) failures.push(`${violation.message} (${replayNodesCommand(seed)})`);
    }
  }, 900_000);

  it("break no invariant", () => {
    expect(failures).toEqual([]);
  });

  it("reach every kind of fault and outcome at least five times", () => {
    const wanted = Object.entries(KINDS).flatMap(([group, names]) => names.map((name) => `${group} ${name}`));
    expect([...wanted, ...OTHERS].filter((what) => (counts[what] ?? 0) < 5)).toEqual([]);
  });
});

it("gives a seed the same history on the nodes, whatever ran before it", async () => {
  const historiesOf = async (seeds: readonly number[]): Promise<Map<number, string>> => {
    const histories = new Map<number, string>();
    for (const seed of seeds) {
      const entries: unknown[] = [];
      await simulateNodes(seed, { observe: (...entry) => entries.push(entry) });
      histories.set(seed, JSON.stringify(entries));
    }
    return histories;
  };
  const seeds = Array.from({ length: 20 }, (_, index) => 4000 + 3 * index);
  const first = await historiesOf(seeds);
  expect(new Set(first.values()).size).toBe(seeds.length);
  expect(await historiesOf(seeds.toReversed())).toEqual(first);
});

it("gives the process its own clock and timers back", async () => {
  const real = (): unknown[] => [Date.now, performance.now, Math.random, setTimeout, setImmediate];
  const before = real();
  await simulateNodes(0);
  expect(real()).toEqual(before);
});
