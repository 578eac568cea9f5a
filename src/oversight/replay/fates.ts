import { isDeepStrictEqual } from "node:util";
import type { Database, Statement } from "better-sqlite3";
import type { Step } from "../../runtime/state/step.js";
import type { Span } from "./ledger.js";
import { denying, type Occasion } from "./occasion.js";
import { versionsOf } from "./recipes.js";
import { isDenied, NO_PLAN_KNOWN, type Outcome } from "./report.js";

/** What became of a write under the tried catalog, where that is not what became of it on record. */
export interface Fate {
  now: Outcome;
  /** It went without the wait, or in spite of the denial, that is on record. */
  went?: {
    span: Span;
    /** By total: what it saw. Kept if facts were still to come, since it is judged again with those. */
    used?: Record<string, number> | undefined;
  };
}

/** The fates of writes, and the tracks that they stop. They are in the scratch database, as runs come and go. */
export class Fates {
  readonly #write: Statement<[string, string]>;
  readonly #read: Statement<[string], string>;
  readonly #delete: Statement<[string]>;
  #isEmpty = true;

  constructor(scratch: Database) {
    scratch.exec("CREATE TABLE fates (key PRIMARY KEY, fate) WITHOUT ROWID");
    this.#write = scratch.prepare("INSERT OR REPLACE INTO fates VALUES (?, ?)");
    this.#read = scratch.prepare<[string], string>("SELECT fate FROM fates WHERE key = ?").pluck();
    this.#delete = scratch.prepare("DELETE FROM fates WHERE key = ?");
  }

  of(occasion: Occasion, step: Step = occasion.step): Fate | undefined {
    return this.#get(keyOf(occasion, step));
  }

  set(occasion: Occasion, fate: Fate): void {
    this.#set(keyOf(occasion, occasion.step), fate);
  }

  /** Once its sending has passed: a later one is another attempt. */
  forget(occasion: Occasion): void {
    this.#delete.run(keyOf(occasion, occasion.step));
  }

  /** For a write that is newly denied, or unknown. Returns whether that stops a track which was going on. */
  stop(occasion: Occasion, now: Outcome): boolean {
    this.set(occasion, { now });
    const consequence = occasion.step.compensates === undefined ? consequenceOf(occasion, now) : undefined;
    const earlier = this.#get(trackKeyOf(occasion))?.now;
    if (consequence !== undefined && !isDenied(earlier)) this.#set(trackKeyOf(occasion), { now: consequence });
    return consequence !== undefined && earlier === undefined;
  }

  /** For a denial that does not stand, or may not. What its track did in answer, an `else` or an undoing, goes with it. */
  lift(occasion: Occasion, now: Outcome): void {
    const reason = `It would not be sent, since "${occasion.step.capabilityId}" is no longer denied.`;
    this.#set(liftedKeyOf(occasion), { now: "missing" in now ? now : denying(now.rules, reason) });
  }

  /** What another write's fate has against this one. */
  obstacleTo(occasion: Occasion): Outcome | undefined {
    const { isWrite, compensates, track } = occasion.step;
    if (!isWrite) return undefined;
    const lifted = compensates || track.refusal ? this.#get(liftedKeyOf(occasion))?.now : undefined;
    if (compensates === undefined) return lifted ?? this.#get(trackKeyOf(occasion))?.now;
    const undone = this.of(occasion, compensates)?.now;
    if (isDenied(undone))
      return denying(undone.rules, `It would not be sent, since "${compensates.capabilityId}" is not.`);
    // A write that is no longer denied may still fail.
    return undone !== undefined && "missing" in undone ? undone : lifted && NO_PLAN_KNOWN;
  }

  #get(key: string): Fate | undefined {
    const text = this.#isEmpty ? undefined : this.#read.get(key);
    return text === undefined ? undefined : JSON.parse(text);
  }

  #set(key: string, fate: Fate): void {
    this.#isEmpty = false;
    this.#write.run(key, JSON.stringify(fate));
  }
}

/** What it means for the other writes of its track that this one is denied or unknown. Nothing if they go on. */
export function consequenceOf(occasion: Occasion, now: Outcome): Outcome | undefined {
  const { worlds, step } = occasion;
  if ("missing" in now) return now;
  if (now.verdict !== "DENY" || now.passedOver === "skip") return undefined;
  const { catalog } = worlds.tried;
  const [, capability] = versionsOf(worlds, step);
  const [was, is] = [worlds.recorded, catalog].map(({ goals }) =>
    goals.get(step.track.goalId ?? "")?.achieve.map(({ fact }) => fact),
  );
  if (capability === undefined || now.passedOver === "branch" || hasStandIn(occasion) || !isDeepStrictEqual(was, is))
    return NO_PLAN_KNOWN;
  return denying(now.rules, `It would not be sent, since "${step.capabilityId}" is denied.`);
}

/** Whether a plan could get one of this write's facts from another capability. */
export function hasStandIn({ worlds, step }: Occasion): boolean {
  const [then] = versionsOf(worlds, step);
  const { providers } = worlds.tried.catalog;
  return then?.provides.some((fact) => providers.get(fact)?.some(({ id }) => id !== then.id)) ?? false;
}

function keyOf({ session }: Occasion, { id, capabilityId }: Step): string {
  return JSON.stringify([session.state.runId, id, capabilityId]);
}

function liftedKeyOf(occasion: Occasion): string {
  return `lifted ${trackKeyOf(occasion)}`;
}

function trackKeyOf({ session, step }: Occasion): string {
  return JSON.stringify([session.state.runId, step.track.item]);
}
