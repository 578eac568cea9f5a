import { isWrite } from "../../model/capability.js";
import type { Catalog } from "../../model/catalog.js";
import type { Constraint } from "../../model/constraint.js";
import type { RunEvent } from "../../model/events.js";
import type { PolicyDecision, PolicyEngine, PolicyQuestion } from "../../policy/decision.js";
import type { RunState } from "../../runtime/state/run-state.js";
import type { TestReport } from "./report.js";

/** Which guards and policies the cases have reached. */
export class Coverage {
  readonly #policies = new Set<string>();
  readonly #matchedWrites = new Set<string>();
  readonly #judged = new Set<string>();
  readonly #refusing = new Set<string>();

  /** The planner also asks about steps that never run, so there only a denial counts. */
  watchPlanning(policy: PolicyEngine): PolicyEngine {
    return watched(policy, ({ outcome }) => (outcome === "deny" ? this.#policies : undefined));
  }

  /** A write is also judged on totals that it does not have, to say when there is room. So its events must agree. */
  watchRuns(policy: PolicyEngine): PolicyEngine {
    return watched(policy, ({ outcome }, { capability }) => {
      if (outcome === "conditional") return undefined;
      return isWrite(capability) ? this.#matchedWrites : this.#policies;
    });
  }

  noteJudged(constraints: readonly Constraint[] = []): void {
    for (const { id } of constraints) this.#judged.add(id);
  }

  noteRefusals(ids: readonly string[]): void {
    for (const id of ids) this.#refusing.add(id);
  }

  /** A step that got as far as policy has passed all its guards. */
  noteRun(catalog: Catalog, state: RunState, events: readonly RunEvent[]): void {
    const guardsOf = (id: string | undefined): readonly Constraint[] =>
      catalog.capabilities.get(id ?? "")?.guards ?? [];
    const passed = (capabilityId: string, policies: readonly string[] = []): void => {
      this.noteJudged(guardsOf(capabilityId));
      for (const id of policies) if (this.#matchedWrites.has(id)) this.#policies.add(id);
    };
    for (const event of events) {
      if (event.type === "PLAN_STEP_STARTED") passed(event.capabilityId, event.policies);
      if (event.type === "STEP_DENIED" && event.code === "POLICY_DENIED") passed(event.capabilityId, event.rules);
      if (event.type === "CONFIRMATION_REQUESTED")
        for (const { capabilityId, policies } of event.writes) passed(capabilityId, policies);
      if (!("error" in event) || event.error.constraintId === undefined) continue;
      const { code, constraintId, stepId = "" } = event.error;
      // Guards are judged in order, up to the first that is false.
      const guards = guardsOf(state.steps.get(stepId)?.capabilityId);
      this.noteJudged(guards.slice(0, guards.findIndex(({ id }) => id === constraintId) + 1));
      if (code !== "CONSTRAINT_UNKNOWN") this.noteRefusals([constraintId]);
    }
  }

  async gaps(
    { policies }: Catalog,
    constraints: readonly Constraint[],
  ): Promise<Pick<TestReport, "unreached" | "neverRefused">> {
    const rules = policies.length === 0 ? [] : (await import("../../policy/cedar/rules.js")).parseRules(policies).rules;
    const untried = constraints.filter(({ id }) => !this.#refusing.has(id));
    return {
      unreached: {
        guards: untried.flatMap(({ id }) => (this.#judged.has(id) ? [] : id)),
        policies: [...new Set(rules.map(({ id }) => id))].filter((id) => !this.#policies.has(id)),
      },
      neverRefused: untried.flatMap(({ id, hard }) => (hard && this.#judged.has(id) ? id : [])),
    };
  }
}

/** The same engine, which adds the policies behind each decision to the set that is chosen for it. */
function watched(
  policy: PolicyEngine,
  setFor: (decision: PolicyDecision, question: PolicyQuestion) => Set<string> | undefined,
): PolicyEngine {
  return {
    decide(question) {
      const decision = policy.decide(question);
      for (const id of decision.policyIds) setFor(decision, question)?.add(id);
      return decision;
    },
  };
}
