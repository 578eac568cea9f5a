import type { Random } from "../../random.js";
import { drawTotalRule, type TotalRule } from "../../total-rule.js";

export const ORDER_IDS = ["o1", "o2", "o3"];
export const ACCOUNT_IDS = ["a1", "a2"];
export const CUSTOMERS = ["Ana", "Bia", "Caio"];
/** Some on each side of every threshold of every policy. */
export const AMOUNTS = [20, 40, 60, 70, 90, 120];

const WAITS = ["question", "poll"] as const;
const NEVER = 1000;
const OPEN: Policy = { confirmsAll: false, manager: NEVER, treasury: NEVER, denied: NEVER };

/** The amounts above which a payment needs a role, or is denied. */
export interface Policy {
  /** Every write needs at least a bare confirmation. */
  confirmsAll: boolean;
  manager: number;
  treasury: number;
  denied: number;
}

/** One version of the catalog. */
export interface Edition {
  name: "first" | "policy edited" | "compensation edited" | "compensation removed" | "goal missing";
  policy: Policy;
  /** Where the compensation of a payment is sent, if there is one. */
  undoPath: string | undefined;
}

/** What one run is asked to do: to pay one order, or each of a list. */
export interface Errand {
  /** The requester's name too. Every write carries it, so that the bank knows whose it is. */
  ticket: string;
  goal: "pay" | "pay-all";
  orderIds: string[];
  startsAt: number;
}

export interface Blueprint {
  /** Several runs draw on too little money, or on a total, and at first none has to wait for anyone. */
  racing: boolean;
  effect: "write" | "transactional" | "compensatable" | "irreversible";
  idempotent: boolean;
  verified: boolean;
  /** The payment's request names its amount and account. Otherwise the bank takes them from the order. */
  sendsValues: boolean;
  /** Its summary and context read `now`, and an order reads differently each time in a field that nothing uses. */
  restless: boolean;
  /** A wait that is no confirmation, before the payment and between it and a second write. */
  before: "question" | "poll" | undefined;
  after: "question" | "poll" | undefined;
  first: Edition;
  later: Edition[];
  /** Of the payments, by customer. */
  total: TotalRule | undefined;
}

export function drawBlueprint(random: Random): Blueprint {
  const racing = random.chance(0.2);
  const effect = random.chance(0.5)
    ? "compensatable"
    : random.pick(["write", "transactional", "irreversible"] as const);
  const undoPath = effect === "compensatable" ? "/refund" : undefined;
  const first: Edition = { name: "first", policy: racing ? OPEN : drawPolicy(random), undoPath };
  const later: Edition[] = [
    { ...first, name: "policy edited", policy: drawPolicy(random) },
    { ...first, name: "goal missing" },
  ];
  if (undoPath !== undefined) {
    later.push({ ...first, name: "compensation edited", undoPath: "/close-account" });
    later.push({ ...first, name: "compensation removed", undoPath: undefined });
  }
  return {
    racing,
    effect,
    idempotent: random.chance(0.45),
    verified: random.chance(0.35),
    sendsValues: random.chance(0.5),
    restless: random.chance(0.25),
    before: racing || random.chance(0.65) ? undefined : random.pick(WAITS),
    after: random.chance(0.5) ? undefined : random.pick(WAITS),
    first,
    later,
    total: random.chance(racing ? 0.5 : 0.3) ? drawTotalRule(random, 70, 3) : undefined,
  };
}

function drawPolicy(random: Random): Policy {
  return {
    confirmsAll: random.chance(0.25),
    manager: random.pick([30, 50, 50, NEVER]),
    treasury: random.pick([65, 80, NEVER]),
    denied: random.pick([100, NEVER]),
  };
}

export function drawErrands({ racing, total }: Blueprint, random: Random): Errand[] {
  const length = random.between(1, 2) + Number(racing || total !== undefined);
  return Array.from({ length }, (_, index) => drawErrand(random, index));
}

function drawErrand(random: Random, index: number): Errand {
  const isList = random.chance(0.15);
  return {
    ticket: `clerk-${index + 1}`,
    goal: isList ? "pay-all" : "pay",
    orderIds: isList ? ORDER_IDS.slice(random.between(0, 1)) : [random.pick(ORDER_IDS)],
    startsAt: random.between(1, random.pick([5, 5, 300])),
  };
}
