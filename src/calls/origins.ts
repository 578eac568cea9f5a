import { tenantEnv } from "../handlers/environment.js";
import { type Capability, isWrite } from "../model/capability.js";
import type { Catalog } from "../model/catalog.js";
import type { Goal } from "../model/goal.js";
import { memoise } from "../model/memoise.js";
import type { Principal } from "../model/principal.js";
import type { Context } from "../operations/context.js";

/** The start of a URL's template, up to its query or to the first value that is not from `env`. */
const FIXED_PART = /^(?:[^$?]|\$(?!\{)|\$\{\s*env\b[^}]*\})*/;
const ENV_NAME = /\benv\.(\w+)/g;

/** The servers that these capabilities write to: each one's URL, or its command and folder. */
export function originOfWrites(
  { catalogs, env }: Context,
  principal: Principal,
  capabilityIds: Iterable<string>,
): string {
  const { catalog } = catalogs.inForce;
  const addresses = [...capabilityIds].flatMap((id) => {
    const capability = catalog.capabilities.get(id);
    return capability !== undefined && isWrite(capability) ? addressOf(catalog, capability) : [];
  });
  const values = addresses.length === 0 ? {} : tenantEnv(catalog, env, principal);
  const resolved = [...new Set(addresses)]
    .sort()
    .map((address) => [address, ...Array.from(address.matchAll(ENV_NAME), ([, name = ""]) => values[name])]);
  return JSON.stringify(resolved);
}

function addressOf({ services }: Catalog, { run }: Capability): string[] {
  const fixed = (url = ""): string[] => [FIXED_PART.exec(url)?.[0] ?? ""];
  if (run?.kind === "http") return fixed(run.service === undefined ? run.url : services.get(run.service)?.url);
  if (run?.kind === "sql") return fixed(services.get(run.service)?.url);
  if (run?.kind !== "mcp") return [];
  return "url" in run.server ? fixed(run.server.url) : [JSON.stringify([run.server.command, run.server.cwd])];
}

const usableByGoal = memoise((catalog: Catalog) => memoise((goal: Goal) => reachedFrom(catalog, goal)));

/** Every capability that some plan of the goal could use. One plan would not do: a retry may be given another. */
export function capabilitiesOfGoal(catalog: Catalog, goalId: string): readonly string[] {
  const goal = catalog.goals.get(goalId);
  return goal === undefined ? [] : usableByGoal(catalog)(goal);
}

function reachedFrom({ goals, providers, capabilities }: Catalog, goal: Goal): string[] {
  const parts = [goal, ...[goal.each?.goal, goal.each?.else].flatMap((id) => goals.get(id ?? "") ?? [])];
  const providersOf = (fact: string): readonly Capability[] => providers.get(fact) ?? [];
  const reached = new Set([
    ...parts.flatMap(({ achieve }) => achieve.flatMap(({ fact }) => providersOf(fact))),
    ...parts.flatMap(({ mandatory }) => mandatory.flatMap((id) => capabilities.get(id) ?? [])),
  ]);
  const seen = new Set(goal.inputs);
  for (const { needs } of reached) {
    for (const fact of needs.filter((name) => !seen.has(name))) {
      seen.add(fact);
      for (const provider of providersOf(fact)) reached.add(provider);
    }
  }
  return Array.from(reached, ({ id }) => id);
}
