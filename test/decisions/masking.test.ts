import { expect, it } from "vitest";
import type { Rumo } from "../../src/index.js";
import { open } from "../runs/harness.js";
import { describeStores } from "../store/databases.js";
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
      { summary: "Pay bob by card [sensitive]", input: { to: "bob", memo: "[sensitive]" } },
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
    expect(all[0]).toMatchObject({ summary: "Pay 34 to ref-[sensitive]-34", input: { to: "[sensitive]", cents: 34 } });
    expect(JSON.stringify(all)).not.toMatch(/visa/);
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
