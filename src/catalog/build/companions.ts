import { at } from "../place.js";
import type { Problems } from "../problems.js";
import { aliasOf } from "./aliases.js";
import type { Draft } from "./draft.js";
import { readsOf } from "./reads.js";
import { factExpression, throughBindings } from "./rebind.js";

type Role = "verify" | "compensation";

/**
 * Gives each alias a `verify` and a `compensation` under its own names, as `<alias>/verify` and
 * `<alias>/compensation`. The original's would check, or undo, something else.
 */
export function deriveCompanions(drafts: Map<string, Draft>, problems: Problems): void {
  const aliases = [...drafts.values()].filter((draft) => draft.base !== undefined);

  function derive(owner: Draft, role: Role): Draft | undefined {
    const targetId = owner.declared[role] ?? owner.base?.capability[role];
    owner.capability = { ...owner.capability, [role]: targetId };
    const target = typeof targetId === "string" ? drafts.get(targetId) : undefined;
    const companion = target && companionOf(owner, target, role, problems);
    if (companion === undefined) return undefined;
    const { id } = companion.capability;
    const taken = drafts.get(id);
    if (taken !== undefined) {
      const message = `its id is needed for the ${role} of "${owner.capability.id}".`;
      problems.error("RESERVED_ID", at(taken.place, "id"), message, "Rename it.");
      return undefined;
    }
    drafts.set(id, companion);
    owner.capability = { ...owner.capability, [role]: id };
    return companion;
  }

  // Every verify comes first, because a compensation may be an alias with a verify of its own.
  for (const alias of aliases) derive(alias, "verify");
  for (const alias of aliases) {
    const compensation = derive(alias, "compensation");
    if (compensation !== undefined) derive(compensation, "verify");
  }
}

/** Undefined if the alias renames nothing, so that the original's serves. */
function companionOf(owner: Draft, target: Draft, role: Role, problems: Problems): Draft | undefined {
  const { with: rebound, as: renamed } = owner.declared;
  const id = `${owner.capability.id}/${role}`;
  const bindings: Record<string, string> = Object.assign(Object.create(null), rebound);
  for (const [name, outer] of Object.entries(renamed ?? {})) bindings[name] = factExpression(outer);

  const read = throughBindings(readsOf(target).all, target.bindings);
  const isAffected = read.some((name) => bindings[name] !== undefined);
  // What a compensation does not read, its own verify still may.
  if (!isAffected && (typeof target.capability.verify !== "string" || Object.keys(bindings).length === 0))
    return undefined;

  // What it provides is about the alias's subject, and must not pass for the original's.
  const as: Record<string, string> = Object.create(null);
  for (const name of target.capability.provides) as[name] = renamed?.[name] ?? `${id}/${name}`;
  const value = { use: target.capability.id, with: bindings, as };
  const companion = aliasOf(id, target, { value, place: owner.place, broken: owner.broken }, problems);
  companion.capability = { ...companion.capability, guards: target.capability.guards, compensation: undefined };
  return { ...companion, owner };
}
