import type { Engine } from "../../engines/engine.js";
import type { EventListener } from "../../engines/engines.js";
import type { Quotas, TenantQuota } from "../../engines/queued/quota.js";
import type { Catalog } from "../../model/catalog.js";
import type { RunEvent } from "../../model/events.js";
import { OverloadedError } from "../../model/overloaded.js";
import type { NewRun } from "../../runtime/machine.js";
import { type Account, BUDGETS, type Ledger, type Spending } from "./ledger.js";

const FLOAT_NOISE = 1e-9;
const ITEM_STEP = /^i\d+\./;

/** Refuses a run that its tenant's budgets cannot pay for. A run that was accepted is never stopped by them. */
export function withBudgets(engine: Engine, ledger: Ledger, quotas: Quotas): Engine {
  return {
    resume: (...given) => engine.resume(...given),
    join: (...given) => engine.join(...given),
    recover: (limit) => engine.recover(limit),
    async start(run, ...rest) {
      const { tenant } = run.principal;
      const account = await ledger.accountOf(tenant);
      if (account === undefined) return engine.start(run, ...rest);

      const price = { runs: 1, cost: run.plan.estimate.cost, tokens: 0 };
      requireBudget(account, quotas.of(tenant), price);
      ledger.charge(account, price);
      try {
        return await engine.start(run, ...rest);
      } catch (error) {
        ledger.charge(account, price, -1);
        throw error;
      }
    },
  };
}

/** A simulation's reads are real, so it is no way round a budget. It pays its plan's estimate. */
export async function chargeSimulation(ledger: Ledger, quotas: Quotas, { principal, plan }: NewRun): Promise<void> {
  const account = await ledger.accountOf(principal.tenant);
  if (account === undefined) return;
  const price = { runs: 0, cost: plan.estimate.cost, tokens: 0 };
  requireBudget(account, quotas.of(principal.tenant), price);
  ledger.charge(account, price);
}

function requireBudget({ total, endsAt }: Account, quota: TenantQuota, price: Spending): void {
  // Tokens are known only once they are used, so work needs just one to be left.
  const needed = { ...price, tokens: Math.max(1, price.tokens) };
  const spent = BUDGETS.find((name) => total[name] + needed[name] > (quota[name] ?? Infinity) + FLOAT_NOISE);
  if (spent === undefined) return;
  const until = new Date(endsAt).toISOString();
  const message = `This would pass the tenant's "${spent}" budget of ${quota[spent]}, which lasts until ${until}.`;
  throw new OverloadedError("QUOTA_EXCEEDED", message, endsAt - Date.now());
}

/** Charges what a plan's estimate could not know. Every process that drives runs must listen with this. */
export function spendingMeter(
  ledger: Ledger,
  catalog: () => Catalog,
  onError: (error: unknown) => void,
): EventListener {
  return (event, { tenant }) => {
    const spending = spendingIn(event, catalog());
    if (spending === undefined) return;
    ledger
      .accountOf(tenant)
      ?.then((account) => ledger.charge(account, spending))
      .catch(onError);
  };
}

function spendingIn(event: RunEvent, catalog: Catalog): Spending | undefined {
  if (event.type === "PLAN_STEP_STARTED" && event.attempt === 1 && ITEM_STEP.test(event.stepId)) {
    return { runs: 0, cost: catalog.capabilities.get(event.capabilityId)?.cost ?? 0, tokens: 0 };
  }
  if (!("usage" in event) || event.usage === undefined) return undefined;
  const { cost = 0, inputTokens = 0, outputTokens = 0 } = event.usage;
  return { runs: 0, cost, tokens: inputTokens + outputTokens };
}
