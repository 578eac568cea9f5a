import { messageOf, RumoError } from "../model/diagnostic.js";
import type { Principal } from "../model/principal.js";

/** For whom a call is made. Where a framework stores a call to make it again, an adapter keeps this beside it. */
export interface Requester extends Pick<Principal, "tenant" | "user" | "roles"> {
  scope?: string | undefined;
}

const CODE = "NOT_THE_REQUESTER";

/** Under another user or scope, a call that has written would pass for a new one. */
export function requireSameRequester(first: Requester, now: Requester): void {
  const other = (["tenant", "user", "scope"] as const).find((name) => first[name] !== now[name]);
  if (other !== undefined) throw notTheRequester(first, `This run has another ${other}.`);
}

export function notTheRequester({ user }: Requester, cause: unknown): RumoError {
  const message = `This call was made for "${user}", and may have been carried out. Resume it with that user's configuration. ${messageOf(cause)}`;
  return new RumoError("forbidden", CODE, message);
}

export function isNotTheRequester(error: unknown): error is RumoError {
  return error instanceof RumoError && error.code === CODE;
}

/** For a call that is about to start a run: what was denied at first must not pass because of who resumes it. */
export function requireSameRoles(first: Requester, { roles }: Requester): void {
  if (roles.length === first.roles.length && roles.every((role) => first.roles.includes(role))) return;
  const message = "It was not sent, because the user's roles have changed since this call was made.";
  throw new RumoError("conflict", "ROLES_CHANGED", message);
}
