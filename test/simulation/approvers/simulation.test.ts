import { beforeAll, describe, expect, it } from "vitest";
import { replayApproversCommand, simulateApprovers } from "./simulate.js";

const SEEDS = 300;

const KINDS: Record<string, readonly string[]> = {
  "sent under a grant:": ["a goal", "an item", "a call"],
  "amended with": ["0 earlier approvals", "1 earlier approvals"],
  refused: [
    ...["NOT_GRANTABLE", "NOT_AMENDABLE", "INVALID_AMENDMENT", "AMENDMENT_DENIED", "INVALID_OPTION"],
    ...["NOT_AUTHORISED", "STALE_CONFIRMATION", "CONFIRMATION_EXPIRED"],
  ],
  "giver lost": ["a role", "a key"],
  "catalog with": ["policy edited", "guard edited", "capability edited"],
  settle: ["applied", "retry"],
};
const OTHERS = [
  "sent again under a grant",
  "sent as amended",
  "told of an amendment",
  "intent refused",
  "grant revoked",
  "crash",
  "paused",
];

describe(`${SEEDS} histories of people who amend and grant`, () => {
  const reached = new Set<string>();
  const failures: string[] = [];

  beforeAll(async () => {
    for (let seed = 0; seed < SEEDS; seed++) {
      const { violation } = await simulateApprovers(seed, { observe: (what) => reached.add(what) });
      if (violation !== undefined) failures.push(`${violation.message} (${replayApproversCommand(seed)})`);
    }
  }, 900_000);

  it("let no write through that its giver could not have approved", () => {
    expect(failures).toEqual([]);
  });

  it("reach every kind of use, refusal and fault", () => {
    const wanted = Object.entries(KINDS).flatMap(([group, names]) => names.map((name) => `${group} ${name}`));
    expect([...wanted, ...OTHERS].filter((what) => !reached.has(what))).toEqual([]);
  });
});

it("gives a seed the same history of approvals, whatever ran before it", async () => {
  const historyOf = async (seed: number): Promise<string> => {
    const entries: unknown[] = [];
    await simulateApprovers(seed, { observe: (...entry) => entries.push(entry) });
    return JSON.stringify(entries);
  };
  const first = [await historyOf(1), await historyOf(2), await historyOf(3)];
  expect(new Set(first).size).toBe(3);
  expect([await historyOf(3), await historyOf(2), await historyOf(1)]).toEqual(first.toReversed());
});
