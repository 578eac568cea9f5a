import type { Run } from "../../model/run.js";
import type { RunKey } from "../../store/store.js";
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

/** A repeated request only looks, and recovery finds a run that no process drives. But a call needs its caller's tool. */
export async function joined({ local }: ConductorMeans, key: RunKey, run: Run): Promise<Run> {
  return run.tool === undefined ? run : local.join(key, run, { until: "stored" });
}
