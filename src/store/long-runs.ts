import { setImmediate as nextTurn } from "node:timers/promises";
import { getHeapSpaceStatistics, getHeapStatistics } from "node:v8";
import { RumoError } from "../model/diagnostic.js";
import type { JournalEvent } from "../model/events.js";
import { planRefsIn } from "../runtime/documents.js";
import { isLong } from "../runtime/items/slices.js";
import { applyEvent, replay } from "../runtime/state/apply.js";
import type { RunState } from "../runtime/state/run-state.js";
import { Vault } from "../runtime/vault.js";
import { type LoadedRun, loadPlans } from "./loaded-run.js";
import type { RunKey, RunRecord, Store } from "./store.js";

/** What V8 sets aside for new objects, within its limit. */
const YOUNG_BYTES = 48 * 2 ** 20;
const FULLEST_HEAP = 0.9;

/** A run that this process drives. */
export interface Driven {
  session: { state: RunState; vault: Vault };
  done: Promise<void>;
  saved(): Promise<void>;
}

interface Copy {
  state: RunState;
  vault: Vault | undefined;
}

const byStore = new WeakMap<Store, LongRuns>();

export function longRunsOf(store: Store): LongRuns {
  const known = byStore.get(store) ?? new LongRuns(store);
  byStore.set(store, known);
  return known;
}

/**
 * Loads runs that are too long for one read, a page at a time. A heap has room for one copy of a long list's state, so
 * all its readers share one: its driver's, or else the last that was made, until the garbage collector takes that.
 */
export class LongRuns {
  /** Set by the engine that drives runs on this store. */
  driverOf: ((key: RunKey) => Driven | undefined) | undefined;
  private readonly kept = new Map<string, WeakRef<RunState>>();
  /** Has every state that is or was shared. */
  private readonly vaults = new WeakMap<RunState, Vault | undefined>();
  private readonly collected = new FinalizationRegistry<string>((name) => {
    if (this.kept.get(name)?.deref() === undefined) this.kept.delete(name);
  });
  /** A load or a loan under way. Each has the copy to itself. */
  private readonly busy = new Map<string, Promise<unknown>>();

  constructor(private readonly store: Store) {}

  /** Nothing if it had to wait, and `stored` must be read again. */
  async load(key: RunKey, stored: RunRecord): Promise<LoadedRun | undefined> {
    const name = nameOf(key);
    if (this.busy.has(name)) return void (await this.busy.get(name));
    const driver = this.driverOf?.(key);
    const copy = await (driver !== undefined && isLong(driver.session.state)
      ? whileDriven(driver)
      : this.catchUp(key, stored));
    if (copy !== undefined && isLong(copy.state)) this.share(key, copy);
    return copy && { stored, ...copy, story: () => this.story(key, copy.state, stored.head.position) };
  }

  /** For a state that is just as it is stored. */
  keep({ state, vault }: Copy): void {
    if (!isLong(state)) return;
    const key = { tenant: state.principal.tenant, runId: state.runId };
    this.share(key, { state, vault });
    this.kept.set(nameOf(key), new WeakRef(state));
  }

  private share(key: RunKey, { state, vault }: Copy): void {
    if (!this.vaults.has(state)) this.collected.register(state, nameOf(key));
    this.vaults.set(state, vault);
  }

  /**
   * Lends a loaded state to one who may change it. Nothing, and no call, if it is no longer as it was loaded. If it has been
   * changed by the end, it is no longer shared, unless a driver has it.
   */
  async lend<Result>(
    key: RunKey,
    { stored, state, vault }: LoadedRun,
    use: () => Promise<Result>,
  ): Promise<Result | undefined> {
    if (!this.vaults.has(state)) return use();
    const name = nameOf(key);
    const { position } = stored.head;
    if (this.busy.has(name) || this.kept.get(name)?.deref() !== state || state.position !== position) return undefined;
    this.kept.delete(name);
    try {
      return await this.alone(name, use());
    } finally {
      if (state.position === position) this.keep({ state, vault });
    }
  }

  private alone<Result>(name: string, work: Promise<Result>): Promise<Result> {
    const over = (): boolean => this.busy.delete(name);
    this.busy.set(name, work.then(over, over));
    return work;
  }

  private async catchUp(key: RunKey, stored: RunRecord): Promise<Copy | undefined> {
    const name = nameOf(key);
    const state = this.kept.get(name)?.deref();
    const { position } = stored.head;
    if (state !== undefined && state.position >= position) {
      if (state.position === position)
        return { state, vault: stored.secret === undefined ? undefined : this.vaults.get(state) };
      // Either `stored` is out of date by now, or the database has been restored.
      if (((await this.store.record(key))?.head.position ?? 0) < state.position) this.kept.delete(name);
      return undefined;
    }
    this.kept.delete(name);
    return this.alone(name, this.read(key, stored, state));
  }

  /** The values come first, so that a state which others are reading never names one that its vault lacks. */
  private async read(key: RunKey, { secret, head }: RunRecord, earlier: RunState | undefined): Promise<Copy> {
    const { store } = this;
    const vault = secret === undefined ? undefined : ((earlier && this.vaults.get(earlier)) ?? new Vault(secret));
    for (let after = ""; vault !== undefined; await giveWay(key)) {
      const page = await store.pageOfValues(key, after);
      vault.load(page);
      if (page.length === 0) break;
      after = page.at(-1)?.[0] ?? after;
    }
    let state = earlier;
    const plans = earlier?.plans ?? new Map();
    for await (const events of this.pages(key, earlier?.position ?? 0, head.position)) {
      const lacking = planRefsIn(events).filter((ref) => !plans.has(ref));
      if (lacking.length > 0)
        for (const [ref, plan] of await loadPlans(store, key.tenant, lacking)) plans.set(ref, plan);
      if (state === undefined) state = replay(key.runId, events, plans);
      else for (const event of events) applyEvent(state, event);
    }
    const copy = { state: state as RunState, vault };
    this.keep(copy);
    return copy;
  }

  private async *pages(key: RunKey, after: number, last: number): AsyncGenerator<readonly JournalEvent[]> {
    for (let position = after; position < last; await giveWay(key)) {
      const page = (await this.store.pageOfEvents(key, position)).slice(0, last - position);
      if (page.length === 0) throw new RumoError("conflict", "RUN_CHANGED", `Run ${key.runId} changed as it was read.`);
      position += page.length;
      yield page;
    }
  }

  private async story(key: RunKey, state: RunState, last: number): Promise<JournalEvent[]> {
    const story: JournalEvent[] = [];
    for await (const events of this.pages(key, 0, last)) {
      for (const event of events)
        if (!isLong(state) || !isRoutine(state, event)) story.push(sharingWrites(state, event));
    }
    return story;
  }
}

/** An ending or a wait is shown only once it is on disk. */
async function whileDriven(driver: Driven): Promise<Copy | undefined> {
  const { state, vault } = driver.session;
  try {
    await driver.saved();
    if (state.status === "RUNNING") return { state, vault };
    await driver.done;
  } catch {
    // The driver's own caller hears of that, and this reader goes to the store.
  }
  return undefined;
}

function isRoutine(state: RunState, event: JournalEvent): boolean {
  if (event.type === "ITEMS_FOUND" || event.type === "ITEM_ENDED" || event.type === "READS_REOPENED") return true;
  const isPlain =
    event.type === "PLAN_STEP_STARTED" || (event.type === "PLAN_STEP_COMPLETED" && event.by === undefined);
  return isPlain && state.step(event.stepId).track.item !== undefined;
}

function sharingWrites({ latestConfirmation }: RunState, event: JournalEvent): JournalEvent {
  if (event.type !== "CONFIRMATION_REQUESTED" || event.gate !== latestConfirmation?.request.gate) return event;
  const from = event.from ?? 0;
  return { ...event, writes: latestConfirmation.request.writes.slice(from, from + event.writes.length) };
}

/** It throws before the heap is full, which would end the process. */
async function giveWay({ runId }: RunKey): Promise<void> {
  await nextTurn();
  const room = getHeapStatistics().heap_size_limit - YOUNG_BYTES;
  const old = getHeapSpaceStatistics().filter(({ space_name }) => !space_name.startsWith("new_"));
  if (old.reduce((sum, space) => sum + space.space_used_size, 0) < room * FULLEST_HEAP) return;
  const message = `Run ${runId} does not fit in this process's heap of ${Math.round(room / 2 ** 20)} MB. Start Rumo with a larger --max-old-space-size.`;
  throw new RumoError("unavailable", "RUN_TOO_LARGE", message);
}

export function isTooLarge(error: unknown): error is RumoError {
  return error instanceof RumoError && error.code === "RUN_TOO_LARGE";
}

function nameOf({ tenant, runId }: RunKey): string {
  return `${runId} ${tenant}`;
}
