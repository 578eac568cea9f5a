import type { CompiledCatalog } from "../../engines/compiled-catalog.js";
import { isWrite } from "../../model/capability.js";
import { FACTS_UNREAD } from "../../model/decision.js";
import type { Facts } from "../../model/facts.js";
import { sentence } from "../../model/text.js";
import { checkGuards, judgeStep, type StepView } from "../../policy/step.js";

/** What was asked of one capability by a request that got no plan. */
export interface Asked {
  view: StepView;
  /** The values that were known, by their outer names. */
  facts: Facts;
  untrusted: boolean | undefined;
}

export interface Denial extends Asked {
  code: string;
  message: string;
  rules: readonly string[];
  constraintId?: string | undefined;
}

/** The planner and the validator answer in sentences, so policy is asked again for its rules. */
export function denialByPolicy({ catalog, policy }: CompiledCatalog, asked: Asked): Denial | undefined {
  const { view, untrusted } = asked;
  const { id, agents } = view.capability;
  const performers = agents.length === 0 ? [undefined] : agents.map((agentId) => catalog.agents.get(agentId));
  const denied = performers
    .map((agent) => judgeStep(view, policy, { agent, records: 1, reusedEvidence: false, untrusted }))
    .find(({ outcome }) => outcome === "deny");
  if (denied === undefined) return undefined;
  const message = `Policy denies "${id}": ${sentence(denied.reason ?? "no policy permits it")}`;
  return { ...asked, code: "POLICY_DENIED", message, rules: denied.policyIds };
}

export function denialByGuard(asked: Asked): Denial | undefined {
  const verdict = checkGuards(asked.view);
  if (!("constraintId" in verdict)) return undefined;
  const { truth, message, constraintId } = verdict;
  const code = truth === "false" ? "CONSTRAINT_VIOLATED" : "CONSTRAINT_UNKNOWN";
  return { ...asked, code, message, rules: [constraintId], constraintId };
}

/** For what no judgement of that one step would deny, such as a constraint on whole plans. */
export function denialOfWhole(asked: Asked, message: string, constraintId: string | undefined): Denial {
  return { ...asked, code: "NO_PLAN", message, rules: constraintId === undefined ? [] : [constraintId], constraintId };
}

/** Where only reads are denied, adds what they were wanted for, so that it is found under its own name. */
export function withWanted(denials: readonly Denial[], wanted: () => Asked[]): readonly Denial[] {
  const [cause, ...others] = denials;
  if (cause === undefined || denials.some(({ view }) => isWrite(view.capability))) return denials;
  const unread = wanted()
    .filter((asked) => !denials.some(({ view }) => view.capability.id === asked.view.capability.id))
    .map((asked): Denial => ({ ...asked, code: FACTS_UNREAD, message: cause.message, rules: [] }));
  // Only so many are kept, and the first is the run's error.
  return [cause, ...unread, ...others];
}
