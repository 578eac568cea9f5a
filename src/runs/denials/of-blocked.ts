import { BLOCKED } from "../../model/decision.js";
import type { RumoError } from "../../model/diagnostic.js";
import { newFacts } from "../../model/facts.js";
import { writesOf } from "../../model/plan.js";
import type { Context, PlannedRun } from "../../operations/context.js";
import { isUntrusted } from "../../planner/allow/taint.js";
import { Literals } from "../../planner/validate/literals.js";
import { viewStep } from "../../policy/step.js";
import type { Denial } from "./denial.js";
import { recordDenials } from "./record.js";

/** The write in doubt that stands in a call's way. */
export interface Blocker {
  runId: string;
  capabilityId: string;
}

/** Records a call that got a plan and was not started, because it could repeat a write in doubt. */
export function recordBlockedCall(
  context: Context,
  planned: PlannedRun,
  { runId, capabilityId }: Blocker,
  scope: string | undefined,
): Promise<void> {
  const message = `It could repeat a write of run ${runId}, which is in doubt.`;
  return recordUnstarted(context, planned, [capabilityId], { message, rules: [`doubt:${runId}`] }, scope);
}

/** Records the writes of a run that plan mode did not let start. */
export function recordBarredRun(
  context: Context,
  planned: PlannedRun,
  { code, message }: RumoError,
  scope: string | undefined,
): Promise<void> {
  const writes = [...writesOf(planned.run.plan)];
  return recordUnstarted(context, planned, writes, { message, rules: [`plan-mode:${code}`] }, scope);
}

async function recordUnstarted(
  context: Context,
  { run, compiled }: PlannedRun,
  capabilityIds: readonly string[],
  why: Pick<Denial, "message" | "rules">,
  scope: string | undefined,
): Promise<void> {
  const { catalog } = compiled;
  const known = run.goalId === undefined ? new Literals(run.inputs).byFact().facts : run.inputs;
  const denials = capabilityIds.flatMap((id): Denial | [] => {
    const capability = catalog.capabilities.get(id);
    if (capability === undefined) return [];
    const taken = [...capability.needs, ...capability.optional].filter((name) => Object.hasOwn(known, name));
    const facts = newFacts(Object.fromEntries(taken.map((name) => [name, known[name]])));
    const pending = new Set(capability.needs.filter((name) => !taken.includes(name)));
    const view = viewStep({ capability, facts, pending, principal: run.principal, now: Date.now() });
    return { view, facts, untrusted: isUntrusted(catalog, capability), code: BLOCKED, ...why };
  });
  await recordDenials(context, compiled, run, denials, { context: run.context, scope });
}
