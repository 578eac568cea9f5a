import { setTimeout as sleep } from "node:timers/promises";
import { isLeftToAnother } from "../engines/wrong-catalog.js";
import { DEFAULT_TENANT } from "../model/principal.js";
import type { Context } from "../operations/context.js";
import type { RunKey } from "../store/store.js";
import type { ToolRegistry } from "./tool-registry.js";

const LOOK_EVERY_MS = 250;
/** How long a close waits for the calls that it found, which may be queued for a lock or a pool. */
const CLOSING_PATIENCE_MS = 10_000;
const MOST_CHECKED_IN_ONE_LOOK = 500;

const ALL_CALLS = { tenant: DEFAULT_TENANT, runId: "(governed calls)" };

type Means = Pick<Context, "catalogs" | "storage" | "engines" | "report">;

/** Carries on the calls of this process's tools that no process drives: those approved elsewhere, or cut off by a crash. */
export class DueCalls {
  readonly #context: Means;
  readonly #tools: ToolRegistry;
  /** So that a fault which lasts is reported once. */
  readonly #failing = new Set<string>();
  #unchecked: string[] = [];
  #looking: Promise<unknown> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  readonly #carried = new Set<Promise<unknown>>();
  /** Tools have been governed since the last look began. */
  #owesLook = false;
  #closed = false;

  constructor(context: Means, tools: ToolRegistry) {
    this.#context = context;
    this.#tools = tools;
    context.engines.subscribe(({ type }, { runId }) => {
      if (type === "PLAN_COMPLETED" || type === "RUN_FAILED" || type === "RUN_CANCELLED") tools.forget(runId);
    });
  }

  /** From now on, until the close. It creates no store, and keeps the process alive for one look at most. */
  watch(): void {
    this.#owesLook = true;
    if (this.#timer === undefined) this.#lookAfter(0);
    else this.#timer.ref();
  }

  /** Returns how many calls it has carried on, in the background. */
  look(): Promise<number> {
    const looked = this.#looking.then(() => (this.#timer === undefined || this.#closed ? 0 : this.#carryOn()));
    this.#looking = looked.catch(() => undefined);
    return looked;
  }

  /** A program that governs its tools and ends at once, as a scheduled job may, still carries out what was approved. */
  async close(): Promise<void> {
    if (this.#owesLook) await this.#reporting(ALL_CALLS, () => this.look());
    await this.#looking;
    this.#closed = true;
    clearTimeout(this.#timer);
    if (this.#carried.size > 0)
      await Promise.race([Promise.all(this.#carried), sleep(CLOSING_PATIENCE_MS, undefined, { ref: false })]);
  }

  #lookAfter(ms: number): void {
    if (this.#closed) return;
    const look = async (): Promise<void> => {
      await this.#reporting(ALL_CALLS, () => this.look());
      this.#lookAfter(LOOK_EVERY_MS);
    };
    this.#timer = setTimeout(look, ms);
    if (!this.#owesLook) this.#timer.unref();
  }

  async #carryOn(): Promise<number> {
    this.#owesLook = false;
    const { catalogs, storage } = this.#context;
    const store = (await storage.memoryIfAny())?.store;
    if (store === undefined) return 0;
    await catalogs.inForceOrEmpty();
    let count = 0;
    for (const call of await store.calls.due()) {
      const key = { tenant: call.tenant, runId: call.runId };
      if (this.#tools.serves(call.tool, call) && (await this.#reporting(key, () => this.#resume(key)))) count++;
    }
    // A call that another process has ended sends no event here.
    if (this.#unchecked.length === 0) this.#unchecked = this.#tools.liveRuns;
    const checked = this.#unchecked.splice(-MOST_CHECKED_IN_ONE_LOOK);
    for (const runId of checked.length === 0 ? [] : await store.calls.ended(checked)) this.#tools.forget(runId);
    return count;
  }

  async #resume(key: RunKey): Promise<void> {
    const local = await this.#context.engines.local();
    await local.resume(key, undefined, { until: "stored" });
    const carried: Promise<unknown> = local.released(key).then(() => this.#carried.delete(carried));
    this.#carried.add(carried);
  }

  /** Returns whether the work succeeded. */
  async #reporting(run: RunKey, work: () => Promise<unknown>): Promise<boolean> {
    try {
      await work();
      this.#failing.delete(run.runId);
      return true;
    } catch (error) {
      if (isLeftToAnother(error) || this.#failing.has(run.runId)) return false;
      this.#failing.add(run.runId);
      this.#context.report(error, run);
      return false;
    }
  }
}
