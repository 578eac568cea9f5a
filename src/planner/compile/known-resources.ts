import { type Capability, isWrite } from "../../model/capability.js";
import { memoise } from "../../model/memoise.js";
import { compileExpression } from "../../policy/expression.js";
import { resolveResources } from "../../policy/resources.js";
import { compileTemplate } from "../../policy/template.js";
import { viewStep } from "../../policy/view.js";
import type { Question } from "../cache/world.js";
import { type Pace, UNHURRIED } from "../pace.js";
import type { Situation } from "../situation.js";
import { numberResources } from "./resources.js";

/** Every use of a cached plan resolves them again. Past this, templates alone decide, which is safe but may be slower. */
const MAX_TO_RESOLVE = 1000;

/** Numbers resources by their real names where the goal's inputs give them, so that `user/1` and `user/2` may overlap. */
export function numberKnownResources(
  { goal, valued, world }: Situation,
  called: readonly Capability[],
  pace: Pace,
): (capability: Capability) => number[] {
  const touching = called.filter(({ resource }) => resource.length > 0);
  const inputs = new Set([...goal.inputs, ...goal.optional].filter((name) => valued.has(name)));
  const isWorthAsking = inputs.size > 0 && touching.length <= MAX_TO_RESOLVE && touching.some(isWrite);
  if (!isWorthAsking || new Set(touching.map(formOf)).size < 2) {
    return numberResources(touching, pace);
  }
  for (const { removes } of called) for (const name of removes) inputs.delete(name);
  const numbers = world.ask(whichResourcesMeet(touching, inputs));
  const byCapability = new Map(touching.map((capability, index) => [capability, numbers[index]]));
  return (capability) => byCapability.get(capability) ?? [];
}

/** Capabilities of one form touch the same thing, whatever the values. */
const formOf = memoise(({ resource, with: mapping }: Capability) => JSON.stringify([resource, mapping]));

const readsTime = memoise(({ resource, with: mapping = {} }: Capability) =>
  [...resource.map((source) => compileTemplate(source)), ...Object.values(mapping).map(compileExpression)].some(
    ({ variables }) => variables.has("now"),
  ),
);

/** The answer holds numbers alone, so requests whose names meet in the same way share a plan. */
function whichResourcesMeet(capabilities: readonly Capability[], inputs: ReadonlySet<string>): Question<number[][]> {
  return (values) => {
    const names = new Map<Capability, readonly string[]>();
    for (const capability of capabilities.filter((one) => !readsTime(one))) {
      const pending = new Set([...capability.needs, ...capability.optional].filter((name) => !inputs.has(name)));
      const view = viewStep({ ...values, capability, pending });
      const resolution = resolveResources(view);
      const resolved = "resources" in resolution && view.problem === undefined ? resolution.resources : undefined;
      if (resolved !== undefined) names.set(capability, resolved);
    }
    return capabilities.map(numberResources(capabilities, UNHURRIED, names));
  };
}
