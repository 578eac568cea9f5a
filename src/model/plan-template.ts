import type { Constraint } from "./constraint.js";

export const TEMPLATE_STATUSES = ["DRAFT", "ACTIVE", "DEPRECATED"] as const;
export const TEMPLATE_REVIEW_STAGES = ["evaluation", "security", "approval"] as const;

/** A known way to reach a goal. It names the steps; the planner still orders, adapts and judges them. */
export interface PlanTemplate {
  id: string;
  version: string;
  domain?: string;
  /** The goal that it serves. Absent in a template that is only a part of others. */
  goal?: string;
  steps: readonly ({ capability: string } | { template: string })[];
  constraints: readonly Constraint[];
  status: (typeof TEMPLATE_STATUSES)[number];
  author?: string;
  /** A template with a critical step is used only after every stage has passed. */
  reviews: readonly { stage: (typeof TEMPLATE_REVIEW_STAGES)[number]; by: string; version: string }[];
}
