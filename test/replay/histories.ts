import fc from "fast-check";
import { NoPlanError, RumoError, type Run } from "../../src/index.js";
import { stepClock } from "../support/clock.js";
import { type Bank, confirm, forbid, HOUR, type Rules, SPENT } from "./bank.js";

const PAYMENTS = ["pay", "wire"];
const limit = fc.integer({ min: 2, max: 24 }).map((tens) => tens * 10);
const role = fc.constantFrom("", "manager", "treasury");

const total = fc.record({
  id: fc.constant("spent"),
  of: fc.constantFrom(PAYMENTS, ["pay"], ["*pay", "wire"]),
  sum: fc.constantFrom(SPENT.sum, SPENT.sum, "30"),
  by: fc.constantFrom(undefined, "facts.input.to", "principal.user"),
  withinMs: fc.constantFrom(2.5 * HOUR, 24.5 * HOUR),
});

/** Rules that any history has the values for. */
const plainPolicy = fc.oneof(
  limit.map((most) => forbid("cap", `context.totals.spent > ${most}`)),
  fc.tuple(role, limit).map(([who, most]) => confirm("much", who, `context.totals.spent > ${most}`)),
  fc.tuple(role, limit).map(([who, most]) => confirm("large", who, `context.input.cents * 3 > ${most}`)),
  fc.constant(forbid("eve", 'context.input.to == "eve" && context.input.cents > 50')),
  fc.constant(forbid("interns", 'principal in Role::"intern"')),
);
const plainGuard = limit.map((most) => ({ id: "room", before: PAYMENTS, expression: `totals.spent <= ${2 * most}` }));

const policy = fc.oneof(
  { arbitrary: plainPolicy, weight: 3 },
  fc.constantFrom(
    confirm("always", ""),
    confirm("bulk", "auditor", "context.records > 1"),
    confirm("mail", "", "context.afterUntrusted"),
    confirm("outside", "auditor", "context.untrusted"),
    forbid("bulk", "context.records > 2"),
    '@confirm("auditor") permit (principal, action == Action::"unpay", resource);',
    '@confirm("manager") permit (principal, action == Action::"receipt", resource);',
    'forbid (principal, action == Action::"unpay", resource);',
    'forbid (principal, action == Action::"payee.get", resource) when { principal == User::"bia" };',
  ),
);
const guard = fc.oneof(
  plainGuard,
  fc.constantFrom(
    { id: "hours", before: PAYMENTS, expression: "now.getHours() % 4 != 0" },
    { id: "payee", before: PAYMENTS, expression: "!facts.payee.blocked" },
    { id: "typo", before: PAYMENTS, expression: "facts.input.cents < 70 || facts.input.memo == 'x'" },
    { id: "paid", before: "receipt", expression: "facts.paid != null && facts.input.cents < 60" },
    { id: "undo", before: "unpay", expression: "facts.input.to != 'cy'" },
  ),
);

const byId = { selector: (rule: string | { id: string }) => (typeof rule === "string" ? rule.slice(0, 24) : rule.id) };

export const plainRules: fc.Arbitrary<Rules> = fc.record({
  totals: total.map((each) => [each]),
  policies: fc.uniqueArray(plainPolicy, { ...byId, maxLength: 3 }),
  constraints: fc.array(plainGuard, { maxLength: 1 }),
});

export const anyRules: fc.Arbitrary<Rules> = fc.record({
  totals: fc
    .tuple(total, fc.boolean())
    .map(([each, daily]) => [daily ? { ...each, withinMs: undefined, period: "day" } : each]),
  policies: fc.uniqueArray(policy, { ...byId, maxLength: 4 }),
  constraints: fc.uniqueArray(guard, { ...byId, maxLength: 2 }),
  batch: fc.constantFrom(undefined, 3),
  tools: fc.constantFrom({}, {}, { wire: { risk: "CRITICAL", verify: false } }),
});

const amountEndingIn = (...digits: number[]): fc.Arbitrary<number> =>
  fc.tuple(fc.nat(8), fc.constantFrom(...digits)).map(([tens, units]) => tens * 10 + units);
const amount = amountEndingIn(1, 1, 1, 3, 7);

const paymentOf = (cents: fc.Arbitrary<number>, ...kinds: string[]) =>
  fc.record({
    kind: fc.constantFrom(...kinds),
    cents,
    to: fc.constantFrom("bob", "cy", "eve"),
    who: fc.constantFrom({ user: "ana" }, { user: "bia" }, { user: "ana", roles: ["intern"] }),
  });

/** A payment that the bank takes, after so many hours. */
export const plainPayment = fc.tuple(fc.constantFrom(0, 0, 1, 12), paymentOf(amountEndingIn(1), "wire", "pay"));

const act = fc.oneof(
  { arbitrary: paymentOf(amount, "wire", "pay", "checkedPay"), weight: 6 },
  fc.record({ kind: fc.constant("list"), amounts: fc.array(amount, { minLength: 2, maxLength: 5 }) }),
  {
    arbitrary: fc.record({
      kind: fc.constantFrom("approve", "approve", "approve", "reject", "demote"),
      pick: fc.nat(3),
    }),
    weight: 4,
  },
  fc.record({ kind: fc.constantFrom("pause", "unpause", "unpause", "erase"), pick: fc.nat(3) }),
);
type Act = typeof act extends fc.Arbitrary<infer Each> ? Each : never;

/** Moments, each so many hours after the last, with acts that race. */
export const anyHistory = fc.array(
  fc.tuple(fc.constantFrom(0, 0, 0, 1, 3, 25), fc.array(act, { minLength: 1, maxLength: 3 })),
  { minLength: 4, maxLength: 10 },
);

/** Sets the clock to so many hours after the middle of one. It starts at the same hour whenever the test runs. */
export function setHour(hours: number): void {
  stepClock(0);
  stepClock(Date.parse("2031-03-03T09:30:00Z") + hours * HOUR - Date.now());
}

/** Resolves to the run, if that waits or is a goal's. */
export function perform(bank: Bank, step: Act): Promise<Run | undefined> {
  return attempt(bank, step).catch((error: unknown) => {
    // Acts that race may find a run moved on.
    if (!(error instanceof NoPlanError || error instanceof RumoError)) throw error;
    return undefined;
  });
}

async function attempt(bank: Bank, step: Act): Promise<Run | undefined> {
  const { rumo } = bank;
  if ("amounts" in step) return bank.payAll(...step.amounts);
  if ("cents" in step) {
    const { kind, cents, to, who } = step;
    return kind === "wire" ? bank.wire(cents, to, who) : rumo.run(kind, { input: { input: { to, cents } }, ...who });
  }
  const admin = { user: "root", roles: ["admin"] };
  const { runs } = await rumo.runs({ status: step.kind === "erase" ? "COMPLETED" : "AWAITING_CONFIRMATION" });
  const picked = runs[step.pick % runs.length];
  if (step.kind === "pause") await rumo.pause({ reason: "Audit", capability: "wire", ...admin });
  else if (step.kind === "unpause") await rumo.unpause({ capability: "wire", ...admin });
  else if (picked === undefined) return undefined;
  else if (step.kind === "erase") await rumo.erase({ runId: picked.runId });
  else if (step.kind === "reject") await rumo.reject(picked.runId, { user: picked.user });
  else if (step.kind === "demote")
    await rumo.signal(picked.runId, "AUTHORITY_CHANGED", { user: picked.user, revoke: ["intern"] });
  else await bank.approve(await rumo.show(picked.runId));
  return undefined;
}
