import type { Quotas } from "../../engines/queued/quota.js";
import { RumoError } from "../../model/diagnostic.js";
import type { Store } from "../../store/store.js";

export const BUDGETS = ["runs", "cost", "tokens"] as const;
export type Spending = Record<(typeof BUDGETS)[number], number>;

const KIND = "spending";
const FORMAT = 1;

export interface Account {
  readonly tenant: string;
  /** Names the period. */
  readonly id: string;
  readonly endsAt: number;
  /** By every node, as last read, and by this one since. */
  total: Spending;
  unsaved: Spending;
}

function nothing(): Spending {
  return { runs: 0, cost: 0, tokens: 0 };
}

function sum(a: Spending, b: Spending, sign = 1): Spending {
  return { runs: a.runs + sign * b.runs, cost: a.cost + sign * b.cost, tokens: a.tokens + sign * b.tokens };
}

/** What each tenant that has a budget has spent in each period. Nodes share it through the store. */
export class Ledger {
  private readonly store: Store;
  private readonly quotas: Quotas;
  private readonly accounts = new Map<string, Promise<Account>>();
  private saving: Promise<void> = Promise.resolve();

  constructor(store: Store, quotas: Quotas) {
    this.store = store;
    this.quotas = quotas;
  }

  /** For the present period. Nothing if the tenant has no budget. */
  accountOf(tenant: string): Promise<Account> | undefined {
    const quota = this.quotas.of(tenant);
    if (BUDGETS.every((name) => quota[name] === undefined)) return undefined;
    const endsAt = (Math.floor(Date.now() / quota.periodMs) + 1) * quota.periodMs;
    const id = `${endsAt}/${quota.periodMs}`;
    const key = `${id}/${tenant}`;
    const known = this.accounts.get(key);
    if (known !== undefined) return known;

    const opening = this.read(tenant, id).then(({ total }) => ({ tenant, id, endsAt, total, unsaved: nothing() }));
    opening.catch(() => this.accounts.delete(key));
    this.accounts.set(key, opening);
    return opening;
  }

  charge(account: Account, spending: Spending, sign: 1 | -1 = 1): void {
    account.total = sum(account.total, spending, sign);
    account.unsaved = sum(account.unsaved, spending, sign);
  }

  /** Stores this node's spending, and learns the others'. */
  sync(): Promise<void> {
    const syncAll = async (): Promise<void> => {
      for (const [key, opening] of this.accounts) {
        const account = await opening;
        await this.syncAccount(account);
        if (Date.now() < account.endsAt) continue;
        this.accounts.delete(key);
        await this.store.deleteRecord(account.tenant, KIND, account.id);
      }
    };
    this.saving = this.saving.then(syncAll, syncAll);
    return this.saving;
  }

  private async syncAccount(account: Account): Promise<void> {
    const { tenant, id } = account;
    for (;;) {
      const stored = await this.read(tenant, id);
      const sent = account.unsaved;
      const total = sum(stored.total, sent);
      const isIdle = BUDGETS.every((name) => sent[name] === 0);
      if (isIdle || (await this.store.putRecord(tenant, KIND, id, { format: FORMAT, total }, stored.revision))) {
        account.unsaved = sum(account.unsaved, sent, -1);
        account.total = sum(total, account.unsaved);
        return;
      }
    }
  }

  private async read(tenant: string, id: string): Promise<{ total: Spending; revision: number }> {
    const record = await this.store.getRecord<{ format: number; total: Spending }>(tenant, KIND, id);
    if (record === undefined) return { total: nothing(), revision: 0 };
    if (record.body.format === FORMAT) return { total: record.body.total, revision: record.revision };
    throw new RumoError("unavailable", "SPENDING_FORMAT", "Spending is in a format newer than this Rumo reads.");
  }
}
