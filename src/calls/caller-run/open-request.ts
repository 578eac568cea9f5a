import { deferred } from "../../model/deferred.js";
import { viewRun } from "../../runtime/view/run.js";
import { loadRun } from "../../store/load-run.js";
import type { RunKey } from "../../store/store.js";
import type { ToolNotice } from "../notice.js";
import type { GovernedTool } from "../tool.js";
import type { LiveCall } from "../tool-attempt.js";
import type { CallContext } from "../tool-call.js";
import { handedOutNotice, letGo } from "./tool.js";

/** One request, from its arrival until it has its answer. Meanwhile it can be told to proceed with the runs that it joins. */
export class OpenRequest {
  readonly #reply = deferred<ToolNotice>();
  readonly answered: Promise<ToolNotice> = this.#reply.promise;
  readonly #over = new AbortController();
  readonly signal: AbortSignal = this.#over.signal;
  readonly #held = new Map<string, LiveCall>();

  constructor(
    private readonly context: CallContext,
    private readonly tool: GovernedTool,
    private readonly tenant: string,
  ) {}

  readonly answer = (notice: ToolNotice): void => {
    this.#reply.resolve(notice);
    this.#close();
  };

  readonly refuse = (error: unknown): void => {
    this.#reply.reject(error);
    this.#close();
  };

  readonly waitFor = (runId: string): void => {
    const live = this.context.tools.hold(runId, this.tool);
    live.takers = (live.takers ?? new Set()).add(this.answer);
    const isNew = !this.#held.has(runId);
    this.#held.set(runId, live);
    if (live.isHandedOut || this.signal.aborted) this.answer(handedOutNotice(runId));
    else if (isNew) this.#watchOthers({ tenant: this.tenant, runId }).catch(this.refuse);
  };

  #close(): void {
    this.#over.abort();
    for (const [runId, live] of this.#held)
      if (live.takers?.delete(this.answer)) letGo(this.context.tools, runId, live);
  }

  /** Another process may hand the write out, to a request of its own. */
  async #watchOthers(key: RunKey): Promise<void> {
    const { engines, storage } = this.context;
    const [local, watcher, { store }] = await Promise.all([engines.local(), engines.watcher(), storage.memory()]);
    for await (const _ of watcher.changes(key)) {
      if (this.signal.aborted) return;
      if (local.drives(key) || (await store.summary(key))?.status !== "RUNNING") continue;
      const { stored, state, vault } = await loadRun(store, key);
      const isInFlight = stored.owned && viewRun(state, vault).writes.some(({ outcome }) => outcome === "inDoubt");
      if (isInFlight && !local.drives(key)) this.answer(handedOutNotice(key.runId));
    }
  }
}
