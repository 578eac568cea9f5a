import type { Stage } from "../stage.js";
import { ACCOUNT_IDS, AMOUNTS, CUSTOMERS, ORDER_IDS } from "./blueprint.js";

export interface Order {
  /** A guard reads it. */
  status: "delivered" | "disputed";
  /** A guard, the summary and policy read it. */
  cents: number;
  /** Only the summary reads it. */
  customer: string;
  /** Only the context reads it. */
  region: string;
  /** It names the resource. */
  account: string;
  /** Nothing reads it. */
  note: number;
}

/** A record, with every value that it has had. */
export class Versions<Value> {
  private readonly versions: { at: number; value: Value }[];

  constructor(private latest: Value) {
    this.versions = [{ at: 0, value: latest }];
  }

  get value(): Value {
    return this.latest;
  }

  set(value: Value, at: number): void {
    this.latest = value;
    this.versions.push({ at, value });
  }

  /** The value that it had once that millisecond was over, and those that followed. */
  since(at: number): Value[] {
    return this.versions.slice(this.versions.findLastIndex((each) => each.at <= at)).map((each) => each.value);
  }
}

/** The bank's orders and balances, which others than Rumo change too. */
export class Records {
  private readonly orders = new Map<string, Versions<Order>>();
  private readonly balances = new Map<string, Versions<number>>();

  constructor(private readonly stage: Stage) {
    const { random, blueprint } = stage;
    const isScarce = blueprint.racing && blueprint.total === undefined;
    for (const id of ACCOUNT_IDS) this.balances.set(id, new Versions(isScarce ? 100 : random.pick([100, 400, 400])));
    for (const id of ORDER_IDS) {
      const account = random.chance(blueprint.total === undefined ? 0.8 : 0.5) ? "a1" : "a2";
      const customer = random.chance(0.75) ? "Ana" : "Bia";
      const cents = random.pick([20, 40, 60, 60, 70, 90]);
      this.orders.set(id, new Versions({ status: "delivered", cents, customer, region: "north", account, note: 0 }));
    }
  }

  order(id: string): Versions<Order> {
    return this.orders.get(id) as Versions<Order>;
  }

  balance(account: string): Versions<number> {
    return this.balances.get(account) as Versions<number>;
  }

  credit(account: string, cents: number): void {
    const balance = this.balance(account);
    balance.set(balance.value + cents, this.stage.time.now);
  }

  /** Someone else changes one field of the order, or spends from its account. */
  change(orderId: string): void {
    const { random, time, note } = this.stage;
    const order = this.order(orderId);
    const other = <Value>(choices: readonly Value[], was: Value): Value =>
      random.pick(choices.filter((choice) => choice !== was));
    const was = order.value;
    const changes: Order = {
      status: other(["delivered", "disputed"] as const, was.status),
      cents: other(AMOUNTS, was.cents),
      customer: other(CUSTOMERS, was.customer),
      region: other(["north", "south"], was.region),
      account: other(ACCOUNT_IDS, was.account),
      note: was.note + 1,
    };
    const field = random.pick([
      "status",
      "cents",
      "cents",
      "customer",
      "region",
      "account",
      "note",
      "balance",
    ] as const);
    if (field === "balance") this.credit(was.account, -50);
    else order.set({ ...was, [field]: changes[field] }, time.now);
    note(`changed ${field}`, [orderId, order.value, this.balance(was.account).value]);
  }
}
