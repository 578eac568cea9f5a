import { groupBy } from "../../model/multimap.js";
import type { PlanTemplate } from "../../model/plan-template.js";
import { checkConstraint } from "../checks/constraints.js";
import type { References } from "../checks/references.js";
import { at, type Place } from "../place.js";
import type { Problems } from "../problems.js";
import type { TemplateFields } from "../schema/rules.js";
import { type Declarations, type Entry, reportRepeat } from "./declarations.js";

type Step = PlanTemplate["steps"][number];

export function templatesOf(declarations: Declarations, references: References, problems: Problems): PlanTemplate[] {
  const ids = new Set(declarations.templates.map(({ value }) => value.id));
  const places = new Map<string, Place>();

  function stepOf(written: TemplateFields["steps"][number], place: Place): Step[] {
    const { capability, template } = typeof written === "string" ? guess(written, place) : written;
    if (capability !== undefined && template === undefined) {
      references.check("capabilities", capability, place);
      return [{ capability }];
    }
    if (template !== undefined && capability === undefined) {
      if (!ids.has(template) && !declarations.mayBeUnread(template)) {
        problems.error(
          "UNKNOWN_TEMPLATE",
          place,
          `a step names the unknown template "${template}".`,
          problems.suggest(template, ids),
        );
      }
      return [{ template }];
    }
    problems.error("INVALID_VALUE", place, "a step must name one capability or one template.", "Write just its id.");
    return [];
  }

  function guess(id: string, place: Place): { capability?: string; template?: string } {
    if (!ids.has(id)) return { capability: id };
    if (!declarations.capabilities.has(id)) return { template: id };
    const hint = `Write { capability: ${id} } or { template: ${id} }.`;
    problems.error("AMBIGUOUS_NAME", place, `the step "${id}" names both a capability and a template.`, hint);
    return { capability: id };
  }

  const entries = declarations.templates.map(({ value, place, broken }): Entry<PlanTemplate> => {
    const { version = "1", constraints = [], status = "ACTIVE", reviews = [] } = value;
    const first = places.get(`${value.id}\0${version}`);
    if (first !== undefined) reportRepeat(at(place, "id"), first, problems);
    places.set(`${value.id}\0${version}`, first ?? place);
    references.check("goals", value.goal, at(place, "goal"));
    for (const [index, constraint] of constraints.entries()) {
      const where = at(place, "constraints", index);
      if (constraint.before === undefined) checkConstraint(constraint, where, problems);
      else problems.error("UNSUPPORTED", at(where, "before"), "a template cannot hold a guard.", GUARD_HINT);
    }
    const steps = value.steps.flatMap((step, index) => stepOf(step, at(place, "steps", index)));
    return { value: { ...value, version, constraints, status, reviews, steps }, place, broken };
  });
  reportCycles(entries, problems);
  return entries.map(({ value }) => value);
}

const GUARD_HINT = "Move it to the catalog's `constraints`, where it holds however the plan was made.";

/** Depth first, with a stack of its own. All versions of a template count as one. */
function reportCycles(entries: readonly Entry<PlanTemplate>[], problems: Problems): void {
  const versions = groupBy(entries, ({ value }) => [value.id]);
  function* partsOf(id: string): Generator<{ id: string; place: Place }, undefined> {
    for (const { value, place } of versions.get(id) ?? []) {
      for (const [index, step] of value.steps.entries()) {
        if ("template" in step) yield { id: step.template, place: at(place, "steps", index) };
      }
    }
  }
  const states = new Map<string, "open" | "closed">();
  for (const start of versions.keys()) {
    if (states.has(start)) continue;
    states.set(start, "open");
    const trail = [{ id: start, parts: partsOf(start) }];
    for (let top = trail.at(-1); top !== undefined; top = trail.at(-1)) {
      const part = top.parts.next().value;
      if (part === undefined) {
        states.set(top.id, "closed");
        trail.pop();
      } else if (states.get(part.id) === "open") {
        problems.error(
          "TEMPLATE_CYCLE",
          part.place,
          `the step "${part.id}" leads back to this template.`,
          "Remove the step.",
        );
      } else if (!states.has(part.id)) {
        states.set(part.id, "open");
        trail.push({ id: part.id, parts: partsOf(part.id) });
      }
    }
  }
}
