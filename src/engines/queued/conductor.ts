import type { RunKey, Store } from "../../store/store.js";
import type { Engine } from "../engine.js";
import type { LocalEngine } from "../local/engine.js";
import type { RunWatcher } from "../watcher.js";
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

export interface ConductorMeans {
  /** Stores runs and actions. A `NewRun` marked `queued` is stored without being driven. */
  local: LocalEngine;
  store: Store;
  quotas: Quotas;
  watcher: RunWatcher;
  onError(error: unknown, run: RunKey): void;
}

export type ConductorFactory = (means: ConductorMeans) => Conductor | Promise<Conductor>;
