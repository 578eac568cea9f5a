import type { FactRefs, RunEvent, ValueRef } from "../../model/events.js";
import type { TotalUse } from "../../model/total.js";
import { rolesAmong } from "../../runtime/confirmation/approvers.js";
import { Step } from "../../runtime/state/step.js";
import type { Objection } from "../../runtime/steps/judge.js";
import type { DecisionRow } from "../../store/decision-rows.js";
import type { Ruling } from "./report.js";
import type { Scene } from "./scene.js";

/** What the journal says of one judgement. */
interface Entry {
  was: Ruling;
  /** Those that policy asked of this step itself, whatever else its confirmation lists. */
  confirmations: readonly string[];
  facts: FactRefs;
  untrusted?: boolean | undefined;
  /** Of a denial. */
  code?: string | undefined;
}

/** One time that a step was judged: when it was listed for confirmation, started or denied. */
export interface Occasion extends Scene, Entry {
  step: Step;
  /** What it saw of totals. */
  uses: readonly TotalUse[];
}

export function occasionIn(scene: Scene, row: Pick<DecisionRow, "step" | "slot" | "capability">): Occasion {
  const { session, event, erased } = scene;
  const { totals, ...entry } = entryOf(event, row.slot);
  const step = row.step === "" ? unplannedStep(scene, row.capability, entry) : session.state.step(row.step);
  const uses = totals === undefined || erased ? [] : (session.vault.get(totals) as TotalUse[]);
  return { ...scene, ...entry, step, uses };
}

/** Another write of the same run, as things stand on this occasion. */
export function beside(occasion: Occasion, step: Step): Occasion {
  return { ...occasion, step, facts: [], untrusted: false, uses: [], confirmations: [], code: undefined };
}

/** A request that was denied at planning has no steps. This one has the facts that were known, and no id. */
function unplannedStep({ session, worlds }: Scene, capabilityId: string, { facts, untrusted = false }: Entry): Step {
  const effect = worlds.recorded.capabilities.get(capabilityId)?.effect ?? "write";
  const step = new Step("", capabilityId, effect, session.state.root);
  step.relink().sources = facts.map(([name, ref]) => ({
    name,
    fact: name,
    fixed: { name, ref, revision: 0, untrusted },
  }));
  return step;
}

export function allowing(confirmations: readonly string[], rules: readonly string[]): Ruling {
  return { verdict: confirmations.length > 0 ? "CONFIRM" : "ALLOW", roles: rolesAmong(confirmations), rules };
}

export function denying(rules: readonly string[], reason?: string): Ruling {
  return { verdict: "DENY", roles: [], rules, reason };
}

export function denialFor(objection: Objection): Ruling {
  if (objection.verdict === "branch")
    return { ...denying([], 'It would not be sent, since its "when" is false.'), passedOver: "branch" };
  if (!("message" in objection))
    return { ...denying([], 'It would not be sent, since its "skipWhen" is true.'), passedOver: "skip" };
  if (objection.verdict === "invalid") return denying([], objection.message);
  const { code, constraintId, rules = [], message } = objection;
  if (constraintId === undefined) return denying(rules, message);
  // A guard's own message may quote values.
  return denying([constraintId], code === "CONSTRAINT_VIOLATED" ? `Guard ${constraintId} does not hold.` : message);
}

function entryOf(event: RunEvent, slot: number): Entry & { totals?: ValueRef | undefined } {
  const listed = event.type === "CONFIRMATION_REQUESTED" ? event.writes[slot] : undefined;
  if (listed !== undefined) {
    const { confirmations, policies = [], facts, ruleFacts = [], untrusted, totals } = listed;
    return {
      was: allowing(confirmations, policies),
      confirmations,
      facts: [...facts, ...ruleFacts],
      untrusted,
      totals,
    };
  }
  if (event.type === "PLAN_STEP_STARTED" && event.write !== undefined) {
    const { confirmations, untrusted, totals } = event.write;
    return { was: allowing(confirmations, event.policies), confirmations, facts: event.facts, untrusted, totals };
  }
  if (event.type === "STEP_DENIED") {
    const { rules, facts, untrusted, totals, code } = event;
    return { was: denying(rules), confirmations: [], facts, untrusted, totals, code };
  }
  // An earlier release recorded only what followed from a denial.
  return { was: denying([]), confirmations: [], facts: [] };
}
