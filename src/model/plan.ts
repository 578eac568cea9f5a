import { type Effect, isWrite } from "./capability.js";
import type { Versions } from "./catalog.js";
import type { Bounds, Objective } from "./goal.js";
import type { RiskLevel } from "./risk.js";

/** Where a step gets one fact. A plan holds no values. */
export interface Binding {
  /** The name under which the step takes it (an outer name). */
  name: string;
  /** The step that provides it. Absent when the fact holds before the plan starts. */
  step?: string;
  /** Its name at the source, where that differs from `name`. */
  fact?: string;
  /** A part of that fact. */
  path?: readonly string[];
}

export interface PlanStep {
  id: string;
  /** A capability's id, or `reuse:<fact>`. */
  capabilityId: string;
  /** Steps that must end first: for their facts, their order or a shared resource. */
  dependsOn: readonly string[];
  /** Steps that the schedule puts first only to share a pool. */
  waitsFor?: readonly string[];
  startMs: number;
  latencyMs: number;
  cost: number;
  effect: Effect;
  risk: RiskLevel;
  confidence: number;
  /** One for each of the capability's `needs`, and each `optional` fact that the plan has at hand. */
  bindings: readonly Binding[];
  /** In a plan from elsewhere: pairs of sources of one name. The step is refused unless each pair gives one value. */
  sameValues?: readonly (readonly [Binding, Binding])[];
  /** The write that this step checks. */
  verifies?: string;
  /** On `reuse:<fact>`: the evidence, and the capability that it came from. */
  reuses?: { fact: string; source: string };
  agentId?: string;
  /** Policy turns on a value that is not known yet. */
  conditional?: boolean;
  /** The roles that must confirm it, as far as is known. `""` is a bare confirmation. */
  confirmations?: readonly string[];
  /** Where it differs from the capability's: an observed figure, or a degraded agent. */
  reliability?: number;
  /** Where its figures came from, if they were observed. */
  basis?: string;
}

/** A `when` that planning could not decide. The plan assumes that it is true. */
export interface Branch {
  expression: string;
  /** The step whose capability has the `when`, or else the goal's conditional fact. */
  stepId?: string;
  fact?: string;
  bindings: readonly Binding[];
  /** The other sides, for people to read. A run plans the side that it takes afresh. */
  otherwise: readonly { when?: string; capabilityIds: readonly string[]; reason?: string }[];
}

export interface Estimate {
  latencyMs: number;
  workMs: number;
  cost: number;
  confidence: number;
  /** Of the least reliable step. */
  reliability: number;
  modelCalls: number;
  /** The expected wait for confirmations, which `latencyMs` leaves out. */
  humanWaitMs: number;
}

/** What a plan's writes reach. */
export interface BlastRadius {
  entities: number;
  records: number;
  tenants: number;
  systems: number;
}

/** Each from 0 to 1, higher being better. It describes a plan; it never overrides policy. */
export interface PlanScore {
  correctness: number;
  safety: number;
  confidence: number;
  risk: number;
  latency: number;
  cost: number;
  overall: number;
}

export interface Pins {
  /** By id: every step's capability, and each write's compensation. */
  capabilities: Readonly<Record<string, string>>;
  guards: string;
  policies: string;
  /** Of the goal's definition. */
  goal?: string;
  /** Of the tenant's limits, where it has an entry. */
  tenant?: string;
  /** By id: what each step's agent is and may do. */
  agents?: Readonly<Record<string, string>>;
  versions: Versions;
}

export type Complexity = "SIMPLE" | "MODERATE" | "COMPLEX" | "CRITICAL";

/** How the plan was found: the one step that could serve, a template, or a search of all that is allowed. */
export type Strategy = "DIRECT" | "TEMPLATE" | "SEARCH";

export interface Robustness {
  /** From 0 to 1. It describes a plan, and is no part of the ranking. */
  score: number;
  /** Ids of the steps that nothing registered could replace. */
  singlePointsOfFailure: readonly string[];
  /** The outside systems that the plan calls. */
  externalSystems: number;
}

/** Plain JSON data, never changed once made. It holds no value of any fact. */
export interface Plan {
  planId: string;
  fingerprint: string;
  /** Absent in a plan from elsewhere. */
  goalId?: string;
  objective: Objective;
  /** The bounds in force: the tightest of the goal's, the tenant's and the request's. */
  bounds: Bounds;
  /** In an order in which each step follows all that it depends on. */
  steps: readonly PlanStep[];
  /** The facts to return. */
  outputs: readonly Binding[];
  branches: readonly Branch[];
  /** Under `each`: the plan for one item, and for one that is refused. */
  each?: { item: Plan; otherwise?: Plan };
  estimate: Estimate;
  riskLevel: RiskLevel;
  /** Step ids. */
  criticalPath: readonly string[];
  requiresConfirmation: boolean;
  blastRadius: BlastRadius;
  complexity: Complexity;
  /** Absent in a plan from elsewhere. */
  strategy?: Strategy;
  template?: { id: string; version: string };
  robustness?: Robustness;
  score: PlanScore;
  pins: Pins;
}

/** Its own steps, and those of its items' plans. */
export function allStepsOf({ steps, each }: Plan): readonly PlanStep[] {
  return each === undefined ? steps : [...steps, ...each.item.steps, ...(each.otherwise?.steps ?? [])];
}

/** The capabilities with which it may write. */
export function writesOf(plan: Plan): Set<string> {
  return new Set(allStepsOf(plan).flatMap((step) => (isWrite(step) ? step.capabilityId : [])));
}
