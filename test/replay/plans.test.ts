import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { type CatalogDefinition, NoPlanError, type Rumo, RumoError } from "../../src/index.js";
import type { Decision } from "../../src/model/decision.js";
import { groupBy } from "../../src/model/multimap.js";
import { open } from "../runs/harness.js";
import { PERMIT } from "./bank.js";

interface Edit {
  facts?: object[];
  capabilities?: object[];
  totals?: object[];
  constraints?: object[];
  policies?: string[];
  withoutGoal?: string;
}

/** `move` is a debit and then a credit. A refused item of `fees` is noted instead. */
function catalogOf(edits: readonly Edit[]): CatalogDefinition {
  const write = (id: string, requires: string[], fact: string, more: object = {}): object => ({
    id,
    requires,
    provides: [fact],
    context: { cents: "facts.cents" },
    run: ({ cents }: { cents: number }) => cents,
    ...more,
  });
  const each = { in: "list", with: { cents: "item" } };
  return {
    facts: edits.flatMap(({ facts = [] }) => facts),
    capabilities: [
      write("debit", ["cents"], "debited", { effect: "compensatable", compensation: "undo" }),
      write("undo", ["cents"], "undone"),
      write("credit", ["cents", "debited"], "credited"),
      write("fee", ["cents"], "charged"),
      write("note", ["cents"], "noted"),
      write("score.get", ["cents"], "score", { effect: "read" }),
      ...edits.flatMap(({ capabilities = [] }) => capabilities),
    ],
    goals: [
      { id: "move", inputs: ["cents"], achieve: ["credited"] },
      { id: "fee", inputs: ["cents"], achieve: ["charged"] },
      { id: "note", inputs: ["cents"], achieve: ["noted"] },
      { id: "both", inputs: ["cents"], achieve: ["charged", "noted"] },
      { id: "moves", inputs: ["list"], each: { ...each, goal: "move" } },
      { id: "fees", inputs: ["list"], each: { ...each, goal: "fee", else: "note" } },
    ].filter(({ id }) => !edits.some(({ withoutGoal }) => withoutGoal === id)),
    totals: edits.flatMap(({ totals = [] }) => totals),
    constraints: edits.flatMap(({ constraints = [] }) => constraints),
    policies: [{ text: [PERMIT, ...edits.flatMap(({ policies = [] }) => policies)].join("\n") }],
  } as CatalogDefinition;
}

const guard = (before: string, expression: string): Edit => ({
  constraints: [{ id: `before-${before}`, before, expression }],
});
const cap = (most: number, ...of: string[]): Edit => ({
  totals: [{ id: of.join("_"), of, sum: "facts.cents" }],
  constraints: [{ id: `cap-${of.join("-")}`, before: of, expression: `totals.${of.join("_")} <= ${most}` }],
});
const bar = (id: string): Edit => ({ policies: [`forbid (principal, action == Action::"${id}", resource);`] });
const UP_TO_50 = { type: "integer", maximum: 50 };
const atMost50 = (id: string): Edit => ({ facts: [{ id, schema: UP_TO_50 }] });
const takesAtMost50 = (patch: string): Edit => ({
  capabilities: [{ patch, input: { type: "object", required: ["cents"], properties: { cents: UP_TO_50 } } }],
});

type Request = readonly [goal: string, cents: number | number[]];

async function play(edits: readonly Edit[], requests: readonly Request[]): Promise<Rumo> {
  const rumo = await open(catalogOf(edits));
  for (const [goal, cents] of requests) {
    await rumo.run(goal, { user: "ana", input: Array.isArray(cents) ? { list: cents } : { cents } }).catch((error) => {
      if (!(error instanceof NoPlanError || error instanceof RumoError)) throw error;
    });
    // Decisions are told apart by their times.
    await new Promise((resolve) => setTimeout(resolve, 2));
  }
  return rumo;
}

/** What a replay says, and what the tried catalog really sends. */
async function compare(
  old: Edit[],
  tried: Edit[],
  ...requests: Request[]
): Promise<{ says: string[]; sent: string[] }> {
  const [before, after] = [await play(old, requests), await play(tried, requests)];
  for (const rumo of [before, after]) expect(await rumo.replay()).toMatchObject({ changed: [], unknown: 0 });
  const { changed, missing } = await before.replay({ catalog: catalogOf(tried) });
  const { decisions } = await after.decisions({ decision: "ALLOWED" });
  return {
    says: [
      ...changed.map(({ capabilityId, now }) => `${capabilityId} ${now}`),
      ...missing.map(({ capabilityId, values }) => `${capabilityId} lacks ${values}`).sort(),
    ],
    sent: decisions.toReversed().map(({ capabilityId, input }) => `${capabilityId} ${input.cents}`),
  };
}

describe.each([
  ["a new total", () => []],
  ["a lower cap", (...of: string[]) => [cap(1000, ...of)]],
])("a later write that %s denies", (_, old: (...of: string[]) => Edit[]) => {
  it("stops the earlier one", async () => {
    expect(await compare(old("credit"), [cap(50, "credit")], ["move", 90])).toEqual({
      says: ["debit DENY", "credit DENY"],
      sent: [],
    });
  });

  it("leaves the room in a shared total to the next request", async () => {
    expect(await compare(old("debit", "credit"), [cap(150, "debit", "credit")], ["move", 100], ["move", 70])).toEqual({
      says: ["debit DENY", "credit DENY"],
      sent: ["debit 70", "credit 70"],
    });
  });

  it("stops one that is beside it", async () => {
    expect(await compare(old("fee", "note"), [cap(150, "fee", "note")], ["both", 100], ["fee", 120])).toEqual({
      says: ["fee DENY", "note DENY"],
      sent: ["fee 120"],
    });
  });

  it("stops its own item only", async () => {
    expect(await compare(old("credit"), [cap(100, "credit")], ["moves", [60, 50, 30]], ["move", 10])).toEqual({
      says: ["debit DENY", "credit DENY"],
      sent: ["debit 60", "debit 30", "credit 60", "credit 30", "debit 10", "credit 10"],
    });
  });
});

describe("a plan whose denial is lifted", () => {
  it.each([
    ["a cap", cap(60, "credit")],
    ["a guard on a fact that was read", guard("credit", "facts.score < 60")],
  ])("stays denied if %s denies its other write", async (_, other) => {
    expect(await compare([cap(50, "debit"), other], [cap(500, "debit"), other], ["move", 90])).toEqual({
      says: [],
      sent: [],
    });
  });

  it("is unknown if its other write is", async () => {
    const tried = [cap(100, "debit"), guard("credit", "facts.score < 60")];
    expect((await compare([cap(50, "debit")], tried, ["move", 90], ["move", 20])).says).toEqual([
      "credit lacks score",
      "debit lacks (a total)",
      "debit lacks debited,score",
    ]);
  });

  it("counts its other write", async () => {
    const kept = cap(100, "debit");
    expect(await compare([cap(50, "credit"), kept], [kept], ["move", 90], ["move", 20])).toEqual({
      says: ["credit ALLOW", "debit DENY", "credit DENY"],
      sent: ["debit 90", "credit 90"],
    });
  });

  it("counts both writes in a shared total", async () => {
    const [old, tried] = [cap(150, "debit", "credit"), cap(300, "debit", "credit")];
    expect(await compare([old], [tried], ["move", 100], ["move", 70])).toEqual({
      says: ["credit ALLOW", "debit DENY", "credit DENY"],
      sent: ["debit 100", "credit 100"],
    });
  });

  it("is not taken for allowed where no plan was made, and another write may be denied", async () => {
    expect(await compare([bar("credit")], [cap(50, "debit")], ["move", 90])).toEqual({
      says: ["credit lacks (a plan)"],
      sent: [],
    });
  });

  it("puts totals in doubt where no plan was made", async () => {
    const policies = ['forbid (principal, action == Action::"credit", resource) when { context.cents > 50 };'];
    const kept = cap(100, "debit");
    expect((await compare([{ policies }, kept], [kept], ["move", 90], ["move", 20])).says).toEqual([
      "credit ALLOW",
      "credit lacks (a total)",
      "debit lacks (a total)",
    ]);
  });

  it("may not be undone, if it was denied after its first write", async () => {
    const kept = cap(100, "debit");
    const old = [guard("credit", "facts.debited < 50"), kept];
    expect(await compare(old, [kept], ["move", 90], ["move", 20])).toEqual({
      says: ["credit ALLOW", "credit lacks (a total)", "debit lacks (a total)", "undo lacks (a plan)"],
      sent: ["debit 90", "credit 90"],
    });
  });
});

it("an item that was denied takes the room of an earlier one that now is", async () => {
  expect(await compare([cap(100, "credit")], [cap(50, "credit")], ["moves", [70, 40]])).toEqual({
    says: ["credit ALLOW", "debit DENY", "credit DENY"],
    sent: ["debit 40", "credit 40"],
  });
});

it("an item that was denied before an earlier one was judged is not given that one's room", async () => {
  const { says, sent } = await compare([cap(43, "debit"), cap(33, "credit")], [cap(53, "debit")], ["moves", [34, 44]]);
  expect(sent).toEqual(["debit 34", "credit 34"]);
  expect(says).not.toContain("debit ALLOW");
});

describe("an item's `else` write", () => {
  const [small, kept] = [guard("fee", "facts.cents < 50"), cap(100, "note")];

  it("is neither sent nor counted once the item is allowed", async () => {
    expect(await compare([small, kept], [kept], ["fees", [90]], ["note", 20])).toEqual({
      says: ["fee ALLOW", "note DENY", "note ALLOW"],
      sent: ["fee 90", "note 20"],
    });
  });

  it("is unknown if the item is", async () => {
    const { says } = await compare([small], [guard("fee", "facts.score < 50")], ["fees", [90]]);
    expect(says).toEqual(["fee lacks score", "note lacks score"]);
  });

  it("puts its totals in doubt once the item is denied", async () => {
    expect(await compare([kept], [small, kept], ["fees", [90]], ["note", 20])).toEqual({
      says: ["fee DENY", "note lacks (a total)"],
      sent: ["note 90"],
    });
  });
});

describe("a request that no longer fits", () => {
  it.each<[string, Edit, Request]>([
    ["its input's schema", atMost50("cents"), ["fee", 90]],
    ["an item's schema", atMost50("cents"), ["fees", [90]]],
    ["its write's schema", takesAtMost50("fee"), ["fee", 90]],
    ["any goal", { withoutGoal: "fees" }, ["fees", [90]]],
  ])("%s is denied", async (_, edit, request) => {
    expect(await compare([], [edit], request, ["fee", 50])).toEqual({ says: ["fee DENY"], sent: ["fee 50"] });
  });

  it("the schema of a fact that it read is denied", async () => {
    const reads = guard("fee", "facts.score > 0");
    expect(await compare([reads], [reads, atMost50("score")], ["fee", 90], ["fee", 50])).toEqual({
      says: ["fee DENY"],
      sent: ["fee 50"],
    });
  });

  it("is allowed once its write's schema takes it", async () => {
    expect(await compare([takesAtMost50("fee")], [], ["fee", 90])).toEqual({ says: ["fee ALLOW"], sent: ["fee 90"] });
  });
});

it("a replay that leaves nothing unknown says which writes of any plans are really sent", async () => {
  const most = fc.integer({ min: 4, max: 30 }).map((tens) => tens * 10);
  const maybe = (edit: (most: number) => Edit): fc.Arbitrary<Edit> => fc.oneof(fc.constant({}), most.map(edit));
  const rules = fc.tuple(
    maybe((n) => cap(n, "debit")),
    maybe((n) => cap(n, "credit")),
    maybe((n) => cap(2 * n, "debit", "credit", "fee", "note")),
    maybe((n) => guard("credit", `facts.cents < ${n}`)),
    maybe((n) => guard("fee", `facts.cents < ${n}`)),
  );
  const cents = fc.integer({ min: 1, max: 99 });
  const request: fc.Arbitrary<Request> = fc.oneof(
    { arbitrary: fc.tuple(fc.constantFrom("move", "move", "both", "fee"), cents), weight: 3 },
    fc.tuple(fc.constantFrom("moves", "fees"), fc.uniqueArray(cents, { minLength: 1, maxLength: 3 })),
  );
  let known = 0;
  const requests = fc.array(request, { minLength: 2, maxLength: 5 });
  const property = fc.asyncProperty(rules, rules, requests, async (old, tried, asked) => {
    const [before, after] = [await play(old, asked), await play(tried, asked)];
    expect(await before.replay()).toMatchObject({ changed: [], unknown: 0 });
    const { changed, unknown } = await before.replay({ catalog: catalogOf(tried) });
    const [was, is] = [await byRequest(before), await byRequest(after)];
    await Promise.all([before.close(), after.close()]);
    if (unknown > 0) return;
    known++;
    for (const [index, decisions] of was.entries()) {
      for (const id of new Set(decisions.map(({ capabilityId }) => capabilityId))) {
        const own = decisions.filter(({ capabilityId }) => capabilityId === id);
        const sentOf = (all: Decision[]): number =>
          all.filter(
            ({ capabilityId, decision, input }) =>
              capabilityId === id && decision === "ALLOWED" && own.some((each) => each.input.cents === input.cents),
          ).length;
        const changes = changed.filter(({ runId, capabilityId }) => runId === own[0]?.runId && capabilityId === id);
        const foretold = changes.reduce((sum, { now }) => sum + (now === "DENY" ? -1 : 1), sentOf(own));
        expect(foretold, `${id} of request ${index}`).toBe(sentOf(is[index] ?? []));
      }
    }
  });
  const numRuns = Number(process.env.RUMO_TEST_RUNS ?? 30);
  await fc.assert(property, { seed: Number(process.env.RUMO_TEST_SEED ?? 1), numRuns });
  expect(known).toBeGreaterThan(numRuns / 2);
});

async function byRequest(rumo: Rumo): Promise<Decision[][]> {
  const { decisions } = await rumo.decisions({ limit: 1000 });
  return [...groupBy(decisions.toReversed(), ({ runId }) => [runId]).values()];
}
