import fc from "fast-check";
import { expect, it } from "vitest";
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
