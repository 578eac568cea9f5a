import type { CapabilityDefinition, CatalogDefinition } from "../../../../src/catalog/definition.js";
import { catalogPartsOf } from "../../total-rule.js";
import type { Blueprint, Edition, Policy } from "./blueprint.js";

/** No socket is ever opened: the proxy takes the place of the HTTP transport. */
const BANK = "http://bank.invalid";
const WORK = { ticket: "${facts.ticket}", orderId: "${facts.orderId}" };
const INPUTS = ["ticket", "orderId"];

export const TIMEOUT_MS = 400;
const PATIENCE = { timeoutMs: TIMEOUT_MS, retry: { attempts: 4, baseDelayMs: 100, maxDelayMs: 1500 } };

export function catalogOf(blueprint: Blueprint, edition: Edition): CatalogDefinition {
  // Kept by customer, since the runs that pay from one account take turns at its lock, and would never race.
  const counted = { of: ["pay"], sum: "facts.order.cents", by: "facts.order.customer" };
  const { totals, constraints, cedar } = catalogPartsOf(blueprint.total, counted);
  const policies = [{ text: `${cedarOf(edition.policy)}\n${cedar}` }];
  if (edition.name === "goal missing") {
    const ping = { id: "ping", provides: ["pong"], run: { expr: "1" } };
    return { capabilities: [ping], goals: [{ id: "ping", achieve: ["pong"] }] };
  }
  const each = { in: "orderIds", with: { ticket: "facts.ticket", orderId: "item" }, goal: "pay" };
  return {
    capabilities: [...readsOf(blueprint), ...writesOf(blueprint, edition)],
    constraints: [
      { id: "delivered", before: "pay", expression: 'facts.order.status == "delivered"' },
      { id: "funded", before: "pay", expression: "facts.account.balance >= facts.order.cents" },
      ...constraints,
    ],
    totals,
    goals: [
      { id: "pay", inputs: INPUTS, achieve: [blueprint.after === undefined ? "paid" : "notified"] },
      { id: "pay-all", inputs: ["ticket", "orderIds"], each },
    ],
    policies,
    limits: { maxPlanAlternatives: 0 },
  };
}

function cedarOf({ confirmsAll, manager, treasury, denied }: Policy): string {
  const paymentAbove = (cents: number): string =>
    `(principal, action == Action::"pay", resource) when { context.cents > ${cents} };`;
  return [
    "permit (principal, action, resource);",
    'permit (principal, action == Action::"pay", resource);',
    confirmsAll ? '@confirm permit (principal, action, resource) when { context.effect != "read" };' : "",
    `@confirm("manager") permit ${paymentAbove(manager)}`,
    `@confirm("treasury") permit ${paymentAbove(treasury)}`,
    `forbid ${paymentAbove(denied)}`,
  ].join("\n");
}

function read(id: string, requires: string[], provides: string[], path: string, query?: object): CapabilityDefinition {
  return { id, requires, provides, ...PATIENCE, run: { http: { url: BANK + path, query: { ...query } } } };
}

function wait(kind: Blueprint["before"], fact: string, requires: string[]): CapabilityDefinition[] {
  if (kind === undefined) return [];
  if (kind === "question") return [{ id: `${fact}.ask`, requires, provides: [fact], run: { human: "Go on?" } }];
  const poll = { while: "!result", everyMs: 1200, forMs: 30 * 86_400_000 };
  return [{ ...read(`${fact}.poll`, requires, [fact], "/ready", { ...WORK, fact }), poll }];
}

function readsOf({ before, after, verified }: Blueprint): CapabilityDefinition[] {
  const check = { ...read("pay.check", INPUTS, [], "/paid", WORK), expect: "result" };
  return [
    read("order.get", ["orderId"], ["order"], "/orders/${facts.orderId}"),
    read("account.get", ["order"], ["account"], "/accounts/${facts.order.account}"),
    read("screen", INPUTS, ["screened"], "/screening"),
    ...wait(before, "cleared", INPUTS),
    ...wait(after, "booked", [...INPUTS, "paid"]),
    ...(verified ? [check] : []),
  ];
}

function writesOf(blueprint: Blueprint, { undoPath }: Edition): CapabilityDefinition[] {
  const { effect, idempotent, verified, sendsValues, restless, before, after } = blueprint;
  const write = (id: string, requires: string[], path: string, values?: object): CapabilityDefinition => ({
    id,
    requires: [...INPUTS, ...requires],
    idempotent,
    ...PATIENCE,
    run: { http: { method: "POST", url: BANK + path, body: { ...WORK, ...values } } },
  });
  const values = sendsValues ? { cents: "${facts.order.cents}", account: "${facts.order.account}" } : undefined;
  const pay: CapabilityDefinition = {
    ...write("pay", before === undefined ? ["screened"] : ["screened", "cleared"], "/pay", values),
    provides: ["paid"],
    effect: effect === "compensatable" && undoPath === undefined ? "write" : effect,
    compensation: undoPath && "pay.undo",
    verify: verified && "pay.check",
    resource: "account/${facts.order.account}",
    summary: `Pay \${facts.order.cents} cents to \${facts.order.customer}.${restless ? " It is ${now}." : ""}`,
    context: { cents: "facts.order.cents", region: "facts.order.region", ...(restless && { at: "now" }) },
  };
  return [
    pay,
    ...(undoPath === undefined ? [] : [write("pay.undo", [], undoPath)]),
    ...(after === undefined ? [] : [{ ...write("notify", ["booked"], "/notify"), provides: ["notified"] }]),
  ];
}
