import { BLOCKED } from "../../model/decision.js";
import { newFacts } from "../../model/facts.js";
import type { Context, PlannedRun } from "../../operations/context.js";
import { isUntrusted } from "../../planner/allow/taint.js";
import { Literals } from "../../planner/validate/literals.js";
import { viewStep } from "../../policy/step.js";
import { recordDenials } from "./record.js";

/** The write in doubt that stands in a call's way. */
export interface Blocker {
  runId: string;
  capabilityId: string;
}

/** Records a call that got a plan and was not started, because it could repeat a write in doubt. */
export async function recordBlockedCall(
  context: Context,
  { run, compiled }: PlannedRun,
  { runId, capabilityId }: Blocker,
  scope: string | undefined,
): Promise<void> {
  const capability = compiled.catalog.capabilities.get(capabilityId);
  if (capability === undefined) return;
  const known = run.goalId === undefined ? new Literals(run.inputs).byFact().facts : run.inputs;
  const taken = [...capability.needs, ...capability.optional].filter((name) => Object.hasOwn(known, name));
  const facts = newFacts(Object.fromEntries(taken.map((name) => [name, known[name]])));
  const pending = new Set(capability.needs.filter((name) => !taken.includes(name)));
  const denial = {
    view: viewStep({ capability, facts, pending, principal: run.principal, now: Date.now() }),
    facts,
    untrusted: isUntrusted(compiled.catalog, capability),
    code: BLOCKED,
    message: `It could repeat a write of run ${runId}, which is in doubt.`,
    rules: [`doubt:${runId}`],
  };
  await recordDenials(context, compiled, run, [denial], { context: run.context, scope });
}
