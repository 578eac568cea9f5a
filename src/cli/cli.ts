import { existsSync } from "node:fs";
import { RumoError } from "../model/diagnostic.js";
import { DEFAULT_TENANT } from "../model/principal.js";
import type { OpenRumo, Rumo, RumoContext } from "../rumo.js";
import type { CommonFlags } from "./flags/common.js";
import { usageError } from "./flags/values.js";
import { usualStore } from "./stores.js";
import type { Output } from "./terminal/output.js";
import { commandLineFor } from "./terminal/shell.js";
import type { Screen } from "./views/screen.js";
import { optimiseWasmLater } from "./wasm-tiering.js";

type Cleanup = () => void | Promise<void>;

/** `unread` is for looking back, which must work even when the catalog is broken. */
type CatalogNeed = "required" | "optional" | "unread";

export function leaseMsFromEnvironment(): number | undefined {
  const text = process.env.RUMO_LEASE_MS;
  if (!text) return undefined;
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw usageError(`RUMO_LEASE_MS must be a whole number of milliseconds above 0, but is "${text}".`);
}

/** What one invocation of a command has open. It is closed however the command ends. */
export class Cli {
  readonly output: Output;
  flags: CommonFlags = {};
  /** The run being driven, so that an interruption can say how to resume it. */
  runId: string | undefined;
  readonly #cleanups: Cleanup[] = [];
  #opening: Promise<OpenRumo> | undefined;
  #closing: Promise<void> | undefined;

  constructor(output: Output) {
    this.output = output;
  }

  get screen(): Screen {
    return { width: this.output.width, command: commandLineFor(this.flags) };
  }

  /** Stops a command that was interrupted from printing more: the interruption has the last word. */
  throwIfClosing(): void {
    if (this.#closing !== undefined) throw new RumoError("unavailable", "INTERRUPTED", "The command was stopped.");
  }

  async findCatalog(): Promise<string | undefined> {
    return this.flags.file ?? (await import("../catalog/load.js")).findCatalog(process.cwd());
  }

  async requireCatalog(): Promise<string> {
    const file = await this.findCatalog();
    if (file !== undefined) return file;
    const message = "There is no rumo.yaml, rumo.yml or rumo.json in this folder.";
    const hint = "Name a catalog with -f FILE, or start one with `rumo init`.";
    throw new RumoError("invalid", "NO_CATALOG", message, [{ code: "NO_CATALOG", message, hint }]);
  }

  async open(need: CatalogNeed): Promise<Rumo> {
    return (await this.#open(need)).rumo;
  }

  /** For what is no operation, such as serving an agent. */
  async openContext(need: CatalogNeed): Promise<RumoContext> {
    return (await this.#open(need)).context;
  }

  /** One command has one Rumo. */
  #open(need: CatalogNeed): Promise<OpenRumo> {
    this.#opening ??= this.#assemble(need);
    return this.#opening;
  }

  async #assemble(need: CatalogNeed): Promise<OpenRumo> {
    const file = need === "required" ? await this.requireCatalog() : await this.findCatalog();
    if (need === "unread" && this.flags.db === undefined && file !== undefined && !existsSync(file)) {
      throw usageError(`There is no ${file}, so there is no database beside it.`, "Name the database with --db.");
    }
    const { assemble, openParts } = await import("../rumo.js");
    optimiseWasmLater();
    const parts = await openParts({
      catalog: need === "unread" ? undefined : file,
      db: this.flags.db ?? usualStore(file),
      leaseMs: leaseMsFromEnvironment(),
    });
    const opened = assemble(parts);
    opened.context.notifier.confineTo(this.flags.tenant ?? DEFAULT_TENANT);
    this.defer(() => opened.rumo.close());
    return opened;
  }

  /** Cleanups run last first. */
  defer(cleanup: Cleanup): void {
    this.#cleanups.push(cleanup);
  }

  close(): Promise<void> {
    this.#closing ??= this.#runCleanups();
    return this.#closing;
  }

  async #runCleanups(): Promise<void> {
    const cleanup = this.#cleanups.pop();
    if (cleanup === undefined) return;
    try {
      await cleanup();
    } finally {
      await this.#runCleanups();
    }
  }
}
