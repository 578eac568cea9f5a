import type { RunEvent } from "../model/events.js";
import type { Principal } from "../model/principal.js";
import { hasLostKey } from "../store/api-keys.js";
import type { RunKey } from "../store/store.js";
import type { RemainderPlanner } from "./answers.js";
import type { Catalogs } from "./catalogs.js";
import type { Engine } from "./engine.js";
import type { LocalEngine } from "./local/engine.js";
import type { Storage } from "./storage.js";
import type { TemporalEngine } from "./temporal/engine.js";
import { settingsOf, type TemporalOptions } from "./temporal/options.js";
import type { GovernedTools } from "./tool-calls.js";
import { RunWatcher } from "./watcher.js";

/** Hears an event of a run that this process drives, once it is on disk. */
export type EventListener = (event: RunEvent, run: { tenant: string; runId: string }) => void;

export interface EnginesOptions {
  catalogs: Catalogs;
  storage: Storage;
  tools: GovernedTools;
  planRemainder: RemainderPlanner;
  temporal: string | TemporalOptions | undefined;
  currentRoles:
    | ((principal: Principal) => readonly string[] | undefined | Promise<readonly string[] | undefined>)
    | undefined;
  report(error: unknown, run: RunKey): void;
}

let loading: Promise<{ LocalEngine: typeof LocalEngine }> | undefined;

/** An `import()` is slow even once it has loaded, and every call needs this one. */
export function loadLocalEngine(): NonNullable<typeof loading> {
  loading ??= import("./local/engine.js");
  return loading;
}

/** What drives runs in this process, each part made when first needed. */
export class Engines {
  readonly #options: EnginesOptions;
  readonly #listeners = new Set<EventListener>();
  #local: LocalEngine | undefined;
  #watcher: RunWatcher | undefined;
  #temporal: Promise<TemporalEngine> | undefined;

  constructor(options: EnginesOptions) {
    this.#options = options;
    options.catalogs.onChange((compiled) => this.#local?.useCatalog(compiled));
  }

  /** Temporal's, if one is named, and otherwise the local one. */
  async driving(): Promise<Engine> {
    const { temporal, storage, catalogs, report } = this.#options;
    if (temporal === undefined) return this.local();
    const settings = settingsOf(temporal, storage.db);
    const [local, watcher, { store }] = await Promise.all([this.local(), this.watcher(), storage.memory()]);
    this.#temporal ??= import("./temporal/open.js").then(({ openTemporalEngine }) =>
      openTemporalEngine(settings, { local, watcher, store, onError: report }, catalogs),
    );
    return this.#temporal;
  }

  async local(): Promise<LocalEngine> {
    const { catalogs, storage, tools, planRemainder, currentRoles, report } = this.#options;
    await catalogs.loaded();
    const { LocalEngine } = await loadLocalEngine();
    const memory = await storage.memory();
    this.#local ??= new LocalEngine({
      memory,
      catalogs,
      tools,
      planRemainder,
      currentRoles: async (principal) => {
        // A key's revocation holds in every process that opens this store.
        if (await hasLostKey(memory.store, principal)) return undefined;
        return currentRoles === undefined ? principal.roles : currentRoles(principal);
      },
      publish: (events, run) => this.#publish(events, run),
      onError: report,
    });
    return this.#local;
  }

  async watcher(): Promise<RunWatcher> {
    const [local, { store }] = await Promise.all([this.local(), this.#options.storage.memory()]);
    this.#watcher ??= new RunWatcher(store, local);
    return this.#watcher;
  }

  /** Returns the way to stop listening. */
  subscribe(listener: EventListener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  async close(): Promise<void> {
    await this.#watcher?.close();
    await (await this.#temporal?.catch(() => undefined))?.close();
    await this.#local?.close();
  }

  #publish(events: readonly RunEvent[], { tenant, runId }: RunKey): void {
    const run = { tenant, runId };
    this.#watcher?.notify(runId);
    for (const listener of this.#listeners) {
      try {
        for (const event of events) listener(event, run);
      } catch (error) {
        this.#options.report(error, run);
      }
    }
  }
}
