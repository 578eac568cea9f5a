import type { Engine, EngineMeans } from "../engine.js";
import type { Load } from "./fair-queue.js";
import type { Quotas } from "./quota.js";

/**
 * Decides who drives a stored run, and when. Every start and every action of a service passes through it.
 * `start` resolves only once the run is on disk, or rejects having stored nothing.
 */
export interface Conductor extends Engine {
  loadOf(tenant: string): Load;
  /** Starts nothing more. What is queued stays on disk. */
  close(): Promise<void>;
}

export interface ConductorMeans extends EngineMeans {
  quotas: Quotas;
}

export type ConductorFactory = (means: ConductorMeans) => Conductor | Promise<Conductor>;
