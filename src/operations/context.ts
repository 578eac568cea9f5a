import type { Catalogs } from "../engines/catalogs.js";
import type { CompiledCatalog, Environment } from "../engines/compiled-catalog.js";
import type { Memory } from "../engines/conditions.js";
import type { Engine } from "../engines/engine.js";
import type { Engines } from "../engines/engines.js";
import type { Storage } from "../engines/storage.js";
import type { GovernedTools } from "../engines/tool-calls.js";
import type { RumoError } from "../model/diagnostic.js";
import type { NewRun } from "../runtime/machine.js";
import type { RunKey } from "../store/store.js";

/** A run that is ready to start, and the catalog that it was planned under. */
export interface PlannedRun {
  run: NewRun;
  compiled: CompiledCatalog;
}

/** What every operation is given. `rumo.ts` makes it once, and freezes it. */
export interface Context<Remembered extends Memory = Memory> {
  readonly env: Environment;
  readonly catalogs: Catalogs;
  readonly storage: Storage<Remembered>;
  readonly engines: Engines;
  readonly tools: GovernedTools;
  /** Whether calls are observed, to improve estimates. */
  readonly observesCalls: boolean;
  /** Whether a service reloads the catalog by itself. */
  readonly watchesCatalog: boolean;
  /** Whatever starts runs and carries them on: a service's queue, Temporal or this process. */
  engine(): Promise<Engine>;
  /** Why this run may not start now, if it may not. It may narrow the run. `conversation` names a chat. */
  admit(planned: PlannedRun, conversation: string | undefined): Promise<RumoError | undefined>;
  /** Rejects if a simulation's reads may not be made. */
  admitSimulation(run: NewRun): Promise<void>;
  /** For an error that no caller awaits. */
  report(error: unknown, run: RunKey): void;
}
