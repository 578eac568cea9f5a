import { sha256 } from "../../model/digest.js";
import type { Binding, Pins, PlanStep } from "../../model/plan.js";
import type { PlanDraft } from "./assemble.js";

/**
 * A digest of what the plan does and what it rests on. Estimates decide the order and the ids of the
 * steps, so neither is in it: a step is known by its capability, its agent and which use of them it is.
 */
export function fingerprintOf({ goal, steps, outputs, branches, each, template }: PlanDraft, pins: Pins): string {
  const named = byName(steps);
  const ranks = new Map<string | undefined, number>(named.map(({ step }, rank) => [step.id, rank]));
  const rankOf = (id: string | undefined): number => ranks.get(id) ?? -1;
  const describe = ({ name, step, fact, path }: Binding): string =>
    `${delimited(name)}${rankOf(step)},${delimited(fact)}${path === undefined ? "" : JSON.stringify(path)};`;

  let text = JSON.stringify([
    goal?.id,
    template?.id,
    template?.version,
    each?.item.fingerprint,
    each?.otherwise?.fingerprint,
  ]);
  for (const { name, step } of named) {
    const earlier = step.dependsOn.map(rankOf).sort((a, b) => a - b);
    text += `\nstep ${name} ${earlier.join()} ${step.bindings.map(describe).join("")}`;
  }
  const assumptions = branches.map(
    ({ expression, stepId, fact }) => delimited(expression) + delimited(fact) + rankOf(stepId),
  );
  text += `\noutputs ${outputs.map(describe).join("")}\nbranches ${assumptions.sort().join(";")}`;
  return sha256(text + describePins(pins));
}

function byName(steps: readonly PlanStep[]): { name: string; step: PlanStep }[] {
  const names = new Map<string | undefined, string>();
  const uses = new Map<string, number>();
  const named = steps.map((step) => {
    const { capabilityId, agentId, reuses, verifies } = step;
    const kind =
      delimited(capabilityId) + delimited(agentId) + delimited(reuses?.source) + delimited(names.get(verifies));
    const use = (uses.get(kind) ?? 0) + 1;
    uses.set(kind, use);
    names.set(step.id, kind + use);
    return { name: kind + use, step };
  });
  return named.sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** Each capability's digest covers its id, and each agent is named by its step. */
function describePins({ capabilities, agents = {}, guards, policies, goal, tenant, versions }: Pins): string {
  const digests = [Object.values(capabilities), Object.values(agents).sort(), guards, policies, goal, tenant].join(";");
  return `\npins ${digests} ${delimited(versions.knowledge)}${delimited(versions.agent)}${delimited(versions.ui)}`;
}

function delimited(text: string | undefined): string {
  return text === undefined ? "-" : `${text.length}:${text}`;
}
