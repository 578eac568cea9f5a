import fc from "fast-check";
import { expect, it } from "vitest";
import type { Run } from "../../src/index.js";
import type { Decision } from "../../src/model/decision.js";
import { Bank, type Rules } from "./bank.js";
import { anyHistory, anyRules, perform, plainPayment, plainRules, setHour } from "./histories.js";

const RUNS = { seed: Number(process.env.RUMO_TEST_SEED ?? 1), numRuns: Number(process.env.RUMO_TEST_RUNS ?? 30) };

async function decisionsOf({ rumo }: Bank): Promise<Decision[]> {
  return (await rumo.decisions({ limit: 1000 })).decisions.toReversed();
}

it("no decision of any history changes under its own catalog", async () => {
  const seen = new Set<string>();
  const property = fc.asyncProperty(anyRules, anyHistory, async (rules, history) => {
    const bank = await Bank.open(rules);
    let hours = 0;
    for (const [later, acts] of history) {
      hours += later;
      setHour(hours);
      await Promise.all(acts.map((act) => perform(bank, act)));
    }
    await bank.rumo.recover();
    const decisions = await decisionsOf(bank);
    for (const { decision, capabilityId } of decisions) seen.add(decision).add(capabilityId);
    const unknown = decisions.filter(({ erased }) => erased).length;
    expect(await bank.replay(rules)).toMatchObject({ changed: [], unknown, judged: decisions.length });
    const since = decisions[decisions.length >> 1]?.at;
    expect((await bank.rumo.replay({ since })).changed).toEqual([]);
    await bank.rumo.close();
  });
  await fc.assert(property, RUNS);
  const kinds = ["ALLOWED", "APPROVED", "DENIED", "REJECTED", "WAITING", "pay", "unpay", "wire"];
  expect([...seen]).toEqual(expect.arrayContaining(kinds));
});

it("a replay says what the tried catalog really does with the same requests", async () => {
  let changes = 0;
  const payments = fc.array(plainPayment, { minLength: 4, maxLength: 10 });
  const property = fc.asyncProperty(
    plainRules,
    plainRules,
    fc.boolean(),
    payments,
    async (old, other, keepsTotal, asked) => {
      const live = async (rules: Rules): Promise<Bank> => {
        const bank = await Bank.open(rules);
        let hours = 0;
        for (const [later, payment] of asked) {
          hours += later + 0.001;
          setHour(hours);
          const run = await perform(bank, payment);
          if (run?.confirmation) await bank.approve(run);
        }
        return bank;
      };
      const verdictOf = ({ decision, roles }: Decision): string =>
        `${{ ALLOWED: "ALLOW", DENIED: "DENY" }[decision as string] ?? "CONFIRM"} ${roles}`;
      const tried = keepsTotal ? { ...other, totals: old.totals } : other;
      const [before, after] = [await live(old), await live(tried)];
      const { changed, unknown } = await before.replay(tried);
      const foretold = (await decisionsOf(before)).map((decision) => {
        const change = changed.find(({ runId }) => runId === decision.runId);
        return change === undefined ? verdictOf(decision) : `${change.now} ${change.roles?.now ?? ""}`;
      });
      expect({ foretold, unknown }).toEqual({ foretold: (await decisionsOf(after)).map(verdictOf), unknown: 0 });
      changes += changed.length;
      await Promise.all([before.rumo.close(), after.rumo.close()]);
    },
  );
  await fc.assert(property, RUNS);
  expect(changes).toBeGreaterThan(RUNS.numRuns);
});

it("a replay is right or unknown, also where writes come in pairs and approvals late or never", async () => {
  let [changes, unknowns] = [0, 0];
  const request = fc.record({
    payment: plainPayment,
    isPair: fc.boolean(),
    /** How many requests go by before it is approved. */
    waits: fc.constantFrom(0, 1, 3, Infinity),
  });
  const requests = fc.array(request, { minLength: 4, maxLength: 8 });
  const property = fc.asyncProperty(plainRules, plainRules, requests, async (old, tried, asked) => {
    /** Each request's run. One that did not wait on record is approved at once, as a replay takes it to be. */
    const live = async (rules: Rules, waited?: ReadonlySet<number>) => {
      const bank = await Bank.open(rules);
      const waiting = new Map<number, Run>();
      const runIds: (string | undefined)[] = [];
      for (const [index, { payment, isPair }] of asked.entries()) {
        setHour(index / 100);
        const run = await perform(bank, { ...payment[1], ...(isPair && { kind: "checkedPay" }) });
        runIds.push((await decisionsOf(bank)).at(-1)?.runId);
        if (run?.confirmation) waiting.set(index, run);
        for (const [from, each] of waiting) {
          const waits = waited?.has(from) === false ? 0 : (asked[from]?.waits ?? 0);
          setHour(index / 100 + (from + 1) / 10_000);
          // With two approvers, the first may find the write denied.
          if (from + waits === index)
            await bank
              .approve(each)
              .catch((error: unknown) => expect(error).toMatchObject({ code: "STALE_CONFIRMATION" }));
        }
      }
      return { bank, runIds, waited: new Set(waiting.keys()), decisions: await decisionsOf(bank) };
    };
    const before = await live(old);
    const after = await live(tried, before.waited);
    const { changed, unknown } = await before.bank.replay(tried);
    const verdictsOf = ({ runIds, decisions }: typeof before, known: typeof changed): boolean[] =>
      runIds.map((id) =>
        decisions.some(({ runId, decision, capabilityId, at }) => {
          const change = known.find(
            (each) => each.runId === id && each.capabilityId === capabilityId && each.at === at,
          );
          return runId === id && (change ? change.now === "DENY" : decision === "DENIED");
        }),
      );
    const [foretold, denied] = [verdictsOf(before, changed), verdictsOf(after, [])];
    expect(foretold.filter((each, index) => each !== denied[index]).length).toBeLessThanOrEqual(unknown);
    changes += changed.length;
    unknowns += unknown;
    await Promise.all([before.bank.rumo.close(), after.bank.rumo.close()]);
  });
  await fc.assert(property, RUNS);
  expect(unknowns).toBeLessThan(changes / 4);
});
