import { type Capability, isWrite } from "../../model/capability.js";
import type { Constraint } from "../../model/constraint.js";
import { groupBy } from "../../model/multimap.js";
import { areOtherSides, type Side, sideOf } from "../../policy/cel/sides.js";
import type { Declarations } from "../build/declarations.js";
import type { Draft } from "../build/draft.js";
import { isExcepted } from "../build/guards.js";
import { matchesGlob } from "../glob.js";
import { at } from "../place.js";
import type { Problems } from "../problems.js";
import { isListedTool } from "../tool-rules.js";

/** A guard costs a read, so the planner would prefer a write that provides the same fact without it. */
export function checkUnguardedWrites(drafts: ReadonlyMap<string, Draft>, problems: Problems): void {
  const writes = [...drafts.values()].filter((draft) => isWrite(draft.capability) && !draft.broken && !draft.owner);
  const sides = new Map<Capability, Side | undefined>();
  const side = (capability: Capability): Side | undefined => {
    const { when } = capability;
    if (when !== undefined && !sides.has(capability)) sides.set(capability, sideOf(when));
    return sides.get(capability);
  };
  const areBranch = (a: Capability, b: Capability): boolean => {
    const [first, second] = [side(a), side(b)];
    return first !== undefined && second !== undefined && areOtherSides(first, second);
  };

  const reported = new Set<string>();
  for (const [fact, providers] of groupBy(writes, ({ capability }) => capability.provides)) {
    if (providers.length < 2) continue;
    const uses = providers.flatMap(({ capability }) => capability.guards.map((guard) => ({ guard, capability })));
    const byGuard = groupBy(uses, ({ guard }) => [guard.id]);
    for (const draft of byGuard.size === 0 ? [] : providers) {
      const own = new Set(draft.capability.guards.map(({ id }) => id));
      for (const [id, guarded] of own.size === byGuard.size ? [] : byGuard) {
        const key = `${draft.capability.id}\0${id}`;
        if (own.has(id) || reported.has(key)) continue;
        const bypassed = guarded.find(({ capability }) => !areBranch(capability, draft.capability));
        if (bypassed === undefined || isExcepted(bypassed.guard, draft) || hasSameTest(draft, bypassed)) continue;
        reported.add(key);
        report(draft, fact, bypassed, problems);
        // One at a time, or many writes with a guard each would be quadratic in errors.
        break;
      }
    }
  }
}

interface Guarded {
  guard: Constraint;
  capability: Capability;
}

function hasSameTest({ capability: own }: Draft, { guard, capability }: Guarded): boolean {
  if (own.with !== undefined || capability.with !== undefined) return false;
  return own.guards.some(({ expression }) => expression === guard.expression);
}

function report(
  { capability: own, place }: Draft,
  fact: string,
  { guard, capability }: Guarded,
  problems: Problems,
): void {
  const list = (names: readonly string[]): string => `[${names.map((name) => JSON.stringify(name)).join(", ")}]`;
  const message = `it provides "${fact}" without the guard "${guard.id}", which "${capability.id}" must pass.`;
  const hint = [
    `On the constraint "${guard.id}", write \`before: ${list([...(guard.before ?? []), own.id])}\` to guard it too,`,
    `or \`except: ${list([...(guard.except ?? []), own.id])}\` if it is meant to go without.`,
    ...((own.when ?? capability.when)
      ? ["To be sides of a branch, each needs a `when` that rules out the other."]
      : []),
  ];
  problems.error("UNGUARDED_WRITE", at(place, "provides"), message, hint.join(" "));
}

/** Reports each `except` that names nothing, or only what has the guard all the same. */
export function checkExceptions(
  drafts: ReadonlyMap<string, Draft>,
  declarations: Declarations,
  problems: Problems,
): void {
  for (const { value: guard, place } of declarations.constraints.values()) {
    if (guard.except === undefined || guard.before === undefined) continue;
    for (const [index, name] of guard.except.entries()) {
      const where = at(place, "except", index);
      if (guard.before.includes(name)) {
        problems.error("CONFLICTING_KEYS", where, `"${name}" is in both before and except.`, "List it once.");
        continue;
      }
      if (isListedTool(declarations.tools.keys(), name)) continue;
      const named = [...drafts.values()].filter(({ capability }) => matchesGlob(name, capability.id));
      if (named.length === 0) {
        if (declarations.capabilities.has(name) || declarations.mayBeUnread(name)) continue;
        const message = `except: "${name}" matches no capability.`;
        problems.error("GUARD_MATCHES_NOTHING", where, message, problems.suggest(name, drafts.keys()));
      } else if (
        !named.some(({ capability }) => isWrite(capability) && !capability.guards.some(({ id }) => id === guard.id))
      ) {
        const hint = "It is for writes alone, and an alias or a fallback of a guarded write keeps its guards.";
        problems.warn("MATCHES_NOTHING", where, `except: "${name}" frees no write of this guard.`, hint);
      }
    }
  }
}
