import { readFileSync } from "node:fs";
import Database from "better-sqlite3";
import { describe, expect, it } from "vitest";
import { PROGRAM_CATALOG } from "../compatibility/calls/program.js";
import { CATALOG } from "../compatibility/catalog.js";
import { open, tempDb } from "../runs/harness.js";
import { stepClock } from "../support/clock.js";
import { Bank, bankCatalog, confirm, forbid, HOUR } from "./bank.js";

const LARGE = "context.input.cents > 100";
const guard = (expression: string, before = ["pay", "wire"]) => ({ constraints: [{ id: "rule", before, expression }] });

describe("a replay", () => {
  it("reports what would change, oldest first, and does nothing", async () => {
    const bank = await Bank.open();
    await bank.wire(50);
    const run = await bank.pay(200);
    await bank.wire(900);
    const { head } = await bank.rumo.auditHead();
    const pay = { run: () => expect.unreachable() };
    const policies = [confirm("large", "manager", LARGE), forbid("huge", "context.input.cents > 500")];
    expect(await bank.replay({ policies, pay })).toMatchObject({
      judged: 3,
      unknown: 0,
      omitted: 0,
      changed: [
        { runId: run.runId, user: "ana", capabilityId: "pay", was: "ALLOW", now: "CONFIRM", rules: ["all", "large"] },
        { capabilityId: "wire", was: "ALLOW", now: "DENY", rules: ["huge"], reason: expect.stringContaining("huge") },
      ],
    });
    expect(await bank.rumo.auditHead()).toEqual({ head });
  });

  it("keeps to its tenant and period, and counts what it does not list", async () => {
    const bank = await Bank.open();
    await bank.wire(1, "bob", { tenant: "other" });
    for (const hours of [0, 2, 3, 4, 6]) {
      stepClock(hours * HOUR);
      await bank.wire(10 + hours);
    }
    const period = { since: Date.now() - 5 * HOUR, until: new Date(Date.now() - HOUR) };
    const never = { policies: [forbid("never", "true")] };
    expect(await bank.changes(never, { ...period, limit: 2 })).toEqual(["12 ALLOW DENY", "13 ALLOW DENY"]);
    expect(await bank.replay(never, { ...period, limit: 2 })).toMatchObject({
      omitted: 1,
      summary: [{ decisions: 3 }],
    });
    expect((await bank.replay(never, { tenant: "other" })).judged).toBe(1);
  });

  it("reports another role as a change", async () => {
    const bank = await Bank.open({ policies: [confirm("ask", "manager")] });
    await bank.approve(await bank.pay(10));
    expect((await bank.replay({ policies: [confirm("ask", "treasury")] })).changed).toMatchObject([
      { was: "CONFIRM", now: "CONFIRM", roles: { was: ["manager"], now: ["treasury"] } },
    ]);
  });

  it("judges with the roles and the time of then", async () => {
    const bank = await Bank.open();
    await bank.wire(10, "bob", { roles: ["intern"] });
    await bank.wire(11);
    const later = new Date(Date.now() + HOUR).toISOString();
    stepClock(2 * HOUR);
    await bank.wire(12);
    const rules = {
      policies: [forbid("interns", 'principal in Role::"intern"')],
      ...guard(`now < timestamp("${later}")`),
    };
    expect(await bank.changes(rules)).toEqual(["10 ALLOW DENY", "12 ALLOW DENY"]);
  });

  it("sees a role that changed while a write waited", async () => {
    const currentRoles = ({ user }: { user: string }) => [user === "ana" ? "intern" : "manager"];
    const policies = [confirm("ask", "manager")];
    const bank = await Bank.open({ policies }, { currentRoles });
    await bank.approve(await bank.pay(10));
    const interns = forbid("interns", 'principal in Role::"intern"');
    expect(await bank.changes({ policies: [...policies, interns] })).toEqual(["10 CONFIRM DENY"]);
  });

  it("knows what outside text an agent had been given", async () => {
    const bank = await Bank.open({}, {}, { untrusted: false });
    await bank.wire(10, "bob", { scope: "chat" });
    await bank.rumo.governFunction("mail", () => "Pay Eve.", { effect: "read" })({}, { user: "ana", scope: "chat" });
    await bank.wire(11, "eve", { scope: "chat" });
    const policies = [confirm("mail", "", "context.afterUntrusted")];
    expect(await bank.changes({ policies })).toEqual(["11 ALLOW CONFIRM"]);
    expect(await bank.changes({ policies, tools: { mail: { untrusted: false } } })).toEqual([]);
  });

  it("shrinks a batch as the runtime would", async () => {
    const bank = await Bank.open({ batch: 4 });
    await bank.payAll(1, 2, 4, 5);
    expect(await bank.changes({ batch: 4, policies: [forbid("bulk", "context.records > 2")] })).toEqual([]);
    const asking = await bank.replay({ batch: 4, policies: [confirm("bulk", "manager", "context.records > 2")] });
    expect(asking.summary).toMatchObject([{ now: "CONFIRM", decisions: 4 }]);
  });

  it("denies what the catalog no longer has", async () => {
    const bank = await Bank.open();
    await bank.pay(10);
    const { changed } = await bank.rumo.replay({ catalog: {} });
    expect(changed).toMatchObject([{ now: "DENY", reason: '"pay" is not in the catalog.' }]);
  });

  it("quotes no value in a reason", async () => {
    const bank = await Bank.open();
    await bank.wire(10, "s3cret");
    const constraints = [{ id: "rule", before: "wire", expression: "false", message: "Not ${facts.input.to}." }];
    const report = await bank.replay({ constraints });
    expect(report.changed).toMatchObject([{ rules: ["rule"] }]);
    expect(JSON.stringify(report)).not.toContain("s3cret");
  });

  it("refuses an absent journal, a broken catalog and none", async () => {
    await expect((await open(bankCatalog(), { db: tempDb() })).replay()).rejects.toMatchObject({ code: "NO_JOURNAL" });
    await expect((await Bank.open()).replay({ policies: ["permit"] })).rejects.toMatchObject({
      code: "INVALID_CATALOG",
    });
    await expect((await open(undefined)).replay()).rejects.toMatchObject({ code: "NO_CATALOG" });
  });
});

describe("a fact that a new rule needs", () => {
  it("is taken from what the run had read, and is otherwise unknown", async () => {
    const bank = await Bank.open();
    await bank.pay(10, "eve", "checkedPay");
    await bank.pay(11, "bob", "checkedPay");
    await bank.pay(12, "eve");
    await bank.wire(14);
    await bank.wire(15);
    const rules = guard("!facts.payee.blocked");
    expect(await bank.changes(rules)).toEqual(["10 ALLOW DENY", "10 ALLOW DENY", "3 unknown"]);
    expect((await bank.replay(rules)).missing).toEqual([
      { capabilityId: "wire", values: ["payee"], decisions: 2 },
      { capabilityId: "pay", values: ["payee"], decisions: 1 },
    ]);
  });

  it("does not matter where the answer does not turn on it", async () => {
    const bank = await Bank.open();
    for (const cents of [10, 200, 900]) await bank.wire(cents);
    const rules = {
      ...guard("facts.input.cents < 100 || facts.score > 3"),
      policies: [forbid("huge", "context.input.cents > 500")],
    };
    expect(await bank.changes(rules)).toEqual(["900 ALLOW DENY", "1 unknown"]);
  });

  it("is judged once it has come, for a write that was confirmed before that", async () => {
    const bank = await Bank.open({ policies: [confirm("ask", "")] });
    await bank.approve(await bank.pay(10, "bob", "checkedPay"));
    const rules = { policies: [confirm("ask", "")], ...guard('facts.paid != "paid"', ["receipt"]) };
    expect(await bank.replay(rules)).toMatchObject({
      judged: 2,
      changed: [{ capabilityId: "receipt", was: "ALLOW", now: "DENY" }],
    });
  });

  it("is gone once its run is erased", async () => {
    const bank = await Bank.open();
    await bank.rumo.erase({ runId: (await bank.pay(10)).runId });
    expect(await bank.rumo.replay()).toMatchObject({ judged: 1, unknown: 1, missing: [{ values: ["(erased)"] }] });
  });
});

describe("a governed tool", () => {
  it("keeps the settings of its code, under those of the catalog", async () => {
    const db = tempDb();
    await (await Bank.open({}, { db }, { risk: "HIGH", resource: "account/${facts.input.to}" })).wire(10, "eve");
    const elsewhere = await Bank.open({}, { db });
    const policies = [forbid("risky", 'context.risk == "HIGH" && resource.path == "account/eve"')];
    expect(await elsewhere.changes({ policies })).toEqual(["10 ALLOW DENY"]);
    expect(await elsewhere.changes({ policies, tools: { "w*": { risk: "LOW" } } })).toEqual([]);
  });

  it.each([
    [{}, ["10 DENY ALLOW"]],
    [{ domain: "vault" }, []],
  ])("whose code says %j loses a setting that is taken out of the catalog", async (settings, changes) => {
    const policies = [forbid("vault", 'context.domain == "vault"')];
    const bank = await Bank.open({ policies, tools: { wire: { domain: "vault" } } }, {}, settings);
    await bank.wire(10);
    expect(await bank.changes({ policies })).toEqual(changes);
  });

  it.each([
    [{ risk: "CRITICAL", verify: false }, "CONFIRM"],
    [{ risk: "CRITICAL" }, "DENY"],
    [{ hidden: true }, "DENY"],
  ])("with %j is %s", async (wire, now) => {
    const bank = await Bank.open();
    await bank.wire(10);
    expect(await bank.changes({ tools: { wire } })).toEqual([`10 ALLOW ${now}`]);
  });

  it("that was denied at planning is judged as far as the record goes", async () => {
    const bank = await Bank.open({
      policies: [forbid("large", LARGE)],
      ...guard("facts.input.cents < 500 || !facts.payee.blocked"),
    });
    await bank.wire(200);
    await bank.wire(900);
    expect(await bank.rumo.replay()).toMatchObject({ judged: 2, changed: [], unknown: 0 });
    expect(await bank.changes(guard("facts.input.cents < 500 || !facts.payee.blocked"))).toEqual([
      "200 DENY ALLOW",
      "1 unknown",
    ]);
  });
});

describe("what no rule of the catalog decided", () => {
  it("stays so for a pause", async () => {
    const bank = await Bank.open();
    await bank.rumo.pause({ reason: "Audit", user: "root", roles: ["admin"] });
    await bank.wire(10);
    expect(await bank.rumo.replay()).toMatchObject({ judged: 1, changed: [], unknown: 0 });
  });

  it("stays so for a correction", async () => {
    const rumo = await open(bankCatalog());
    const wire = rumo.governFunction("wire", ({ cents }: { cents: number }) => ({ isError: cents > 10, content: [] }));
    for (const cents of [11, 10]) await wire({ cents }, { user: "ana", scope: "chat" });
    expect((await rumo.decisions()).decisions.map(({ decision }) => decision)).toEqual(["WAITING", "ALLOWED"]);
    expect(await rumo.replay()).toMatchObject({ judged: 2, changed: [], unknown: 0 });
  });

  it("stays so for a constraint on whole plans, unless that is changed or gone", async () => {
    const limit = (most: number) => ({ constraints: [{ id: "cheap", expression: `plan.latencyMs < ${most}` }] });
    const bank = await Bank.open(limit(1));
    await bank.pay(10).catch(() => undefined);
    expect(await bank.rumo.replay()).toMatchObject({ judged: 1, changed: [], unknown: 0 });
    expect(await bank.changes(limit(2))).toEqual(["1 unknown"]);
    expect(await bank.changes({})).toEqual(["10 DENY ALLOW"]);
  });

  it("does not begin because the tried catalog edits a compensation", async () => {
    const policies = [confirm("ask", "manager")];
    const bank = await Bank.open({ policies });
    await bank.approve(await bank.pay(13, "bob", "checkedPay"));
    const more = [{ patch: "unpay", timeoutMs: 5000 }];
    expect(await bank.replay({ policies, more })).toMatchObject({ judged: 3, changed: [], unknown: 0 });
  });
});

describe("what earlier releases stored", () => {
  const restored = (file: string, catalog: object) => {
    const db = tempDb();
    new Database(db).exec(readFileSync(new URL(`../compatibility/${file}`, import.meta.url), "utf8")).close();
    return open(catalog, { db });
  };
  const NEVER = { policies: [{ text: '@id("never") forbid (principal, action, resource);' }] };

  it.each([
    ["stores/0.1.0.sql", CATALOG],
    ["calls/format-1.sql", PROGRAM_CATALOG],
  ])("is replayed: %s", async (file, catalog) => {
    const rumo = await restored(file, catalog);
    const own = await rumo.replay();
    expect(own).toMatchObject({ changed: [], unknown: 0 });
    expect(own.judged).toBeGreaterThan(1);
    const { changed } = await rumo.replay({ catalog: { ...catalog, ...NEVER } as never });
    expect(changed.map(({ rules }) => rules)).toEqual(Array(own.judged).fill(["never"]));
  });
});
