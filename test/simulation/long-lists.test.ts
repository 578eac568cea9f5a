import { expect, it, vi } from "vitest";
import { simulate } from "./simulate.js";
import { Rulebook } from "./world/rulebook.js";

// So that a list of two is a long one, with parts, waves and a shelf.
vi.mock("../../src/runtime/items/sizes.js", () => ({ SLICE: 1, KEPT_AT_HAND: 4 }));

const SEEDS = Array.from({ length: 800 }, (_, seed) => seed).filter(
  (seed) => Rulebook.forSeed(seed).blueprint.each !== undefined,
);

it("breaks no invariant when lists are worked on in slices", async () => {
  const reached = new Set<string>();
  const failures: string[] = [];
  for (const seed of SEEDS) {
    const { violation } = await simulate(seed, { observe: (what) => reached.add(what) });
    if (violation !== undefined) failures.push(`${seed}: ${violation.message}`);
  }
  expect(failures).toEqual([]);
  expect([...reached]).toEqual(expect.arrayContaining(["ITEMS_STOPPING", "ITEMS_STOPPED", "crash", "suspend"]));
});
