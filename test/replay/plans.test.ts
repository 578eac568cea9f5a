import { describe, expect, it } from "vitest";
import { type CatalogDefinition, NoPlanError, type Rumo, RumoError } from "../../src/index.js";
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
