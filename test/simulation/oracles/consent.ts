import { isDeepStrictEqual } from "node:util";
import type { CallItem } from "../../../src/model/call.js";
import type { Principal } from "../../../src/model/principal.js";
import type { Confirmation, ConfirmationWrite } from "../../../src/model/run.js";
import type { Edition, WriteDesign } from "../world/blueprint.js";
import { type Directory, REQUESTER } from "../world/directory.js";
import type { Service } from "../world/service.js";

interface Shown {
  confirmation: Confirmation;
  approvers: Set<string>;
}

export interface Claim {
  design: WriteDesign;
  item: CallItem;
  /** For a compensation, the step that it undoes. */
  undoes: string | undefined;
  roles: readonly string[];
  directory: Directory;
  edition: Edition;
  /** When its intent was recorded. */
  at: number;
}

/** What people really saw and said yes to, kept on their side of the screen. */
export class Consent {
  /** The requester has said yes to every bare confirmation in advance. */
  blanket = false;
  private readonly service: Service;
  private readonly shown = new Map<string, Shown>();
  private readonly askedUnder = new Map<string, Edition>();

  constructor(service: Service) {
    this.service = service;
  }

  asked(fingerprint: string, edition: Edition): void {
    if (!this.askedUnder.has(fingerprint)) this.askedUnder.set(fingerprint, edition);
  }

  /** Records every attempt, whatever the machine made of it. */
  approved(confirmation: Confirmation, by: Principal, at: number): void {
    if (by.agent || at > Date.parse(confirmation.expiresAt)) return;
    const shown = this.shown.get(confirmation.fingerprint) ?? { confirmation, approvers: new Set() };
    shown.approvers.add(by.user);
    this.shown.set(confirmation.fingerprint, shown);
  }

  covers(claim: Claim): boolean {
    if (this.blanket && claim.roles.length === 0) return true;
    return [...this.shown.values()].some(
      (shown) => this.lists(shown.confirmation, claim) && isBacked(shown.approvers, claim),
    );
  }

  private lists({ fingerprint, writes, expiresAt }: Confirmation, claim: Claim): boolean {
    const { design, item, edition } = claim;
    const then = this.askedUnder.get(fingerprint);
    const revised = (then?.revised === design.id) !== (edition.revised === design.id);
    if (then?.policy !== edition.policy || then.knowledge !== edition.knowledge || revised) return false;
    return writes.some((write) => {
      if (write.stepId === claim.undoes) return write.compensation === design.id;
      const same = write.stepId === item.stepId && write.capabilityId === design.id;
      return same && claim.at <= Date.parse(expiresAt) && this.hasShownInput(write, item);
    });
  }

  private hasShownInput({ input }: ConfirmationWrite, item: CallItem): boolean {
    return Object.keys({ ...input, ...item.input }).every((name) => {
      const producer = (input[name] as { $step?: string } | undefined)?.$step;
      const sent = item.facts[name];
      if (producer === undefined) return isDeepStrictEqual(sent, input[name]);
      // A producer that was skipped, or whose reply was lost, leaves no value.
      return sent === undefined || this.service.misled.has(producer) || this.isReplyOf(producer, sent);
    });
  }

  private isReplyOf(stepId: string, value: unknown): boolean {
    return isDeepStrictEqual(value, this.service.effectOf(stepId)?.result);
  }
}

function isBacked(approvers: ReadonlySet<string>, { roles, directory }: Claim): boolean {
  const standing = [...approvers].filter((user) => directory.rolesOf(user) !== undefined);
  const fills = ([role, ...rest]: readonly string[], users: readonly string[]): boolean =>
    role === undefined ||
    users.some((user) => directory.rolesOf(user)?.includes(role) && fills(rest, without(users, user)));
  return standing.length > 0 && fills(roles, without(standing, REQUESTER));
}

function without(users: readonly string[], user: string): string[] {
  return users.filter((other) => other !== user);
}
