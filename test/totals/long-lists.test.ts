import { afterEach, expect, it, vi } from "vitest";
import { Refused } from "../../src/index.js";
import * as judging from "../../src/runtime/steps/judge.js";
import { range } from "../flow/permits.js";
import { approve, open } from "../runs/harness.js";
import { PERMIT, policy, TREASURY } from "./till.js";

const ITEMS = 200;
const above = (most: number) =>
  `(principal, action == Action::"pay", resource) when { context.totals.all > ${most} || context.totals.each > 4 };`;

afterEach(() => void vi.restoreAllMocks());

it.each([
  ["a cap denies half", `forbid ${above(ITEMS / 2)}`, false, ITEMS / 2],
  ["half call for a person", `@confirm("treasury") permit ${above(ITEMS / 2)}`, false, ITEMS],
  ["the service refuses half", `forbid ${above(ITEMS)}`, true, ITEMS / 2],
])("judges each item of a list only a few times when %s", async (_, rule, refuses, expected) => {
  let paid = 0;
  async function pay({ id }: { id: number }): Promise<number> {
    await new Promise((resolve) => setTimeout(resolve, id % 3));
    if (refuses && id % 2 === 1) throw new Refused("No funds.");
    return ++paid;
  }
  const rumo = await open({
    capabilities: [
      { id: "list", effect: "read", provides: ["ids"], run: () => range(ITEMS) },
      { id: "pay", effect: "write", requires: ["id"], provides: ["paid"], run: pay },
    ],
    goals: [
      { id: "all", each: { in: "ids", with: { id: "item" }, goal: "one" } },
      { id: "one", inputs: ["id"], achieve: ["paid"] },
    ],
    totals: [
      { id: "each", of: "pay", by: `facts.id % ${ITEMS / 4}` },
      { id: "all", of: "pay" },
    ],
    limits: { maxConcurrentItems: 4 },
    ...policy(PERMIT + rule),
  });
  const judge = vi.spyOn(judging, "judge");
  const run = await rumo.run("all");
  if (run.confirmation !== undefined) await approve(rumo, run, TREASURY);
  expect(paid).toBe(expected);
  expect(judge.mock.calls.length / ITEMS).toBeLessThan(15);
});
