import { expect, it } from "vitest";
import type { Rumo } from "../../src/index.js";
import { listDecisions } from "../../src/oversight/decisions/listing.js";
import { withheldRun } from "../../src/runs/withholding/withheld-views.js";
import { open } from "../runs/harness.js";
import { describeStores } from "../store/databases.js";
import { contextOf } from "../support/context.js";
import { ANA, listed, MIA, payments } from "./harness.js";

const CARD = "visa-4111-1111";
const SENSITIVE = { facts: [{ id: "card", sensitive: true }] };
const WITH_CARD = { requires: ["to", "cents", "card"], summary: "Pay ${facts.cents} with ${facts.card.upperAscii()}" };

const pay = (rumo: Rumo, cents: number, to = "bob") =>
  rumo.run("pay", { input: { to, cents, card: CARD }, ...ANA }).catch(() => undefined);

describeStores("sensitive values", (newDatabase) => {
  it("are masked in every summary, input and reason, however a template changes them", async () => {
    const guard = {
      id: "no-zed",
      before: "pay",
      expression: 'facts.to != "zed"',
      message: "${facts.card.substring(5)} may not pay ${facts.to}",
    };
    const rumo = await open(payments(WITH_CARD, { ...SENSITIVE, constraints: [guard] }), { db: await newDatabase() });
    await pay(rumo, 5);
    await pay(rumo, 50_000);
    await pay(rumo, 5, "zed");
    await rumo.reject((await pay(rumo, 500))?.runId ?? "", { ...MIA, reason: `${CARD} is stolen.` });
    const all = await listed(rumo);
    expect(all).toMatchObject([
      { decision: "REJECTED", reason: "[sensitive] is stolen." },
      { decision: "DENIED", reason: "[sensitive] may not pay zed" },
      { decision: "DENIED", summary: "Pay 50000 with [sensitive]" },
      { decision: "ALLOWED", summary: "Pay 5 with [sensitive]", input: { to: "bob", cents: 5, card: "[sensitive]" } },
    ]);
    expect(JSON.stringify(all)).not.toMatch(/4111/);
  });

  it("are masked where another fact carries them, and in the items of a sensitive list", async () => {
    const wrap = { id: "wrap", effect: "read", requires: ["card"], provides: ["memo"], run: () => `card ${CARD}` };
    const carried = { requires: ["to", "cents", "memo"], summary: "Pay ${facts.to} by ${facts.memo}" };
    const db = await newDatabase();
    await pay(await open(payments(carried, { ...SENSITIVE, capabilities: [wrap] }), { db }), 5);
    const ofList = await open(payments({}, { facts: [{ id: "list", sensitive: true }] }), { db });
    const list = Array.from({ length: 60 }, (_, n) => ({ to: `patient-${n}`, cents: 500 }));
    await ofList.run("pay-all", { input: { list }, user: "bo" });

    expect(await listed(ofList, { requester: "ana" })).toMatchObject([
      { summary: "Pay bob by [sensitive]", input: { to: "bob", memo: "[sensitive]" } },
    ]);
    const items = await listed(ofList, { requester: "bo" });
    expect(items).toHaveLength(50);
    expect(JSON.stringify(items)).not.toMatch(/patient/);
  });

  it.each(["card", "key", "pass\\é"])("are masked in a long list, as an input or as the result %s", async (secret) => {
    const refs = (): object[] => Array.from({ length: 35 }, (_, n) => ({ to: `ref-${CARD}-${n}`, cents: n }));
    const capabilities = [
      { id: "key.get", effect: "read", provides: [secret === "card" ? "key" : secret], run: () => CARD },
      { id: "list.get", effect: "read", requires: [secret], provides: ["list"], run: refs },
    ];
    const each = { in: "list", with: { to: "item.to", cents: "item.cents" }, goal: "pay" };
    const goals = [{ id: "all", inputs: ["card"], each }];
    const facts = [{ id: secret, sensitive: true }];
    const rumo = await open(payments({}, { facts, capabilities, goals }), { db: await newDatabase() });
    await rumo.run("all", { input: { card: CARD } });
    const all = await listed(rumo);
    expect(all).toHaveLength(35);
    expect(all[0]).toMatchObject({ summary: "Pay 34 to [sensitive]", input: { to: "[sensitive]", cents: 34 } });
    expect(JSON.stringify(all)).not.toMatch(/visa/);
  });

  it.each([
    ["facts.card.illness", "${facts.memo}", { card: { illness: "HIV" } }],
    ["facts.card.code", "${facts.memo}", { card: { code: 937 } }],
    ["{ 'n': facts.card, 'm': 'x' }", "${facts.memo.n.substring(2, 12)}", { card: CARD }],
  ])("are masked in a summary that reads the copy %s", async (expr, part, input) => {
    const capabilities = [{ id: "copy", provides: ["memo"], run: { expr } }];
    const carried = { requires: ["to", "cents", "memo"], summary: `Pay \${facts.cents} by ${part}` };
    const rumo = await open(payments(carried, { ...SENSITIVE, capabilities }), { db: await newDatabase() });
    await rumo.run("pay", { input: { to: "bob", cents: 5, ...input } });
    expect(await listed(rumo)).toMatchObject([{ summary: "Pay 5 by [sensitive]" }]);
  });

  it("are masked in evidence that may hold one, however far back it was read", async () => {
    const read = (id: string, from: string, run: (facts) => unknown) => ({
      ...{ id: `${id}.get`, effect: "read", latencyMs: 900 },
      ...{ requires: [from], provides: [id], run },
    });
    const capabilities = [
      read("card", "to", () => CARD),
      read("customer", "card", ({ card }) => ({ card })),
      read("profile", "customer", ({ customer }) => customer),
    ];
    const facts = [...SENSITIVE.facts, { id: "profile", maxAgeMs: 60_000 }];
    const goals = [{ id: "bill", inputs: ["to", "cents"], achieve: ["profile", "paid"] }];
    const carried = { requires: ["to", "cents", "profile"], summary: "Bill ${facts.profile.card}" };
    const rumo = await open(payments(carried, { facts, capabilities, goals }), { db: await newDatabase() });
    const bill = () => rumo.run("bill", { input: { to: "bob", cents: 5 } });
    await bill();
    const again = await bill();
    expect(again.steps.map(({ capabilityId }) => capabilityId)).toEqual(["reuse:profile", "pay"]);
    expect(await listed(rumo)).toMatchObject(Array(2).fill({ summary: "Bill [sensitive]", input: { cents: 5 } }));
    const { run } = await withheldRun(contextOf(rumo), again);
    expect(JSON.stringify([await listed(rumo), run])).not.toMatch(/4111/);
  });

  it.each([
    [{ expr: "facts.input.card" }, {}],
    [({ input }) => input.card, { strict: true }],
  ])("are masked in a call that was denied before one was picked from its input", async (run, audience) => {
    const catalog = {
      ...SENSITIVE,
      tools: { charge: { summary: "Charge ${facts.input.cents} to ${facts.card}" } },
      capabilities: [{ id: "card.of", effect: "read", requires: ["input"], provides: ["card"], run }],
      policies: [{ text: 'permit (principal, action == Action::"card.of", resource);' }],
    };
    const rumo = await open(catalog, { db: await newDatabase() });
    const notice = await rumo.governFunction("charge", () => 1)({ card: CARD, cents: 5 }, ANA);
    const { decisions } = await listDecisions(contextOf(rumo), audience);
    const summary = "strict" in audience ? "[sensitive]" : "Charge 5 to [sensitive]";
    expect(decisions).toMatchObject([{ decision: "DENIED", summary, input: { input: "[sensitive]" } }]);
    const shown = await withheldRun(contextOf(rumo), await rumo.show(notice.runId));
    expect(JSON.stringify([decisions, shown.run])).not.toMatch(/4111/);
  });

  it("have no copy in a denial that could not keep them", async () => {
    const rumo = await open(payments({}, SENSITIVE), { db: await newDatabase() });
    const input = { to: `holder of ${CARD}`, cents: 50_000, card: { number: CARD, scan: "x".repeat(70_000) } };
    await expect(rumo.run("pay", { input })).rejects.toThrow();
    const all = await listed(rumo);
    expect(all).toMatchObject([{ rules: ["huge"], input: { to: "[too large to keep]" } }]);
    expect([await rumo.auditVerify(), await rumo.replay()]).toMatchObject([{ ok: true }, { changed: [] }]);
    expect(JSON.stringify(all)).not.toMatch(/4111/);
  });

  it("could be anywhere in a run with too many to compare, but not where no fact is sensitive", async () => {
    const list = Array.from({ length: 1001 }, (_, n) => ({ to: `p${n}`, cents: 500 }));
    const db = await newDatabase();
    const plain = await open(payments(), { db });
    await plain.run("pay-all", { input: { list } });
    expect(await listed(plain, { limit: 1 })).toMatchObject([{ summary: "Pay 500 to p1000", input: { cents: 500 } }]);
    const wary = await open(payments({}, { facts: [{ id: "to", sensitive: true }] }), { db });
    expect(await listed(wary, { limit: 1 })).toMatchObject([
      { summary: "[sensitive]", input: { to: "[sensitive]", cents: "[sensitive]" } },
    ]);
  });

  it("include those that the catalog in force has made sensitive since, and a total's", async () => {
    const db = await newDatabase();
    const totals = [{ id: "spent", of: ["pay"], sum: "facts.cents", by: "facts.card", withinMs: 60_000 }];
    const before = await open(payments(WITH_CARD, { totals }), { db });
    await pay(before, 5);
    expect(await listed(before)).toMatchObject([
      { input: { card: CARD }, totals: [{ id: "spent", by: CARD, adds: 5 }] },
    ]);
    const after = await listed(await open(payments(WITH_CARD, SENSITIVE), { db }));
    expect(after).toMatchObject([{ totals: [{ id: "spent" }] }]);
    expect(JSON.stringify(after)).not.toMatch(/4111/);
  });
});
