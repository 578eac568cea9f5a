import type { Catalog } from "../../model/catalog.js";
import type { Constraint } from "../../model/constraint.js";
import type { RunEvent } from "../../model/events.js";
import type { PolicyDecision, PolicyEngine } from "../../policy/decision.js";
import type { RunState } from "../../runtime/state/run-state.js";
import type { TestReport } from "./report.js";

/** Which guards and policies the cases have reached. */
export class Coverage {
  readonly #policies = new Set<string>();
  readonly #judged = new Set<string>();
  readonly #refusing = new Set<string>();

  /** The same engine, which notes the policies behind each decision that has one of these outcomes. */
  watch(policy: PolicyEngine, outcomes: readonly PolicyDecision["outcome"][]): PolicyEngine {
    return {
      decide: (question) => {
        const decision = policy.decide(question);
        if (outcomes.includes(decision.outcome)) for (const id of decision.policyIds) this.#policies.add(id);
        return decision;
      },
    };
  }

  noteJudged(constraints: readonly Constraint[] = []): void {
    for (const { id } of constraints) this.#judged.add(id);
  }

  noteRefusals(ids: readonly string[]): void {
    for (const id of ids) this.#refusing.add(id);
  }

  /** A step that was started or put to an approver has passed all its guards. */
  noteRun(catalog: Catalog, state: RunState, events: readonly RunEvent[]): void {
    const guardsOf = (id: string | undefined): readonly Constraint[] =>
      catalog.capabilities.get(id ?? "")?.guards ?? [];
    for (const event of events) {
      if (event.type === "PLAN_STEP_STARTED") this.noteJudged(guardsOf(event.capabilityId));
      if (event.type === "CONFIRMATION_REQUESTED")
        for (const { capabilityId } of event.writes) this.noteJudged(guardsOf(capabilityId));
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
