import type { Catalog } from "../../model/catalog.js";
import type { DocumentRef } from "../../model/events.js";
import type { Plan } from "../../model/plan.js";
import { Memo } from "../../policy/memo.js";
import { asksAfterUntrusted } from "../../runs/exposure.js";
import { planRefsIn } from "../../runtime/documents.js";
import type { World } from "../../runtime/session.js";
import type { Store, StoredRun } from "../../store/store.js";
import { RecordedRun } from "./recorded-run.js";
import { wasNeverExposed } from "./trust.js";
import { Snapshot } from "./worlds.js";

const MOST_DOCUMENTS = 500;
/** Long runs are kept apart, so that the calls which come between a list's items never have it read again. */
const MOST_KEPT = { short: 200, long: 8 };
const SHORT = { events: 200, characters: 100_000 };

/** Loads the runs of a replay, and keeps a few that have decisions still to come. */
export class OpenRuns {
  readonly tried: World;
  readonly #store: Store;
  readonly #tenant: string;
  readonly #inForce: Catalog;
  readonly #plans = new Memo<Plan>(MOST_DOCUMENTS);
  readonly #snapshots = new Memo<Snapshot>(MOST_DOCUMENTS);
  readonly #kept = { short: new Map<string, RecordedRun>(), long: new Map<string, RecordedRun>() };
  #current: { runId: string; run: RecordedRun; size: keyof typeof MOST_KEPT } | undefined;

  constructor(store: Store, tenant: string, tried: World, inForce: Catalog) {
    this.#store = store;
    this.#tenant = tenant;
    this.tried = tried;
    this.#inForce = inForce;
  }

  /** With its events up to `position` at least. Nothing if it has been pruned meanwhile. */
  async get(runId: string, position: number): Promise<RecordedRun | undefined> {
    if (this.#current?.runId !== runId) this.#turnTo(runId);
    if (this.#current !== undefined && this.#current.run.length >= position) return this.#current.run;
    const stored = await this.#store.load({ tenant: this.#tenant, runId });
    this.#current = stored && { runId, run: await this.#read(runId, stored), size: sizeOf(stored) };
    return this.#current?.run;
  }

  #turnTo(runId: string): void {
    if (this.#current?.run.hasMore) {
      const { runId: id, run, size } = this.#current;
      const kept = this.#kept[size].set(id, run);
      const [oldest = ""] = kept.keys();
      if (kept.size > MOST_KEPT[size]) kept.delete(oldest);
    }
    const size = this.#kept.long.has(runId) ? "long" : "short";
    const run = this.#kept[size].get(runId);
    this.#kept[size].delete(runId);
    this.#current = run && { runId, run, size };
  }

  async #read(runId: string, stored: StoredRun): Promise<RecordedRun> {
    const catalogs = stored.events.flatMap((event) => ("catalog" in event ? event.catalog : []));
    const plans = await this.#documents(this.#plans, planRefsIn(stored.events), JSON.parse);
    const snapshots = await this.#documents(
      this.#snapshots,
      catalogs,
      (text) => new Snapshot(text, this.tried, this.#inForce),
    );
    const [created] = stored.events;
    const isAsked =
      created?.type === "RUN_CREATED" && !created.principal.agent && asksAfterUntrusted(this.tried.catalog);
    const neverExposed = isAsked && (await wasNeverExposed(this.#store, created.principal));
    return new RecordedRun(runId, { ...stored, neverExposed }, plans, snapshots);
  }

  async #documents<Read>(
    memo: Memo<Read>,
    refs: readonly DocumentRef[],
    read: (text: string) => Read,
  ): Promise<Map<DocumentRef, Read>> {
    const found = new Map<DocumentRef, Read>();
    for (const ref of refs) {
      const known = memo.get(ref);
      const text = known === undefined ? (await this.#store.documents(this.#tenant, [ref])).get(ref) : undefined;
      const document = text === undefined ? known : memo.remember(ref, read(text));
      if (document !== undefined) found.set(ref, document);
    }
    return found;
  }
}

function sizeOf({ events, values }: StoredRun): keyof typeof MOST_KEPT {
  let characters = 0;
  for (const text of values.values()) characters += text.length;
  return events.length <= SHORT.events && characters <= SHORT.characters ? "short" : "long";
}
