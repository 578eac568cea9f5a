import { ExpressionError, Unknown } from "./failure.js";
import type { Evaluator, Frame, Scope } from "./frame.js";
import { fieldOf, isMap, type Kind, kindOf, TypeName } from "./values.js";

const OPTIONAL_VARIABLES = ["result", "response", "plan", "item", "inputs", "keys", "idempotencyKey", "error"] as const;
const PRINCIPAL_FIELDS = ["tenant", "user", "roles"];
const PLAN_FIELDS = [
  "cost",
  "latencyMs",
  "workMs",
  "confidence",
  "modelCalls",
  "riskLevel",
  "capabilityIds",
  "blastRadius",
];

const TYPES: ReadonlyMap<string, Kind> = new Map([
  ["int", "number"],
  ["uint", "number"],
  ["double", "number"],
  ...(["bool", "string", "bytes", "list", "map", "null_type", "type"] as const).map((kind) => [kind, kind] as const),
]);

type KeyedVariable = "facts" | "env" | "totals";

/** Whether the variable can be read only by a fixed name, so that what an expression needs is known before it runs. */
export function isKeyed(variable: string | undefined): variable is KeyedVariable {
  return variable === "facts" || variable === "env" || variable === "totals";
}

/** What an expression reads, gathered as it is compiled. */
export class Reads {
  readonly facts = new Set<string>();
  readonly envNames = new Set<string>();
  readonly totals = new Set<string>();
  readonly variables = new Set<string>();
  readonly #allowsEnv: boolean;

  constructor(allowsEnv: boolean) {
    this.#allowsEnv = allowsEnv;
  }

  /** Looks a name up in `facts`, `env` or `totals`. The evaluator gives `undefined` where it is missing. */
  lookUp(variable: KeyedVariable, name: string): Evaluator {
    this.#note(variable);
    if (variable === "facts") {
      this.facts.add(name);
      return factReader(name);
    }
    if (variable === "totals") {
      this.totals.add(name);
      return totalReader(name);
    }
    this.envNames.add(name);
    return ({ scope }) => (scope.env === undefined ? undefined : fieldOf(scope.env, name));
  }

  variable(name: string): Evaluator {
    const kind = TYPES.get(name);
    if (kind !== undefined) return () => new TypeName(kind);
    this.#note(name);
    if (isKeyed(name)) {
      throw new ExpressionError(`${name} can only be read by a fixed name, as in ${name}.x or ${name}["x"]`);
    }
    if (name === "now") return ({ scope }) => new Date(scope.now);
    if (name === "principal") return ({ scope }) => publicPrincipal(scope);
    const optional = OPTIONAL_VARIABLES.find((candidate) => candidate === name);
    if (optional === undefined) throw new ExpressionError(`unknown variable "${name}" (a fact is facts.${name})`);
    return ({ scope }) => {
      if (!(optional in scope)) throw new Unknown(`${optional} is not available here`);
      return scope[optional] ?? null;
    };
  }

  #note(variable: string): void {
    if (variable === "env" && !this.#allowsEnv) throw new ExpressionError("env can only be read in a template");
    this.variables.add(variable);
  }
}

function publicPrincipal({ principal }: Scope): unknown {
  return { tenant: principal.tenant, user: principal.user, roles: principal.roles };
}

export function checkPrincipalField(field: string): void {
  if (PRINCIPAL_FIELDS.includes(field)) return;
  throw new ExpressionError(`principal has no field "${field}" (it has ${PRINCIPAL_FIELDS.join(", ")})`);
}

export function checkPlanField(field: string): void {
  if (PLAN_FIELDS.includes(field)) return;
  throw new ExpressionError(`plan has no field "${field}" (it has ${PLAN_FIELDS.join(", ")})`);
}

function factReader(name: string): Evaluator {
  const isInherited = name in Object.prototype;
  return ({ scope: { facts }, pending }: Frame) => {
    if (pending?.has(name)) throw new Unknown(`facts.${name} is not known yet`, "pending");
    return isInherited && facts instanceof Object ? fieldOf(facts, name) : facts[name];
  };
}

function totalReader(id: string): Evaluator {
  return ({ scope: { totals } }) => {
    if (totals === undefined) throw new Unknown(`totals.${id} is not known yet`, "pending");
    return fieldOf(totals, id);
  };
}

/** `path` is the source text that names the value, for the reason. */
export function required(lookUp: Evaluator, path: string): Evaluator {
  return (frame) => {
    const value = lookUp(frame);
    if (value === undefined) throw new Unknown(`${path} is missing`, "absent");
    return value;
  };
}

/** The evaluator gives `undefined` where the field is missing. */
export function fieldReader(operand: Evaluator, field: string, path: string): Evaluator {
  return (frame) => {
    const value = operand(frame);
    if (isMap(value)) return fieldOf(value, field);
    throw new Unknown(`${path} is a field of ${kindOf(value)}, not of a map`, value === null ? "absent" : "error");
  };
}
