import { RumoError } from "../model/diagnostic.js";
import { DEFAULT_TENANT, DEFAULT_USER, type Principal } from "../model/principal.js";
import { flag, isName, NAME_RULE, name, names, type ValuesOf } from "./fields.js";

/** Every method takes these, as every command does, so that one object can say who acts throughout. */
export const identityFields = {
  /** Default `default`. */
  tenant: name.optional(),
  /** Default `local`. */
  user: name.optional(),
  roles: names.optional(),
  /** A program, not a person: it can never approve, answer or settle. */
  agent: flag.optional(),
  /** The delegate that acts for `user`. */
  via: name.optional(),
  credentialId: name.optional(),
};

const { agent: _, ...actingFor } = identityFields;
/** For what is always an agent's. */
export const agentFields = actingFor;

/** Who acts. The library takes this on trust; a server fills it from a credential. */
export type Identity = ValuesOf<typeof identityFields>;

export function invalidOption(option: string, problem: string): RumoError {
  return new RumoError("invalid", "INVALID_OPTION", `"${option}" ${problem}.`);
}

/** For a name that no operation's schema has checked. */
export function nameOption(option: string, value: unknown): string {
  if (isName(value)) return value;
  throw invalidOption(option, NAME_RULE);
}

export function tenantOf(identity: Pick<Identity, "tenant"> | undefined): string {
  return nameOption("tenant", identity?.tenant ?? DEFAULT_TENANT);
}

export function principalOf(identity: Identity = {}): Principal {
  const { user = DEFAULT_USER, roles = [], agent, via, credentialId } = identity;
  // A token's claims come here through no schema.
  if (!Array.isArray(roles)) throw invalidOption("roles", "must be a list of texts");
  const principal: Principal = {
    tenant: tenantOf(identity),
    user: nameOption("user", user),
    roles: [...new Set(roles.map((role) => nameOption("role", role)))],
  };
  if (agent) principal.agent = true;
  if (via !== undefined) principal.via = nameOption("via", via);
  if (credentialId !== undefined) principal.credentialId = nameOption("credentialId", credentialId);
  return principal;
}
