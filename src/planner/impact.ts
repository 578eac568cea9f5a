import { type Capability, isWrite } from "../model/capability.js";
import type { Catalog } from "../model/catalog.js";
import type { BlastRadius, Plan } from "../model/plan.js";
import { compileExpression, type Scope } from "../policy/expression.js";
import { judgeCondition } from "../policy/step.js";
import { renderText } from "../policy/template.js";
import { viewOfPlan } from "./build/plan-view.js";

export interface ImpactProblem {
  code: string;
  message: string;
  constraintId?: string;
}

const DIMENSIONS = ["entities", "records", "tenants", "systems"] as const;
/** A leading `${…}`, or a scheme and host. Credentials before the host are left out. */
const URL_BASE = /^(?:(\$\{[^}]*\})|[a-z][a-z0-9+.-]*:\/\/(?:[^/?#@]*@)?([^/?#]*))/i;

/** The system that a capability reaches: its service, its host, its program, or else its domain. */
export function systemOf(catalog: Catalog, capability: Capability): string {
  const handler = capability.run;
  if (handler?.kind === "sql") return handler.service;
  if (handler?.kind === "http") {
    const url = handler.service === undefined ? handler.url : catalog.services.get(handler.service)?.url;
    const base = URL_BASE.exec(url ?? "");
    const system = base?.[1] ?? base?.[2]?.toLowerCase() ?? handler.service;
    if (system !== undefined) return system;
  }
  if (capability.domain !== undefined) return capability.domain;
  if (handler?.kind === "mcp") return "url" in handler.server ? handler.server.url : handler.server.command.join(" ");
  if (handler?.kind === "command") return handler.argv[0] ?? "local";
  return "local";
}

/** What one use of each of these capabilities reaches, as far as is known without values. */
export function blastRadiusOf(catalog: Catalog, capabilities: readonly Capability[]): BlastRadius {
  const writes = capabilities.filter(isWrite);
  return {
    entities: new Set(writes.flatMap(entitiesOf)).size,
    records: writes.length,
    tenants: Math.min(1, writes.length),
    systems: new Set(writes.map((write) => systemOf(catalog, write))).size,
  };
}

function entitiesOf(write: Capability): readonly string[] {
  if (write.resource.length === 0) return [write.entity ?? write.id];
  // Under `use`, one template names a different thing for each `with`.
  const arguments_ = write.with === undefined ? "" : JSON.stringify(write.with);
  return write.resource.map((template) => template + arguments_);
}

/** The first of `limits.blastRadius` that is passed. */
export function exceededLimit(
  catalog: Catalog,
  blastRadius: BlastRadius,
): { dimension: keyof BlastRadius; count: number; limit: number } | undefined {
  for (const dimension of DIMENSIONS) {
    const limit = catalog.limits.blastRadius?.[dimension];
    if (limit !== undefined && blastRadius[dimension] > limit)
      return { dimension, count: blastRadius[dimension], limit };
  }
  return undefined;
}

/** Judges a run's true counts by `limits.blastRadius` and the hard constraints that read `plan.blastRadius`. */
export function checkImpact(
  catalog: Catalog,
  plan: Plan,
  blastRadius: BlastRadius,
  scope: Scope,
): ImpactProblem | undefined {
  const exceeded = exceededLimit(catalog, blastRadius);
  if (exceeded !== undefined) {
    const { dimension, count, limit } = exceeded;
    const message = `The run would write to ${count} ${dimension}, and limits.blastRadius.${dimension} is ${limit}.`;
    return { code: "BLAST_RADIUS_EXCEEDED", message };
  }
  for (const { id, hard, expression, message } of catalog.planConstraints) {
    if (!hard || !expression.includes("blastRadius") || !compileExpression(expression).variables.has("plan")) continue;
    const withPlan = { ...scope, plan: { ...viewOfPlan(plan), blastRadius } };
    if (judgeCondition(expression, withPlan).truth === "true") continue;
    const rendered = message === undefined ? undefined : renderText(message, withPlan);
    const text = rendered?.known ? rendered.value : `The run's writes break the constraint ${id}.`;
    return { code: "CONSTRAINT_VIOLATED", message: text, constraintId: id };
  }
  return undefined;
}
