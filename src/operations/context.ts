import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { withRoundedInput } from "../calls/tool-capability.js";
import { loadWithTools } from "../calls/tool-catalog.js";
import type { CapabilityDefinition } from "../catalog/definition.js";
import type { CatalogSource } from "../catalog/load.js";
import type { RemainderPlanner } from "../engines/answers.js";
import { Circuits } from "../engines/circuits.js";
import { type CompiledCatalog, compileCatalog, type Environment } from "../engines/compiled-catalog.js";
import type { Memory } from "../engines/conditions.js";
import type { Engine } from "../engines/engine.js";
import { LocalEngine } from "../engines/local/engine.js";
import type { TemporalEngine } from "../engines/temporal/engine.js";
import { settingsOf, type TemporalOptions } from "../engines/temporal/options.js";
import { type Advisers, advisersFor } from "../learning/advisers.js";
import { messageOf, RumoError } from "../model/diagnostic.js";
import type { RunEvent } from "../model/events.js";
import type { Principal } from "../model/principal.js";
import type { EventListener } from "../runs/run-operations.js";
import type { NewRun } from "../runtime/machine.js";
import { hasLostKey } from "../store/api-keys.js";
import { LostKeys } from "../store/lost-keys.js";
import { openStore } from "../store/open.js";
import type { RunKey } from "../store/store.js";

export interface RumoOptions {
  /** A path, or an object of the file's shape. Looking back at runs needs none. */
  catalog?: CatalogSource;
  /** A path, a `postgres://` URL or `":memory:"`. Default: `.rumo/rumo.db`, beside the catalog's file if there is one. */
  db?: string;
  /** What templates read as `env`. Default: the process's. */
  env?: Environment;
  /** `declared` plans by the catalog's figures alone, and observes no call. Default: `observed`. */
  estimates?: "observed" | "declared";
  /** Temporal's `host:port`. With it this process plans and stores runs, and `rumo worker` drives them. */
  temporal?: string | TemporalOptions;
  /** How long a frozen process keeps its runs. */
  leaseMs?: number;
  /**
   * Asked after every wait, of the requester and of each approver: the roles that they hold now, or
   * nothing if their authority is gone. Without it, the roles on the record stand.
   */
  currentRoles?: (principal: Principal) => readonly string[] | undefined | Promise<readonly string[] | undefined>;
  /** Hears of errors that no caller awaits: those of background runs and of listeners. Default: a process warning. */
  onError?: (error: unknown, run: { tenant: string; runId: string }) => void;
}

/** What the operations of one Rumo share: its catalog, its store and its engine, each opened when first needed. */
export class Workspace {
  readonly options: RumoOptions;
  readonly listeners = new Set<EventListener>();
  /** Hooks that optional features set before the first run. */
  readonly hooks: {
    engine?: Engine;
    admitSimulation?: (run: NewRun) => Promise<void>;
    planRemainder?: RemainderPlanner;
    lacksTool?: CompiledCatalog["lacksTool"];
  } = {};

  private current: CompiledCatalog | undefined;
  private tools: readonly CapabilityDefinition[] = [];
  /** Loads take turns, so that a reload never drops a tool. It never rejects. */
  private loading: Promise<unknown> | undefined;
  private readonly retired: CompiledCatalog[] = [];
  private opening: Promise<Memory & Advisers> | undefined;
  private localEngine: LocalEngine | undefined;
  private clusterEngine: Promise<TemporalEngine> | undefined;
  private closing: Promise<void> | undefined;

  constructor(options: RumoOptions) {
    this.options = options;
  }

  get compiledIfAny(): CompiledCatalog | undefined {
    return this.current;
  }

  get compiled(): CompiledCatalog {
    if (this.current !== undefined) return this.current;
    throw new RumoError(
      "invalid",
      "NO_CATALOG",
      "This needs a catalog: a rumo.yaml in the working folder, or one named with -f.",
    );
  }

  get db(): string {
    return this.dbBeside(this.current?.catalog.file);
  }

  private dbBeside(file: string | undefined): string {
    return this.options.db ?? join(file === undefined ? resolve() : dirname(file), ".rumo", "rumo.db");
  }

  /** Reads the catalog again. If it is broken this rejects, and the one in force stays. Returns whether it changed. */
  async reload(): Promise<boolean> {
    const { catalog: source } = this.options;
    if (source === undefined || (this.current !== undefined && typeof source !== "string")) return false;
    return this.addTools([]);
  }

  /** Loads the catalog with these governed tools as well. If that fails, the one in force stays. */
  addTools(added: readonly CapabilityDefinition[]): Promise<boolean> {
    const loaded = Promise.resolve(this.loading).then(() => this.load([...this.tools, ...added]));
    this.loading = loaded.catch(() => undefined);
    return loaded;
  }

  isTool(capabilityId: string): boolean {
    return this.tools.some(({ id }) => id === capabilityId);
  }

  private async load(tools: readonly CapabilityDefinition[]): Promise<boolean> {
    const { catalog: source, env = process.env } = this.options;
    const catalog = await loadWithTools(source, tools);
    if (this.current !== undefined && this.current.catalog.digests.whole() === catalog.digests.whole()) return false;
    const compiled = await compileCatalog(catalog, env, this.dbBeside(catalog.file));
    if (tools.length > 0) compiled.policy = withRoundedInput(compiled.policy);
    compiled.lacksTool = (capabilityId, run) => this.hooks.lacksTool?.(capabilityId, run) === true;
    this.tools = tools;
    if (this.current !== undefined) this.retired.push(this.current);
    this.current = compiled;
    this.localEngine?.useCatalog(compiled);
    return true;
  }

  /** Opens the store, and creates it if need be. */
  memory(): Promise<Memory & Advisers> {
    if (this.closing !== undefined)
      return Promise.reject(new RumoError("unavailable", "CLOSED", "Rumo has been closed."));
    this.opening ??= this.open();
    return this.opening;
  }

  /** For what must create no file: nothing if there is no store yet. */
  memoryIfAny(): Promise<Memory & Advisers> | undefined {
    if (this.opening !== undefined) return this.memory();
    const { db } = this;
    return /^postgres(ql)?:\/\//.test(db) || existsSync(db) ? this.memory() : undefined;
  }

  /** A server puts its own engine in front of the local one. */
  async engine(): Promise<Engine> {
    const { temporal } = this.options;
    if (this.hooks.engine !== undefined || temporal === undefined) return this.hooks.engine ?? this.local();
    const settings = settingsOf(temporal, this.db);
    const local = await this.local();
    if (this.tools.length > 0) {
      const message = "Governed tools live in this process, where no worker can call them. Leave `temporal` out.";
      throw new RumoError("invalid", "INVALID_OPTION", message);
    }
    this.clusterEngine ??= import("../engines/temporal/open.js").then(({ openCluster }) =>
      openCluster(this, local, settings),
    );
    return this.clusterEngine;
  }

  async local(): Promise<LocalEngine> {
    // `govern` returns at once, and an approval that follows it needs its tools.
    if (this.loading !== undefined) await this.loading;
    const memory = await this.memory();
    const { currentRoles } = this.options;
    this.localEngine ??= new LocalEngine({
      memory,
      compiled: () => this.compiled,
      // A catalog that no longer loads leaves the one in force, as it does everywhere.
      freshCatalog: () =>
        this.reload().then(
          () => this.compiled,
          () => this.compiled,
        ),
      planRemainder: this.hooks.planRemainder,
      lostKeys: new LostKeys(memory.store),
      currentRoles: async (principal) => {
        // A key's revocation holds in every process that opens this store.
        if (await hasLostKey(memory.store, principal)) return undefined;
        return currentRoles === undefined ? principal.roles : currentRoles(principal);
      },
      publish: (events, run) => this.publish(events, run),
      onError: (error, run) => this.report(error, run),
    });
    return this.localEngine;
  }

  report(error: unknown, { tenant, runId }: RunKey): void {
    if (this.options.onError !== undefined) this.options.onError(error, { tenant, runId });
    else process.emitWarning(`Run ${runId}: ${messageOf(error)}`, "RumoWarning");
  }

  close(): Promise<void> {
    this.closing ??= this.shutDown();
    return this.closing;
  }

  private async open(): Promise<Memory & Advisers> {
    try {
      const store = await openStore(this.db, { leaseMs: this.options.leaseMs });
      return { store, circuits: new Circuits(store), ...advisersFor(store, this.options) };
    } catch (error) {
      // The next call tries again: a database server may be back by then.
      this.opening = undefined;
      throw error;
    }
  }

  private publish(events: readonly RunEvent[], { tenant, runId }: RunKey): void {
    const run = { tenant, runId };
    for (const listener of this.listeners) {
      try {
        for (const event of events) listener(event, run);
      } catch (error) {
        this.report(error, run);
      }
    }
  }

  private async shutDown(): Promise<void> {
    const memory = await this.opening?.catch(() => undefined);
    await (await this.clusterEngine?.catch(() => undefined))?.close();
    await this.localEngine?.close();
    await Promise.all([...this.retired, this.current].map((compiled) => compiled?.invoker.close()));
    await memory?.estimates?.save();
    await memory?.store.close();
  }
}

/** Each Rumo's workspace. It is kept off the facade, so that it is no public promise. */
export const WORKSPACE = new WeakMap<object, Workspace>();

export function workspaceOf(rumo: object): Workspace {
  const workspace = WORKSPACE.get(rumo);
  if (workspace === undefined)
    throw new RumoError("invalid", "INVALID_OPTION", "This is not what createRumo returned.");
  return workspace;
}
