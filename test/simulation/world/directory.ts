import type { Principal } from "../../../src/model/principal.js";

export const REQUESTER = "requester";

/** Who holds which roles. The requester is a supervisor too, which must never let them approve their own run. */
export class Directory {
  private readonly roles: Map<string, readonly string[]>;

  constructor(copied?: Directory) {
    this.roles = new Map(
      copied?.roles ?? [
        [REQUESTER, ["clerk", "supervisor"]],
        ["supervisor", ["supervisor"]],
        ["auditor", ["auditor"]],
        ["both", ["supervisor", "auditor"]],
        ["spare supervisor", ["supervisor"]],
        ["spare auditor", ["auditor"]],
        ["reviewer", ["reviewer"]],
        ["stranger", []],
      ],
    );
  }

  get users(): string[] {
    return [...this.roles.keys()];
  }

  /** Absent once their credential is revoked. */
  rolesOf(user: string): readonly string[] | undefined {
    return this.roles.get(user);
  }

  person(user: string): Principal {
    return { tenant: "default", user, roles: this.rolesOf(user) ?? [] };
  }

  revokeRoles(user: string, revoked: readonly string[]): void {
    const kept = this.roles.get(user)?.filter((role) => !revoked.includes(role));
    if (kept !== undefined) this.roles.set(user, kept);
  }

  remove(user: string): void {
    this.roles.delete(user);
  }
}
