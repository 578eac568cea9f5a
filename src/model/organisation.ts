import type { Bounds, Objective, Weights } from "./goal.js";
import type { Quota } from "./quota.js";

/** Something that performs capabilities for Rumo. Its figures add to, or cap, the capability's. */
export interface Agent {
  id: string;
  version: string;
  /** A delegated task has only the roles that both its requester and its agent hold. */
  roles: readonly string[];
  /** The tenants that it serves. Absent means all. */
  tenants?: readonly string[];
  /** Caps the confidence of its steps. */
  trust: number;
  health: "up" | "degraded" | "down";
  latencyMs: number;
  cost: number;
  /** The only agents that may take over when this one fails. */
  fallback: readonly string[];
  /** The service that takes its tasks. */
  service?: string;
}

/** A tenant's preferences, and bounds that only ever tighten a goal's. */
export interface Tenant extends Bounds {
  id: string;
  /** Templates over the process's `env`, laid over it for this tenant's calls. */
  env: Readonly<Record<string, string>>;
  /** Globs of capability ids. Preference ranks with the soft constraints. */
  prefer: readonly string[];
  exclude: readonly string[];
  objective?: Objective;
  weights?: Weights;
  /** Agent id to the version that this tenant requires. */
  agentVersions: Readonly<Record<string, string>>;
  /** Laid over `limits.quota`. */
  quota?: Quota;
}
