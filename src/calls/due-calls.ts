import { isLeftToAnother } from "../engines/wrong-catalog.js";
import { DEFAULT_TENANT } from "../model/principal.js";
import type { Context } from "../operations/context.js";
import type { ToolRegistry } from "./tool-registry.js";

const LOOK_EVERY_MS = 250;
const MOST_CHECKED_IN_ONE_LOOK = 500;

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
  #closed = false;

  constructor(context: Means, tools: ToolRegistry) {
    this.#context = context;
    this.#tools = tools;
    context.engines.subscribe(({ type }, { runId }) => {
      if (type === "PLAN_COMPLETED" || type === "RUN_FAILED" || type === "RUN_CANCELLED") tools.forget(runId);
    });
  }

  /** From now on, until the close. It keeps no process alive, and creates no store. */
  watch(): void {
    if (this.#timer === undefined) this.#lookAfter(0);
  }

  /** Returns how many calls it has carried on, in the background. */
  look(): Promise<number> {
    const looked = this.#looking.then(() => (this.#timer === undefined || this.#closed ? 0 : this.#carryOn()));
    this.#looking = looked.catch(() => undefined);
    return looked;
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    await this.#looking;
  }

  #lookAfter(ms: number): void {
    if (this.#closed) return;
    const look = async (): Promise<void> => {
      await this.#reporting({ tenant: DEFAULT_TENANT, runId: "(governed calls)" }, () => this.look());
      this.#lookAfter(LOOK_EVERY_MS);
    };
    this.#timer = setTimeout(look, ms).unref();
  }

  async #carryOn(): Promise<number> {
    const { catalogs, storage, engines } = this.#context;
    const store = (await storage.memoryIfAny())?.store;
    if (store === undefined) return 0;
    await catalogs.inForceOrEmpty();
    let count = 0;
    for (const call of await store.calls.due()) {
      if (this.#closed || !this.#tools.serves(call.tool, call)) continue;
      const key = { tenant: call.tenant, runId: call.runId };
      if (await this.#reporting(key, async () => (await engines.local()).resume(key, undefined, { until: "stored" })))
        count++;
    }
    // A call that another process has ended sends no event here.
    if (this.#unchecked.length === 0) this.#unchecked = this.#tools.liveRuns;
    const checked = this.#unchecked.splice(-MOST_CHECKED_IN_ONE_LOOK);
    for (const runId of checked.length === 0 ? [] : await store.calls.ended(checked)) this.#tools.forget(runId);
    return count;
  }

  /** Returns whether the work succeeded. */
  async #reporting(run: { tenant: string; runId: string }, work: () => Promise<unknown>): Promise<boolean> {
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
