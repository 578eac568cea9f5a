import { type Capability, isWrite, keyLifeMs } from "../../model/capability.js";
import { groupBy } from "../../model/multimap.js";
import { riskRank } from "../../model/risk.js";
import { lacksVerify } from "../../policy/critical.js";
import type { Draft } from "../build/draft.js";
import { factsReadBy } from "../build/guards.js";
import { readsOf } from "../build/reads.js";
import { loneFact } from "../build/rebind.js";
import { at } from "../place.js";
import type { Problems } from "../problems.js";
import type { CapabilityFields } from "../schema/capability.js";
import { factsOf } from "../snippet.js";

/** An alias acts under its original's permits, so what the original does, and tells policy, is fixed. */
const FIXED = [
  "run",
  "dryRun",
  "batch",
  "input",
  "output",
  "provides",
  "extract",
  "context",
  "domain",
  "readOnce",
  "for",
  "refusedWhen",
] as const;

type Weakens = (alias: Capability, original: Capability, declared: CapabilityFields) => boolean;

const WEAKENINGS: { [Key in keyof CapabilityFields]: Weakens } = {
  effect: (alias, { effect }) => alias.effect !== effect && !(alias.effect === "irreversible" && isWrite({ effect })),
  risk: (alias, original) => riskRank(alias.risk) < riskRank(original.risk),
  confidence: (alias, original) => alias.confidence > original.confidence,
  idempotent: (alias, original) => alias.idempotent && !original.idempotent,
  idempotentForMs: (alias, original) => keyLifeMs(alias) > keyLifeMs(original),
  untrusted: (alias, original) => !alias.untrusted && original.untrusted,
  readsPrincipal: (_, original, declared) => !declared.readsPrincipal && original.readsPrincipal,
  // An alias that is the first to be critical may waive the check, since its original needs none.
  verify: (_, original, { verify }) =>
    verify !== original.verify && (typeof original.verify === "string" || (!verify && lacksVerify(original))),
  compensation: (_, { compensation }, declared) => compensation !== undefined && declared.compensation !== compensation,
  // More resources need more permits, but a first one would replace "*" with a name of the alias's choosing.
  resource: (_, original) => original.resource.length === 0,
  skipWhen: (_, original) => original.skipWhen !== undefined,
  poll: (alias, original) => original.poll !== undefined && alias.poll?.while !== original.poll.while,
  available: (_, original) => original.available !== undefined,
  agents: ({ agents }, original) =>
    original.agents.length > 0 && (agents.length === 0 || agents.some((id) => !original.agents.includes(id))),
  uses: (alias, original) => Object.entries(original.uses).some(([pool, units]) => (alias.uses[pool] ?? 0) < units),
  optional: (_, { needs }, declared) =>
    needs.some((name) => declared.optional?.includes(name) && !declared.with?.[name]),
};

export function checkAliases(drafts: ReadonlyMap<string, Draft>, problems: Problems): void {
  const companions = groupBy(drafts.values(), ({ owner }) => (owner ? [(owner.owner ?? owner).capability.id] : []));
  for (const draft of drafts.values()) {
    const { base, owner, broken } = draft;
    if (base === undefined || owner !== undefined || broken) continue;
    checkStrength(draft, base.capability, problems);
    checkRenames(draft, base.capability, problems);
    checkBindings(draft, base, companions.get(draft.capability.id) ?? [], problems);
    checkOwnGuards(draft, base.capability, problems);
  }
}

function checkStrength({ capability, declared, place }: Draft, original: Capability, problems: Problems): void {
  for (const key of FIXED) {
    if (declared[key] === undefined) continue;
    const hint =
      key === "provides"
        ? "Rename its facts with `as`."
        : `Set it on "${original.origin}", or declare a capability of its own.`;
    problems.error("ALIAS_WEAKENS", at(place, key), `an alias cannot set \`${key}\`.`, hint);
  }
  for (const [key, weakens] of Object.entries(WEAKENINGS)) {
    if (declared[key as keyof CapabilityFields] === undefined || !weakens(capability, original, declared)) continue;
    const message = `its \`${key}\` would weaken or replace that of "${original.id}".`;
    problems.error("ALIAS_WEAKENS", at(place, key), message, `Remove it, or change it on "${original.id}".`);
  }
}

function checkRenames({ capability, declared, place }: Draft, original: Capability, problems: Problems): void {
  for (const name of Object.keys(declared.as ?? {})) {
    if (original.provides.includes(name)) continue;
    const message = `as renames "${name}", which "${original.id}" does not provide.`;
    problems.error("UNKNOWN_FACT", at(place, "as", name), message, problems.suggest(name, original.provides));
  }
  if (declared.as !== undefined && new Set(capability.provides).size < capability.provides.length) {
    problems.error(
      "INVALID_ALIAS",
      at(place, "as"),
      "as gives two facts the same name.",
      "Give each a name of its own.",
    );
  }
}

/** A misspelt key would leave the original's fact in force, and the call would reach the wrong thing. */
function checkBindings(draft: Draft, base: Draft, companions: readonly Draft[], problems: Problems): void {
  const ownReads = readsOf(draft).all.filter((name) => base.bindings?.[name] === undefined);
  const originals = [base, ...companions.flatMap((companion) => companion.base ?? [])];
  const bindable = new Set([
    ...ownReads,
    ...originals.flatMap(({ capability }) => [...capability.needs, ...capability.optional]),
  ]);
  for (const name of Object.keys(draft.declared.with ?? {})) {
    if (bindable.has(name)) continue;
    const message = `with binds "${name}", which "${base.capability.id}" does not read.`;
    problems.error("UNKNOWN_FACT", at(draft.place, "with", name), message, problems.suggest(name, bindable));
  }
}

/** The original's guards plainly mean the rebound value. One written for the alias might mean either. */
function checkOwnGuards({ capability, place, bindings }: Draft, original: Capability, problems: Problems): void {
  if (bindings === undefined) return;
  const outer = new Set(Object.values(bindings).flatMap((source) => factsOf(source)));
  for (const guard of capability.guards) {
    if (original.guards.includes(guard)) continue;
    for (const name of new Set(factsReadBy(guard))) {
      const binding = bindings[name];
      if (binding === undefined || !outer.has(name) || loneFact(binding) === name) continue;
      const message = `the guard "${guard.id}" reads "${name}", which has one value before \`with\` and another after.`;
      const hint = `Put the guard on "${original.id}" to check the value that is sent, or give the outer fact another name.`;
      problems.error("AMBIGUOUS_NAME", at(place, "with", name), message, hint);
    }
  }
}
