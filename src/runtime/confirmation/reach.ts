import type { Capability } from "../../model/capability.js";
import type { RecordedError } from "../../model/events.js";
import { newFacts } from "../../model/facts.js";
import type { BlastRadius } from "../../model/plan.js";
import { checkImpact, systemOf } from "../../planner/impact.js";
import { Literals } from "../../planner/validate/literals.js";
import { eachBySlice, type Sliced } from "../items/slices.js";
import type { Session } from "../session.js";
import { heldFacts } from "../steps/gather.js";
import type { Allowed } from "../steps/judge.js";

/** Adds up what writes reach. */
export class Reach {
  private readonly resources = new Set<string>();
  private readonly capabilities = new Set<Capability>();
  /** A write that names no resource is taken to touch one thing of its own. */
  private unnamed = 0;
  private records = 0;

  constructor(private readonly session: Session) {}

  add(writes: readonly Allowed[]): void {
    for (const { capability, decision } of writes) this.count(capability, decision.resources ?? []);
  }

  get radius(): BlastRadius {
    const { catalog } = this.session.world;
    return {
      entities: this.resources.size + this.unnamed,
      records: this.records,
      tenants: Math.min(1, this.records),
      systems: new Set([...this.capabilities].map((each) => systemOf(catalog, each))).size,
    };
  }

  /**
   * Planning could not count the items, so the limits on what a run may write are judged again with true counts. It adds
   * all that the run has written already.
   */
  *excess(): Sliced<RecordedError | undefined> {
    const { session } = this;
    const { root, principal, steps } = session.state;
    if (root.plan === undefined) return undefined;
    yield* eachBySlice([...steps.values()], (step) => {
      if (!step.isWrite || step.compensates !== undefined || (step.status !== "COMPLETED" && !step.doubt)) return;
      const capability = session.capabilityOf(step);
      const resources = step.resources.map((ref) => String(session.vault.get(ref)));
      if (capability !== undefined) this.count(capability, resources);
    });
    const facts = newFacts();
    for (const [name, { ref }] of heldFacts(root)) if (ref !== undefined) facts[name] = session.vault.get(ref);
    if (root.goalId === undefined) Object.assign(facts, new Literals(facts).byFact().facts);
    const problem = checkImpact(session.world.catalog, root.plan, this.radius, { facts, principal, now: session.now });
    return problem && session.error(problem.code, problem.message, { constraintId: problem.constraintId });
  }

  private count(capability: Capability, resources: readonly string[]): void {
    this.records++;
    this.capabilities.add(capability);
    if (resources.length === 0) this.unnamed++;
    for (const resource of resources) this.resources.add(resource);
  }
}

export function limitsReach({ world: { catalog } }: Session): boolean {
  return catalog.limits.blastRadius !== undefined || catalog.planConstraints.length > 0;
}
