import { Decimal } from "../model/decimal.js";
import { NONE } from "./combination.js";
import { compileTemplate, type TemplatePart, textOf } from "./template.js";
import type { StepView } from "./view.js";

/** `resources` is `undefined` while one of them turns on a fact that is still to come. */
type Resolution = { resources: readonly string[] | undefined } | { problem: string };

const NO_RESOURCES: Resolution = { resources: NONE };
const NOT_YET: Resolution = { resources: undefined };

export function resolveResources(view: StepView): Resolution {
  let resolution = NO_RESOURCES;
  for (const source of view.capability.resource) {
    const next = resolve(compileTemplate(source).parts, view);
    if ("problem" in next) return { problem: `its resource could not be evaluated: ${next.problem}` };
    resolution = resolution === NO_RESOURCES ? next : merge(resolution, next);
  }
  return resolution;
}

function merge(a: Resolution, b: Resolution): Resolution {
  if ("problem" in a || "problem" in b || a.resources === undefined || b.resources === undefined) return NOT_YET;
  return { resources: [...new Set([...a.resources, ...b.resources])] };
}

function resolve(parts: readonly TemplatePart[], { scope, pending }: StepView): Resolution {
  let name = "";
  for (const part of parts) {
    if ("text" in part) {
      name += part.text;
      continue;
    }
    const evaluation = part.expression.evaluate(scope, pending);
    if (!evaluation.known) return evaluation.pending ? NOT_YET : { problem: evaluation.reason };
    const { value } = evaluation;
    if (parts.length === 1 && Array.isArray(value) && value.every(canName)) {
      return { resources: [...new Set(value.map(textOf))] };
    }
    if (!canName(value)) return { problem: `${part.expression.source} is not a string or a number` };
    name += textOf(value);
  }
  return { resources: [name] };
}

/** Written as text, `["1"]` or `null` would name a resource that no `forbid` and no lock matches. */
function canName(value: unknown): boolean {
  return value !== undefined && (typeof value !== "object" || value instanceof Date || value instanceof Decimal);
}
