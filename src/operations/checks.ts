import { RumoError } from "../model/diagnostic.js";
import { OBJECTIVES } from "../model/goal.js";
import { LANGUAGES, type PlanningPreferences } from "../model/planning.js";
import { DEFAULT_TENANT, DEFAULT_USER, type Principal } from "../model/principal.js";
import { RISK_LEVELS } from "../model/risk.js";
import type { Identity } from "./options.js";

const LONGEST_NAME = 512;

export function invalidOption(name: string, problem: string): RumoError {
  return new RumoError("invalid", "INVALID_OPTION", `"${name}" ${problem}.`);
}

export function nameOption(name: string, value: unknown): string {
  const usable = typeof value === "string" && value !== "" && value.length <= LONGEST_NAME && !value.includes("\0");
  if (!usable) throw invalidOption(name, `must be a text of 1 to ${LONGEST_NAME} characters`);
  return value;
}

/** Enumerated values are accepted in any letter case. */
export function choiceOption<Choice extends string>(name: string, value: unknown, choices: readonly Choice[]): Choice {
  const choice = choices.find((each) => typeof value === "string" && each.toLowerCase() === value.toLowerCase());
  if (choice === undefined) throw invalidOption(name, `must be one of ${choices.join(", ")}`);
  return choice;
}

export function numberOption(name: string, value: unknown, most = Number.MAX_VALUE): number {
  if (typeof value === "number" && value >= 0 && value <= most) return value;
  throw invalidOption(
    name,
    most === Number.MAX_VALUE ? "must be a number, zero or more" : `must be a number from 0 to ${most}`,
  );
}

export function tenantOf(options: { tenant?: string } | undefined): string {
  return nameOption("tenant", options?.tenant ?? DEFAULT_TENANT);
}

export function principalOf(identity: Identity = {}): Principal {
  const { user = DEFAULT_USER, roles = [], agent, via, credentialId } = identity;
  if (!Array.isArray(roles)) throw invalidOption("roles", "must be a list of texts");
  const principal: Principal = {
    tenant: tenantOf(identity),
    user: nameOption("user", user),
    roles: [...new Set(roles.map((role) => nameOption("role", role)))],
  };
  if (agent) principal.agent = true;
  if (via !== undefined) principal.via = nameOption("via", via);
  if (credentialId !== undefined) principal.credentialId = nameOption("credentialId", credentialId);
  return principal;
}

export function preferencesOf(options: PlanningPreferences): PlanningPreferences {
  const preferences: PlanningPreferences = {};
  if (options.objective !== undefined) preferences.objective = choiceOption("objective", options.objective, OBJECTIVES);
  if (options.maxRisk !== undefined) preferences.maxRisk = choiceOption("maxRisk", options.maxRisk, RISK_LEVELS);
  if (options.language !== undefined) preferences.language = choiceOption("language", options.language, LANGUAGES);
  if (options.minConfidence !== undefined)
    preferences.minConfidence = numberOption("minConfidence", options.minConfidence, 1);
  for (const name of ["maxCost", "deadlineMs", "budgetMs"] as const) {
    if (options[name] !== undefined) preferences[name] = numberOption(name, options[name]);
  }
  for (const [name, weight] of Object.entries(options.weights ?? {})) {
    const key = choiceOption("weights", name, ["latency", "cost", "risk", "confidence"]);
    if (weight !== undefined)
      preferences.weights = { ...preferences.weights, [key]: numberOption(`weights.${name}`, weight) };
  }
  return preferences;
}
