import { restoreCatalog } from "../../catalog/snapshot.js";
import type { Catalog } from "../../model/catalog.js";
import { decodeValue } from "../../model/codec.js";
import { RumoError } from "../../model/diagnostic.js";
import { loadRun } from "../../store/load-run.js";
import type { RunKey, Store } from "../../store/store.js";
import { appendEvents } from "./append.js";
import { BadEvent } from "./bad-event.js";
import type { TaskEvent } from "./event.js";
import { eventsOfRun, isDenial, type RecordedRun } from "./from-run.js";
import { Intake } from "./intake.js";
import { addToCounter, change, nextTurn, readCounter, type TaskMemory, writeCounter } from "./memory.js";
import { sampleOfRun } from "./sampled-run.js";

/** Of the journal's sequence, at a time. */
const STRIDE = 5000;
const REMEMBERED_CATALOGS = 20;

/**
 * Turns what the journal has gained into events. A run does none of this work, and since the cursor
 * moves only after the events are stored, a crash loses nothing.
 */
export async function readJournal(memory: TaskMemory): Promise<void> {
  const { store, tenant } = memory;
  let cursor = await readCounter(store.tables, tenant, "journal");
  // Asked first because `lastSequence` makes appends wait.
  if ((await store.tables.select("SELECT 1 FROM events WHERE sequence > ? LIMIT 1", [cursor])).length === 0) return;
  const last = await store.journal.lastSequence();
  const reader = new RunReader(memory, await Intake.open(memory));
  while (cursor < last) {
    const next = Math.min(cursor + STRIDE, last);
    const runs = await store.tables.select<{ run_id: string }>(
      `SELECT run_id FROM runs WHERE tenant || '' = ? AND id IN (SELECT run FROM events WHERE sequence > ? AND sequence <= ?)
        ORDER BY id`,
      [tenant, cursor, next],
    );
    const events: TaskEvent[][] = [];
    for (const run of runs) events.push(await reader.read(run.run_id));
    await appendEvents(memory, events.flat());
    await change(memory, async (queries) => {
      if ((await readCounter(queries, tenant, "journal")) >= next) return;
      await writeCounter(queries, tenant, "journal", next);
      if (reader.unreadable > 0) await addToCounter(queries, tenant, "invalid", reader.unreadable);
    });
    reader.unreadable = 0;
    cursor = next;
  }
}

/** The task that a run belongs to, which its request's context may have named. */
export async function taskIdOfRun(memory: TaskMemory, runId: string): Promise<string | undefined> {
  const [first] = await new RunReader(memory, await Intake.open(memory)).read(runId);
  return first?.taskId;
}

async function stepsOf(store: Store, run: RunKey): Promise<RecordedRun["steps"]> {
  return (await loadRun(store, run)).state.steps;
}

class RunReader {
  unreadable = 0;
  /** A run is read whole, so a long one need not be read again in the next stride. */
  private readonly done = new Set<string>();
  private readonly catalogs = new Map<string, Catalog | undefined>();

  constructor(
    private readonly memory: TaskMemory,
    private readonly intake: Intake,
  ) {}

  async read(runId: string): Promise<TaskEvent[]> {
    if (this.done.has(runId)) return [];
    this.done.add(runId);
    if (this.done.size % 50 === 0) await nextTurn();
    try {
      return await this.translate(runId);
    } catch (error) {
      // One damaged run must not end all reports. It is counted here, and `audit verify` names it.
      const isDamaged = error instanceof BadEvent || (error instanceof RumoError && error.code.endsWith("_CORRUPT"));
      if (!isDamaged) throw error;
      this.unreadable += 1;
      return [];
    }
  }

  private async translate(runId: string): Promise<TaskEvent[]> {
    const { store, tenant } = this.memory;
    const stored = await sampleOfRun(store, { tenant, runId });
    const created = stored?.events[0];
    if (stored === undefined || created?.type !== "RUN_CREATED") return [];
    const value = (ref: string): unknown => {
      const text = stored.values.get(ref);
      return text === undefined ? undefined : decodeValue(text);
    };
    const steps = stored.events.some(isDenial) ? await stepsOf(store, { tenant, runId }) : undefined;
    const run = { runId, steps, events: stored.events, catalog: await this.catalog(created.catalog), value };
    const events = eventsOfRun(run).map((event) => this.intake.admit(event));
    for (const { payload } of events) payload.runId = runId;
    return events;
  }

  private async catalog(ref: string): Promise<Catalog | undefined> {
    if (!this.catalogs.has(ref)) {
      if (this.catalogs.size >= REMEMBERED_CATALOGS) this.catalogs.clear();
      const text = (await this.memory.store.documents(this.memory.tenant, [ref])).get(ref);
      this.catalogs.set(ref, text === undefined ? undefined : restoreCatalog(text));
    }
    return this.catalogs.get(ref);
  }
}
