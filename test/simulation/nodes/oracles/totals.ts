import type { RunEvent } from "../../../../src/model/events.js";
import type { TotalReport } from "../../../../src/oversight/totals.js";
import { Books, type Demand, isByCap } from "../../oracles/books.js";
import { TOTAL_APPROVER, type TotalRule } from "../../total-rule.js";
import { ensure } from "../../violation.js";
import type { Database } from "../machine/database.js";
import type { Stage } from "../stage.js";
import { type Bank, type Effect, isSameWork, type Work } from "../world/bank.js";
import { CUSTOMERS } from "../world/blueprint.js";
import type { Order, Records } from "../world/records.js";
import type { History } from "./history.js";
import { consentsTo, describe } from "./writes.js";

/** Holds the total of payments against the nodes' figure, their decisions and the bank. */
export class TotalOracle {
  readonly books: Books;
  private readonly payments = new Map<string, { history: History; payment: Work }>();

  constructor(
    stage: Stage,
    private readonly rule: TotalRule,
    private readonly database: Database,
    private readonly records: Records,
  ) {
    this.books = new Books(rule, () => stage.time.now, stage.note);
  }

  follow(history: History, event: RunEvent): void {
    const isPayment = event.type === "PLAN_STEP_STARTED" && event.capabilityId === "pay";
    this.books.follow(history.errand.ticket, event, isPayment ? this.demandIn(history, event) : undefined);
    if (event.type !== "STEP_DENIED" || !isByCap(event.rules)) return;
    const denied = this.demandIn(history, event);
    const earlier = history.errand.orderIds.slice(0, itemOf(event.stepId));
    const ahead = earlier.map((orderId) => this.mostFor(history, orderId, denied.subject));
    this.books.judgeDenial(event, denied, ahead);
  }

  judgeIntents(now: number): void {
    for (const { work } of this.books.judgeIntents(now)) {
      const { history, payment } = this.payments.get(work) ?? {};
      const consents = history && payment ? consentsTo(history, payment, [TOTAL_APPROVER], () => true) : [];
      ensure(consents.length > 0, "unconfirmed", `${work} takes the total above ${this.rule.askAbove}, unapproved`);
    }
  }

  /** Returns what is wrong with the figures that Rumo reports at that time. */
  faultIn({ uses }: TotalReport, now: number): string | undefined {
    const reported = (customer: string): number => uses.find(({ by = customer }) => by === customer)?.used ?? 0;
    const wrong = CUSTOMERS.find((customer) => reported(customer) !== this.books.figure(customer, now));
    return wrong && `${wrong} has used ${this.books.figure(wrong, now)}, and Rumo says ${reported(wrong)}`;
  }

  checkCounted(effect: Effect): void {
    const isCounted =
      effect.capabilityId !== "pay" || this.books.standing.some(({ work }) => work === describe(effect));
    ensure(isCounted, "figure", `${describe(effect)} was applied while it was in no total`);
  }

  /** Once every run has ended, the books hold just what stands at the bank, but for what a person left in doubt. */
  checkAgainst(bank: Bank): void {
    for (const [work, { history, payment }] of this.payments) {
      const undoing = { ...payment, capabilityId: "pay.undo" };
      const stands = bank.effectOf(payment) !== undefined && !bank.effects.some((each) => isSameWork(each, undoing));
      const isCounted = this.books.standing.some((entry) => entry.work === work);
      ensure(isCounted === stands || (isCounted && history.abandoned), "figure", `${work} is counted: ${isCounted}`);
    }
  }

  /** By the order as the run had read it. */
  private demandIn(history: History, { stepId, facts }: RunEvent<"PLAN_STEP_STARTED" | "STEP_DENIED">): Demand {
    const order = this.database.valueOf(facts?.find(([name]) => name === "order")?.[1] ?? "") as Order;
    const work = this.workOf(history, history.errand.orderIds[itemOf(stepId)] ?? "");
    return { work, subject: order.customer, amount: order.cents };
  }

  /** The most that an order has ever asked of this customer's total. */
  private mostFor(history: History, orderId: string, subject: string): Demand {
    const versions = this.records.order(orderId).since(0);
    return {
      work: this.workOf(history, orderId),
      subject: versions.some(({ customer }) => customer === subject) ? subject : "",
      amount: Math.max(...versions.map(({ cents }) => cents)),
    };
  }

  private workOf(history: History, orderId: string): string {
    const payment = { ticket: history.errand.ticket, orderId, capabilityId: "pay" };
    this.payments.set(describe(payment), { history, payment });
    return describe(payment);
  }
}

function itemOf(stepId: string): number {
  return Number(/^i(\d+)\./.exec(stepId)?.[1] ?? 0);
}
