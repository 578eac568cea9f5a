import type { RunKey, Store } from "../store/store.js";
import type { LocalEngine } from "./local/engine.js";
import type { RunWatcher } from "./watcher.js";

/** What the operations ask of whatever drives runs. */
export type Engine = Pick<LocalEngine, "start" | "resume" | "join" | "recover">;

/** What an engine that stands in front of the local one works with. */
export interface EngineMeans {
  /** Stores runs and actions. A `NewRun` marked `queued` is stored without being driven. */
  local: LocalEngine;
  store: Store;
  watcher: RunWatcher;
  onError(error: unknown, run: RunKey): void;
}
