import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import type { Rumo } from "../../src/index.js";
import { backupStore } from "../../src/store/backup.js";
import { approve, fail, open, reset } from "../runs/harness.js";
import { describeStores, newFolder, newSqlite } from "../store/databases.js";
import { stepClock } from "../support/clock.js";
import { ANA, kinds, listed, MIA, POLICIES, payments } from "./harness.js";

const LARGE = { input: { to: "bob", cents: 500 }, ...ANA };
const TO_BOB = { input: { to: "bob" }, ...ANA };
const PRICE = { id: "price", effect: "read", requires: ["to"], provides: ["cents"], run: () => 500 };
const SHIP = { id: "ship", effect: "write", requires: ["paid"], provides: ["shipped"], run: () => true };
const GOALS = [
  { id: "settle", inputs: ["to"], achieve: ["paid"] },
  { id: "order", inputs: ["to"], achieve: ["shipped"] },
];
const BLIND = { text: '@id("blind") forbid (principal, action == Action::"price", resource);' };

/** Each decision, newest first, with its code or its mark. It throws unless a replay changes none of them. */
async function record(rumo: Rumo): Promise<string[]> {
  expect(await rumo.replay()).toMatchObject({ unknown: 0, changed: [] });
  return (await listed(rumo)).map(({ decision, capabilityId, code, superseded }) =>
    [decision, capabilityId, code ?? (superseded && "superseded")].filter(Boolean).join(" "),
  );
}

async function revocable(catalog: object, db = ":memory:"): Promise<{ rumo: Rumo; revoke: () => void }> {
  let isRevoked = false;
  const rumo = await open(catalog, {
    db,
    currentRoles: ({ user, roles }) => (isRevoked && user === "ana" ? undefined : roles),
  });
  const revoke = (): void => {
    isRevoked = true;
  };
  return { rumo, revoke };
}

describe("a write whose read is denied", () => {
  const blind = (capabilities: object[] = []): Promise<Rumo> =>
    open(payments({}, { capabilities: [PRICE, SHIP, ...capabilities], goals: GOALS, policies: [...POLICIES, BLIND] }));

  it("is found under its own name, as is each write that its goal cannot do without", async () => {
    const rumo = await blind();
    await expect(rumo.run("order", TO_BOB)).rejects.toMatchObject({ code: "DENIED" });
    expect((await record(rumo)).sort()).toEqual([
      "DENIED pay FACTS_UNREAD",
      "DENIED price POLICY_DENIED",
      "DENIED ship FACTS_UNREAD",
    ]);
    const [denial] = await listed(rumo, { capability: "pay" });
    expect(denial).toMatchObject({ rules: [], input: { to: "bob" }, reason: expect.stringContaining("blind") });
    const { reproduction } = await rumo.explain(denial?.runId ?? "");
    expect(reproduction).toMatchObject({ reason: 'It got no plan. Denied: "price" by blind.' });
  });

  it("is found in a submitted plan, beside another that shows the same input", async () => {
    const like = (id: string): object => ({ id, effect: "write", requires: ["cents"], run: () => true });
    const rumo = await blind([like("tip"), like("tax")]);
    const input = { cents: { $step: "a", path: "cents" } };
    const steps = [
      { id: "a", capabilityId: "price", input: { to: "bob" } },
      ...["tip", "tax"].map((id) => ({ id, capabilityId: id, input })),
    ];
    await expect(rumo.runPlan({ steps }, ANA)).rejects.toMatchObject({ code: "PLAN_REJECTED" });
    expect((await record(rumo)).sort()).toEqual([
      "DENIED price POLICY_DENIED",
      "DENIED tax FACTS_UNREAD",
      "DENIED tip FACTS_UNREAD",
    ]);
  });

  const BY_VALUE =
    '@id("blind") forbid (principal, action == Action::"price", resource) when { context.who == "bob" };';
  it.each([
    ["POLICY_DENIED", { policies: [...POLICIES, { text: BY_VALUE }] }],
    ["CONSTRAINT_VIOLATED", { constraints: [{ id: "blind", before: "price", expression: 'facts.who != "bob"' }] }],
  ])("is found if that is only known during the run: %s", async (code, rules) => {
    const who = { id: "who", effect: "read", provides: ["who"], run: () => "bob" };
    const price = { ...PRICE, context: { who: "facts.who" } };
    const rumo = await open(payments({}, { capabilities: [who, price], goals: GOALS.slice(0, 1), ...rules }));
    expect((await rumo.run("settle", TO_BOB)).error?.code).toBe(code);
    expect(await record(rumo)).toEqual(["DENIED pay FACTS_UNREAD", `DENIED price ${code}`]);
  });
});

describeStores("a write whose requester's authority is revoked", (newDatabase) => {
  it("is denied once, and its approval is superseded", async () => {
    const { rumo, revoke } = await revocable(payments(), await newDatabase());
    const run = await rumo.run("pay", LARGE);
    revoke();
    expect((await approve(rumo, run, MIA)).error?.code).toBe("AUTHORITY_REVOKED");
    await rumo.resume(run.runId, MIA);
    expect(await record(rumo)).toEqual(["DENIED pay AUTHORITY_REVOKED", "APPROVED pay superseded"]);
    expect((await listed(rumo))[0]).toMatchObject({ rules: [], summary: "Pay 500 to bob" });
  });

  it("is denied for each item of a list", async () => {
    const { rumo, revoke } = await revocable(payments(), await newDatabase());
    const list = ["al", "bo"].map((to) => ({ to, cents: 500 }));
    const run = await rumo.run("pay-all", { input: { list }, ...ANA });
    revoke();
    await approve(rumo, run, MIA);
    expect(await record(rumo)).toEqual([
      ...list.map(() => "DENIED pay AUTHORITY_REVOKED"),
      ...list.map(() => "APPROVED pay superseded"),
    ]);
  });
});

describe("a write that Rumo stops", () => {
  it("is denied if its deadline passes during a read", async () => {
    const run = (): number => {
      stepClock(120_000);
      return 5;
    };
    const rumo = await open(payments({}, { capabilities: [{ ...PRICE, run }], goals: GOALS.slice(0, 1) }));
    const { error } = await rumo.run("settle", { ...TO_BOB, deadlineMs: 60_000 });
    expect(error?.code).toBe("DEADLINE_EXCEEDED");
    expect(await record(rumo)).toEqual(["DENIED pay DEADLINE_EXCEEDED"]);
  });

  it("is denied if its input does not fit its schema", async () => {
    const rumo = await open(payments({ input: z.object({ to: z.email(), cents: z.number() }) }));
    const { error } = await rumo.run("pay", { input: { to: "bob", cents: 5 }, ...ANA });
    expect(error?.code).toBe("VALIDATION_ERROR");
    expect(await record(rumo)).toEqual(["DENIED pay VALIDATION_ERROR"]);
  });

  it("is denied if its item has left the list", async () => {
    let list = [{ id: "bob", cents: 500 }];
    const due = { id: "due", effect: "read", provides: ["due"], run: () => list };
    const goals = [{ id: "dues", each: { in: "due", with: { to: "item.id", cents: "item.cents" }, goal: "pay" } }];
    const rumo = await open(payments({}, { capabilities: [due], goals }));
    const run = await rumo.run("dues", ANA);
    list = [];
    await approve(rumo, run, MIA);
    expect(await record(rumo)).toEqual(["DENIED pay ITEM_GONE", "APPROVED pay superseded"]);
  });

  it("is denied again if a person had it tried again after an earlier denial", async () => {
    let payee = {};
    const read = { id: "payee", effect: "read", provides: ["payee"], run: () => payee };
    const constraints = [{ id: "known", before: "pay", expression: "facts.payee.known" }];
    const { rumo, revoke } = await revocable(payments({}, { capabilities: [read], constraints }));
    const { runId, reviews } = await rumo.run("pay", LARGE);
    payee = { known: true };
    const retry = { decision: "retry", reason: "Mended.", fingerprint: reviews?.[0]?.fingerprint } as const;
    const run = await rumo.settle(runId, { ...retry, user: "rui", roles: ["reviewer"] });
    revoke();
    await approve(rumo, run, MIA);
    expect(await record(rumo)).toEqual([
      "DENIED pay AUTHORITY_REVOKED",
      "APPROVED pay superseded",
      "DENIED pay CONSTRAINT_UNKNOWN",
    ]);
  });

  it("only has its approval superseded if an earlier write fails", async () => {
    const refusing = { run: () => fail("No."), refusedWhen: 'error.message == "No."' };
    const rumo = await open(payments(refusing, { capabilities: [PRICE, SHIP], goals: GOALS }));
    await approve(rumo, await rumo.run("order", TO_BOB), MIA);
    expect(await record(rumo)).toEqual(["APPROVED ship superseded", "APPROVED pay"]);
  });

  it("is not denied if it may have been sent", async () => {
    const retry = { attempts: 3, baseDelayMs: 3_600_000, maxDelayMs: 3_600_000 };
    const { rumo, revoke } = await revocable(payments({ idempotent: true, retry, run: reset }));
    const { runId } = await rumo.run("pay", { input: { to: "bob", cents: 5 }, ...ANA, until: "idle" });
    revoke();
    stepClock(3_600_000);
    expect((await rumo.resume(runId, MIA)).writes).toMatchObject([{ outcome: "inDoubt" }]);
    expect(await kinds(rumo)).toEqual(["ALLOWED pay"]);
  });

  it("is neither denied nor superseded in a backup, which cannot know what was sent", async () => {
    const db = await newSqlite();
    const live = await open(payments(), { db });
    const run = await live.run("pay", LARGE);
    await live.pause({ reason: "A backup.", roles: ["admin"] });
    expect((await approve(live, run, MIA)).status).toBe("PAUSED");
    const backup = join(newFolder(), "backup.db");
    await backupStore(db, backup);

    const { rumo, revoke } = await revocable(payments(), backup);
    revoke();
    const { reviews } = await rumo.resume(run.runId, MIA);
    const abandon = { decision: "abandon", reason: "It was paid.", fingerprint: reviews?.[0]?.fingerprint } as const;
    expect((await rumo.settle(run.runId, { ...abandon, user: "rui", roles: ["reviewer"] })).status).toBe("FAILED");
    expect(await record(rumo)).toEqual(["APPROVED pay"]);
  });
});
