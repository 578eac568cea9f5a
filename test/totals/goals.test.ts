import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { check, Refused } from "../../src/index.js";
import { Permits, range, sorted } from "../flow/permits.js";
import { approve, logged, open } from "../runs/harness.js";
import { PAID, PERMIT, policy, TREASURY, till } from "./till.js";

const RELEASED = [{ id: "released", of: "release" }];
const above = (most: number) =>
  `(principal, action == Action::"release", resource) when { context.totals.released > ${most} };`;

describe("a list under a total", () => {
  it("is confirmed as a whole once it would pass the figure", async () => {
    const permits = new Permits(7);
    const catalog = { totals: RELEASED, ...policy(`${PERMIT} @confirm("treasury") permit ${above(6)}`) };
    const rumo = await open(permits.catalog({ catalog }));
    const asked = await rumo.run("all");
    expect([asked.confirmation?.roles, permits.released]).toEqual([["treasury"], []]);
    expect(asked.confirmation?.writes.map(({ totals }) => totals?.[0].used)).toEqual(range(7));
    await approve(rumo, asked, TREASURY);
    expect(permits.sizes).toEqual([5, 2]);
  });

  it("gives the items past a cap their other goal, before any batch is sent", async () => {
    const permits = new Permits(12);
    const rumo = await open(
      permits.catalog({ catalog: { totals: RELEASED, ...policy(`${PERMIT} forbid ${above(8)}`) } }),
    );
    await rumo.run("one", { input: { permitId: 99 } });
    await rumo.run("all");
    expect([sorted(permits.released), sorted(permits.queued)]).toEqual([[...range(7), 99], range(12).slice(7)]);
  });

  it("shares a cap with lists that race it", async () => {
    const permits = new Permits(12);
    const catalog = { totals: RELEASED, ...policy(`${PERMIT} forbid ${above(17)}`) };
    const rumo = await open(permits.catalog({ catalog, release: { resource: [] }, get: { resource: [] } }));
    await Promise.all(range(3).map(() => rumo.run("all")));
    expect([permits.released.length, permits.queued.length]).toEqual([17, 19]);
    expect((await rumo.totals()).totals[0].uses).toMatchObject([{ used: 17 }]);
  });

  it("reckons each item with those of its own subject", async () => {
    const permits = new Permits(300);
    const totals = [
      { id: "released", of: "release", by: "facts.permitId % 100" },
      { id: "all", of: "release" },
    ];
    await (await open(permits.catalog({ catalog: { totals, ...policy(`${PERMIT} forbid ${above(2)}`) } }))).run("all");
    expect(sorted(permits.released)).toEqual(range(200));
  });
});

describe("a compensation", () => {
  async function order(totals: object[], rules: string) {
    const { write, calls } = logged();
    const rumo = await open({
      capabilities: [
        write("charge", { requires: ["cents"], provides: ["charged"], compensation: "refund" }),
        write("refund", { requires: ["cents"] }),
        write("ship", { requires: ["charged"], provides: ["shipped"] }, () => Promise.reject(new Refused("No stock."))),
        { id: "who", provides: ["customer"], run: { expr: '"rui"' } },
      ],
      goals: [{ id: "buy", inputs: ["cents"], achieve: ["shipped"] }],
      totals,
      ...policy(PERMIT + rules),
    });
    await rumo.run("buy", { input: { cents: 700 } });
    return { calls, used: (await rumo.totals()).totals.map(({ uses }) => uses[0]?.used ?? 0) };
  }

  it("takes its write off, and counts only in totals of its own", async () => {
    const totals = [["charge"], ["charge", "refund"], ["refund"]].map((of) => ({
      id: of.join(),
      of,
      sum: "facts.cents",
    }));
    expect((await order(totals, "")).used).toEqual([0, 0, 700]);
  });

  it.each([
    [true, 0],
    [false, 700],
  ])("frees no room until its check answers, and if that says %s leaves %i used", async (isUndone, left) => {
    const { read, write } = logged();
    const seen: number[] = [];
    const used = async (): Promise<number> => (await rumo.totals()).totals[0].uses[0]?.used ?? 0;
    const look = async (): Promise<boolean> => {
      // Time for the compensation's outcome to be stored.
      await sleep(50);
      seen.push(await used());
      return isUndone;
    };
    const rumo = await open({
      capabilities: [
        write("charge", { provides: ["charged"], compensation: "refund" }),
        write("refund", { verify: "refunded" }),
        read("refunded", { expect: "result", retry: { attempts: 1 } }, look),
        write("ship", { requires: ["charged"], provides: ["shipped"] }, () => Promise.reject(new Refused("No stock."))),
      ],
      goals: [{ id: "buy", achieve: ["shipped"] }],
      totals: [{ id: "charged", of: "charge", sum: "700" }],
      ...policy(PERMIT),
    });
    await rumo.run("buy");
    expect([seen[0], await used()]).toEqual([700, left]);
  });

  it.each([[{}], [{ by: "facts.customer" }], [{ sum: "-1" }]])("is never denied by a total with %j", async (keys) => {
    const rules = 'forbid (principal, action == Action::"refund", resource) when { context.totals.back > 0 };';
    expect((await order([{ id: "back", of: "refund", ...keys }], rules)).calls).toEqual(["charge", "ship", "refund"]);
  });
});

describe("a total follows its write", () => {
  it("into an alias, and into a fallback", async () => {
    const { write } = logged();
    const rumo = await open({
      capabilities: [
        write("pay", { requires: ["cents"], provides: ["paid"] }),
        { id: "tip", use: "pay", with: { cents: "facts.bill / 10" }, as: { paid: "tipped" } },
        write("cash", { requires: ["cents"], provides: ["paid"], fallbackFor: ["pay"] }),
      ],
      goals: [
        { id: "tip", inputs: ["bill"], achieve: ["tipped"] },
        { id: "pay", inputs: ["cents"], achieve: ["paid"] },
      ],
      totals: [{ id: "paid", of: "pay", sum: "facts.cents" }],
      ...policy(PERMIT),
    });
    await rumo.run("tip", { input: { bill: 500 } });
    await rumo.run("pay", { input: { cents: 7 }, down: ["pay"] });
    expect((await rumo.totals()).totals[0].uses).toMatchObject([{ used: 57 }]);
  });

  it("but a policy does not, so one that leaves out a fallback is an error", async () => {
    const { write } = logged();
    const cappedFor = (action: string) => ({
      capabilities: [write("pay", { provides: ["paid"] }), write("cash", { provides: ["paid"], fallbackFor: ["pay"] })],
      goals: [{ id: "pay", achieve: ["paid"] }],
      totals: [{ id: "paid", of: "pay" }],
      ...policy(`${PERMIT} forbid (principal, ${action}, resource) when { context.totals.paid > 1 };`),
    });
    const { diagnostics } = await check(cappedFor('action == Action::"pay"'));
    expect(diagnostics.filter(({ severity }) => severity === "error")).toMatchObject([{ code: "FALLBACK_PAST_TOTAL" }]);
    for (const action of ['action in [Action::"pay", Action::"cash"]', "action"]) {
      const rumo = await open(cappedFor(action));
      expect((await rumo.run("pay")).status).toBe("COMPLETED");
      expect((await rumo.run("pay", { down: ["pay"] })).error?.code).toBe("POLICY_DENIED");
    }
  });

  it("into a goal that calls the tool, once though both are named", async () => {
    const run = { tool: { name: "pay", arguments: { cents: "${facts.amount}", to: "rui" } } };
    const { rumo, pay, used } = await till({
      capabilities: [{ id: "pay.bill", provides: ["settled"], run }],
      goals: [{ id: "settle", inputs: ["amount"], achieve: ["settled"] }],
      totals: [{ ...PAID, of: "pay*" }],
    });
    await pay(6000);
    const settle = (amount: number) => rumo.run("settle", { input: { amount }, user: "ana" });
    expect((await settle(6000)).error?.code).toBe("POLICY_DENIED");
    expect([(await settle(4000)).status, await used()]).toEqual(["COMPLETED", [10_000]]);
    const simulated = await rumo.simulate("settle", { input: { amount: 1 }, user: "ana" });
    expect(simulated.verdict).toBe("WOULD_FAIL");
  });
});

it.each([
  ["TOTAL_MATCHES_NOTHING", { totals: [{ id: "t", of: "pya" }] }, 'Did you mean "pay"?'],
  ["TOTAL_OF_READ", { totals: [{ id: "t", of: "look" }] }, "effect: write"],
  ["CONFLICTING_KEYS", { totals: [{ ...PAID, period: "day" }] }, "`withinMs` or `period`"],
  ["MISSING_KEY", { totals: [{ ...PAID, timeZone: "UTC" }] }, "Add `period`"],
  ["UNKNOWN_TIME_ZONE", { totals: [{ id: "t", of: "pay", period: "day", timeZone: "Europe/Lisbom" }] }, "Lisbon"],
  ["UNKNOWN_VARIABLE", { totals: [{ ...PAID, sum: "totals.paid" }] }, "Only a guard"],
  ["UNKNOWN_TOTAL", { constraints: [{ id: "g", before: "pay", expression: "totals.payd < 3" }] }, '"paid"'],
  ["TOTAL_OF_READ", { constraints: [{ id: "g", before: "look", expression: "totals.paid < 3" }] }, "effect: write"],
  ["UNKNOWN_TOTAL", policy("permit (principal, action, resource) when { context.totals.payd < 3 };"), '"paid"'],
  ["UNKNOWN_TOTAL", policy("permit (principal, action, resource) unless { context has totals.payd };"), '"paid"'],
])("the catalog reports %s for %j", async (code, changes, hint) => {
  const { diagnostics } = await check({ tools: { pay: {}, look: { effect: "read" } }, totals: [PAID], ...changes });
  expect(diagnostics).toMatchObject([{ code, severity: "error", hint: expect.stringContaining(hint) }]);
});
