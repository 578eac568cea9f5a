import type { Catalog } from "../../model/catalog.js";
import type { Constraint } from "../../model/constraint.js";
import { memoise } from "../../model/memoise.js";
import { type PlanTemplate, TEMPLATE_REVIEW_STAGES } from "../../model/plan-template.js";
import { isCritical } from "../../policy/critical.js";
import type { Phrases } from "../explain/phrases.js";

/** A template with its parts written out. */
export interface ComposedTemplate {
  capabilityIds: ReadonlySet<string>;
  constraints: readonly Constraint[];
}

/** The highest `ACTIVE` version of each template, in order of id. */
const activeTemplates = memoise((catalog: Catalog): ReadonlyMap<string, PlanTemplate> => {
  const active = catalog.templates.filter(({ status }) => status === "ACTIVE");
  active.sort((a, b) => compareText(a.id, b.id) || compareVersions(a.version, b.version));
  return new Map(active.map((template) => [template.id, template]));
});

export function templatesFor(catalog: Catalog, goalId: string): PlanTemplate[] {
  return [...activeTemplates(catalog).values()].filter(({ goal }) => goal === goalId);
}

export function nameOf({ id, version }: Pick<PlanTemplate, "id" | "version">): string {
  return `${id}@${version}`;
}

/** Returns the reason instead where the template may not be used. */
export function compose(catalog: Catalog, template: PlanTemplate, say: Phrases): ComposedTemplate | string {
  const parts = partsOf(catalog, template);
  if (typeof parts === "string") return say.templateMissing(parts);
  for (const part of parts) {
    const stages = missingReviews(part);
    if (stages.length > 0 && hasCriticalStep(catalog, part))
      return say.templateUnreviewed(nameOf(part), stages.join(", "));
  }
  return {
    capabilityIds: new Set(parts.flatMap(ownCapabilityIds)),
    constraints: parts.flatMap((part) => part.constraints),
  };
}

/** The template and all that it is made of, or the id of a part that has no active version. */
function partsOf(catalog: Catalog, template: PlanTemplate): PlanTemplate[] | string {
  const parts = new Set([template]);
  for (const { steps } of parts) {
    for (const step of steps) {
      if (!("template" in step)) continue;
      const part = activeTemplates(catalog).get(step.template);
      if (part === undefined) return step.template;
      parts.add(part);
    }
  }
  return [...parts];
}

function ownCapabilityIds({ steps }: PlanTemplate): string[] {
  return steps.flatMap((step) => ("capability" in step ? step.capability : []));
}

function hasCriticalStep(catalog: Catalog, template: PlanTemplate): boolean {
  const parts = partsOf(catalog, template);
  const ids = typeof parts === "string" ? [] : parts.flatMap(ownCapabilityIds);
  return ids.flatMap((id) => catalog.capabilities.get(id) ?? []).some(isCritical);
}

/** With no author named, no review can be shown to be someone else's. */
function missingReviews({ author, version, reviews }: PlanTemplate): string[] {
  const independent = reviews.filter(
    (review) => author !== undefined && review.by !== author && review.version === version,
  );
  return TEMPLATE_REVIEW_STAGES.filter((stage) => !independent.some((review) => review.stage === stage));
}

/** Part by part, numbers as numbers: 1.10 is after 1.9, and 2.0 after 2.0-beta. */
function compareVersions(a: string, b: string): number {
  const [left, right] = [a.split(/[.-]/), b.split(/[.-]/)];
  for (let index = 0; index < Math.max(left.length, right.length); index++) {
    const order = compareParts(left[index] ?? "0", right[index] ?? "0");
    if (order !== 0) return order;
  }
  return compareText(a, b);
}

function compareParts(a: string, b: string): number {
  const [left, right] = [a, b].map((part) => (/^v?\d+$/.test(part) ? Number(part.replace("v", "")) : -1));
  return (left ?? 0) - (right ?? 0) || (left === -1 ? compareText(a, b) : 0);
}

function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
