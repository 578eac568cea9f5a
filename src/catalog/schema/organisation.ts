import type { Pool } from "../../model/catalog.js";
import type { Agent, Tenant } from "../../model/organisation.js";
import { preferences } from "./goal.js";
import { amount, choice, fraction, label, mapOf, object, oneOrMany, scalarText, text } from "./primitives.js";
import { quotaSchema } from "./quota.js";

export const poolSchema = object({
  id: text.describe("Its unique name."),
  capacity: amount.describe("How many units it holds."),
  kind: choice(["concurrency", "budget"])
    .describe("Units come back when a step ends (default), or are spent.")
    .optional(),
}).transform((pool): Pool => ({ ...pool, kind: pool.kind ?? "concurrency" }));

export const agentSchema = object({
  id: text.describe("Its unique name."),
  version: label.describe('Default "1".').optional(),
  roles: oneOrMany(text).describe("A delegated task has only the roles that its requester holds too.").optional(),
  tenants: oneOrMany(text).describe("The tenants that it serves. Default: all.").optional(),
  trust: fraction.describe("Caps the confidence of its steps. Default 1.").optional(),
  health: choice(["up", "degraded", "down"]).describe("Default up.").optional(),
  latencyMs: amount.describe("Added to each of its steps.").optional(),
  cost: amount.describe("Added to each of its steps.").optional(),
  fallback: oneOrMany(text).describe("The only agents that may take over when it fails.").optional(),
  service: text.describe("The service that takes its tasks.").optional(),
}).transform(
  (agent): Agent => ({
    ...agent,
    version: agent.version ?? "1",
    roles: agent.roles ?? [],
    trust: agent.trust ?? 1,
    health: agent.health ?? "up",
    latencyMs: agent.latencyMs ?? 0,
    cost: agent.cost ?? 0,
    fallback: agent.fallback ?? [],
  }),
);

export const tenantSchema = object({
  id: text.describe("Its unique name."),
  env: mapOf(scalarText)
    .describe("Templates over the process's `env`, laid over it for this tenant's calls.")
    .optional(),
  prefer: oneOrMany(text).describe("Globs of the capabilities that it prefers.").optional(),
  exclude: oneOrMany(text).describe("Globs of the capabilities that it never uses.").optional(),
  ...preferences,
  agentVersions: mapOf(label).describe("Agent id to the version that it requires.").optional(),
  quota: quotaSchema.describe("What it may take of a service. It is laid over `limits.quota`.").optional(),
}).transform(
  (tenant): Tenant => ({
    ...tenant,
    env: tenant.env ?? Object.create(null),
    prefer: tenant.prefer ?? [],
    exclude: tenant.exclude ?? [],
    agentVersions: tenant.agentVersions ?? Object.create(null),
  }),
);
