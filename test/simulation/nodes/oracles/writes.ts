import type { ConfirmationWrite } from "../../../../src/model/run.js";
import { ensure, Violation } from "../../violation.js";
import { type Effect, isSameWork, type Work, type WriteRequest } from "../world/bank.js";
import type { Blueprint, Policy } from "../world/blueprint.js";
import type { Order, Records } from "../world/records.js";
import type { Consent, Decision, History } from "./history.js";

/** A bare confirmation, among roles. */
const ANYONE = "";
/** A write leaves this soon after its intent is on disk, unless it is being sent again. */
const PROMPT_MS = 10;

/** A write that the bank has applied. */
export interface Judged extends Effect {
  /** The confirmations that it needed and had. Empty if it needed none. */
  consents: readonly Consent[];
  /** Its sender saw it through, on the account that it had locked, so every later write must reckon with it. */
  known: boolean;
  /** Its approvers were told that it could be undone. */
  promised: boolean;
}

/**
 * Judges each write as the bank applies it: by the records as they are, and by what its approvers were shown.
 *
 * Rumo cannot know of a change that someone else makes after its last reading. So a write passes if it is right for
 * any value that a record has had since the run's last wait ended. It must know of every payment of its own that
 * was answered, whichever run or node made it.
 */
export class WriteOracle {
  readonly judged: Judged[] = [];

  constructor(
    private readonly blueprint: Blueprint,
    private readonly records: Records,
  ) {}

  judge(history: History, request: WriteRequest, effect: Effect): void {
    const what = describe(request);
    ensure(!this.judged.some((other) => isSameWork(other, request)), "repeated", `${what} was applied twice`);
    const decision = history.decisions.get(request.key ?? "");
    ensure(decision !== undefined, "lost", `${what} was sent before its intent was on disk`);

    let consents: readonly Consent[] = [];
    if (request.capabilityId === "pay.undo") {
      this.judgeUndoing(history, request);
    } else {
      const { cancelAcceptedAt = decision.at } = history;
      ensure(decision.at <= cancelAcceptedAt, "cancel", `${what} was decided on after a cancel had been accepted`);
      if (request.capabilityId === "pay") consents = this.judgePayment(history, request, decision);
      else this.judgeNotice(history, request, decision);
    }
    const orders = this.records.order(request.orderId).since(decision.waitEndedAt);
    const locked = request.account !== undefined || orders.every(({ account }) => account === effect.account);
    const known = request.capabilityId === "pay" && request.isAwaited() && locked;
    const promised = consents.length > 0 && consents.every((consent) => listedIn(consent, request)?.compensation);
    this.judged.push({ ...effect, consents, known, promised });
  }

  private judgePayment(history: History, request: WriteRequest, decision: Decision): readonly Consent[] {
    const orders = this.records.order(request.orderId).since(decision.waitEndedAt);
    const verdicts = orders.flatMap((order) =>
      decision.editions.map(({ policy }) => this.verdictOn(history, request, decision, order, policy)),
    );
    const passed = verdicts.filter((verdict): verdict is Consent[] => !(verdict instanceof Violation));
    if (passed.length === 0) throw verdicts[0];
    return passed.some((consents) => consents.length === 0) ? [] : passed.flat();
  }

  /** What is wrong with paying this order under this policy, or else the confirmations that cover it. */
  private verdictOn(
    history: History,
    request: WriteRequest,
    decision: Decision,
    order: Order,
    policy: Policy,
  ): Violation | Consent[] {
    const what = `${describe(request)}, which is ${JSON.stringify(order)},`;
    const { cents = order.cents, account = order.account } = request;
    if (order.status !== "delivered") return new Violation("guard", `${what} went through`);
    if (order.cents > policy.denied) return new Violation("unauthorised", `${what} is denied by policy`);

    const roles = this.rolesFor(order.cents, policy);
    const isShown = (write: ConfirmationWrite): boolean => shows(write, order);
    const consents = roles.length === 0 ? [] : consentsTo(history, request, roles, isShown);
    if (roles.length > 0 && consents.length === 0) {
      return new Violation("unconfirmed", `${what} needs ${JSON.stringify(roles)}, who did not approve just that`);
    }
    const approved = decision.standing && listedIn(decision.standing, request);
    if (approved !== undefined && !isShown(approved)) {
      return new Violation("unconfirmed", `${what} was approved as "${approved.summary}", and not asked about again`);
    }
    if (cents !== order.cents || account !== order.account) {
      return new Violation("guard", `${what} was sent as ${cents} cents from ${account}, as read before a wait`);
    }
    const balances = this.balancesFor(request, decision, account);
    if (Math.max(...balances) < cents)
      return new Violation("guard", `${what} overdrew a balance of ${balances.at(-1)}`);
    return consents;
  }

  private rolesFor(cents: number, { confirmsAll, manager, treasury }: Policy): string[] {
    const roles = [...(cents > manager ? ["manager"] : []), ...(cents > treasury ? ["treasury"] : [])];
    return roles.length === 0 && (confirmsAll || this.blueprint.effect === "irreversible") ? [ANYONE] : roles;
  }

  /** The balances that Rumo may fairly have gone by. */
  private balancesFor(request: WriteRequest, decision: Decision, account: string): number[] {
    // A write that is sent again, or lands after Rumo gave up on it, can only have reckoned with what came before it.
    const isPrompt = request.isAwaited() && request.sentAt - decision.at < PROMPT_MS;
    const payments = this.judged.filter(
      (other) => other.known && other.account === account && (isPrompt || other.at < decision.at),
    );
    return this.records.balance(account).since(Math.max(decision.waitEndedAt, ...payments.map(({ at }) => at)));
  }

  private judgeNotice(history: History, request: WriteRequest, { editions }: Decision): void {
    const isFree = editions.some(({ policy }) => !policy.confirmsAll);
    const confirmed = isFree || consentsTo(history, request, [ANYONE], () => true).length > 0;
    ensure(confirmed, "unconfirmed", `nobody approved ${describe(request)}`);
  }

  /** An approved payment is undone only in the way that its approvers were shown, or in one that is approved anew. */
  private judgeUndoing(history: History, request: WriteRequest): void {
    const payment = this.judged.find((other) => isSameWork(other, { ...request, capabilityId: "pay" }));
    ensure(payment !== undefined, "compensation", `${describe(request)} undid what was never done`);
    if (payment.consents.length === 0) return;
    const consents = [...payment.consents, ...consentsTo(history, request, [ANYONE], () => true)];
    const wasShown = consents.some(({ editions }) => editions.some(({ undoPath }) => undoPath === request.path));
    ensure(wasShown, "compensation", `${describe(request)} went to ${request.path}, which nobody approved`);
  }
}

export function describe({ ticket, orderId, capabilityId }: Work): string {
  return `${capabilityId} of ${orderId} for ${ticket}`;
}

export function listedIn({ shown }: Consent, { capabilityId, orderId }: Work): ConfirmationWrite | undefined {
  return shown.writes.find((write) => write.capabilityId === capabilityId && write.input.orderId === orderId);
}

export function consentsTo(
  history: History,
  work: Work,
  roles: readonly string[],
  isShown: (write: ConfirmationWrite) => boolean,
): Consent[] {
  return [...history.consents.values()].filter((consent) => {
    const write = listedIn(consent, work);
    return write !== undefined && isShown(write) && areMet(roles, consent.approvers, work.ticket);
  });
}

/** Each role takes a person of its own, who is not the requester. */
function areMet([role, ...others]: readonly string[], approvers: Consent["approvers"], requester: string): boolean {
  if (role === undefined) return true;
  if (role === ANYONE) return approvers.length > 0;
  return approvers.some(({ user, roles }) => {
    const rest = approvers.filter((other) => other.user !== user);
    return user !== requester && roles.includes(role) && areMet(others, rest, requester);
  });
}

function shows(write: ConfirmationWrite, { cents, customer, account, region }: Order): boolean {
  return (
    write.summary?.startsWith(`Pay ${cents} cents to ${customer}.`) === true &&
    String(write.resources) === `account/${account}` &&
    (write.input.order as Order | undefined)?.region === region
  );
}
