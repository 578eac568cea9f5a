import { DECISION_KINDS } from "../../model/decision.js";
import { choice, name, type ValuesOf, wholeNumber } from "../../operations/fields.js";
import type { Identity } from "../../operations/identity.js";
import { periodFields } from "../../operations/period.js";

export const filterFields = {
  ...periodFields,
  /** Only what this user asked for. */
  requester: name.describe("Only what this user asked for.").optional(),
  /** Only what this user approved, rejected or cancelled. */
  approver: name.describe("Only what this user approved, rejected or cancelled.").optional(),
  /** The id of a capability, or the name of a tool. */
  capability: name.describe("The id of a capability, or the name of a tool.").optional(),
  decision: choice(DECISION_KINDS).optional(),
};

export const pageFields = {
  limit: wholeNumber(1, 1000).describe("Default 50.").optional(),
  cursor: name.describe("An earlier page's `next`.").optional(),
};

export type DecisionFilterOptions = Identity & ValuesOf<typeof filterFields>;
export type DecisionsOptions = DecisionFilterOptions & ValuesOf<typeof pageFields>;
