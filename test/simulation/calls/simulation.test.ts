import { beforeAll, describe, expect, it } from "vitest";
import { replayCallsCommand, simulateCalls } from "./simulate.js";

const SEEDS = 200;

const KINDS: Record<string, readonly string[]> = {
  told: ["result", "error", "ALREADY_DONE", "AWAITING_CONFIRMATION", "DENIED", "REJECTED", "IN_DOUBT", "BLOCKED"],
  "allowed as": ["the first", "shown", "named", "lapsed", "repeatable"],
  crash: ["before the effect", "after the effect"],
  reply: ["lost", "given up on", "aborted"],
  "turn made again with": ["the same ids", "fresh ids"],
  tool: ["Refused", "422", "throw before", "throw after", "isError before", "isError after"],
  person: ["approves", "approves a correction", "rejects", "settles applied", "settles retry", "settles abandon"],
};
const OTHERS = ["messages lost", "cut-off call filled in", "parallel", "parallel from two processes", "time passes"];

describe(`${SEEDS} simulated agents`, () => {
  const reached = new Set<string>();
  const failures: string[] = [];

  beforeAll(async () => {
    for (let seed = 0; seed < SEEDS; seed++) {
      const { violation } = await simulateCalls(seed, { observe: (what) => reached.add(what) });
      if (violation !== undefined) failures.push(`${violation.message} (${replayCallsCommand(seed)})`);
    }
  }, 900_000);

  it("have no write repeated, and none dropped without a notice", () => {
    expect(failures).toEqual([]);
  });

  it("meet every kind of fault and answer", () => {
    const wanted = Object.entries(KINDS).flatMap(([group, names]) => names.map((name) => `${group} ${name}`));
    expect([...wanted, ...OTHERS].filter((what) => !reached.has(what))).toEqual([]);
  });
});

it("gives a seed the same history of calls, whatever ran before it", async () => {
  const historiesOf = async (seeds: readonly number[]): Promise<Map<number, string>> => {
    const histories = new Map<number, string>();
    for (const seed of seeds) {
      const entries: unknown[] = [];
      await simulateCalls(seed, { observe: (...entry) => entries.push(entry) });
      histories.set(seed, JSON.stringify(entries));
    }
    return histories;
  };
  const seeds = Array.from({ length: 8 }, (_, index) => index);
  const first = await historiesOf(seeds);
  expect(new Set(first.values()).size).toBe(seeds.length);
  expect(await historiesOf(seeds.toReversed())).toEqual(first);
});
