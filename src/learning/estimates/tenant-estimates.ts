import type { FinishedCall } from "../../engines/advice.js";
import type { Catalog } from "../../model/catalog.js";
import type { ObservedEstimate } from "../../model/planning.js";
import type { Records } from "../../store/versioned-records.js";
import { blendOf, estimateOf } from "./blend.js";
import { type Profile, withCalls } from "./profile.js";
import { mayFade, originsServing } from "./reach.js";
import { LEAST_CALLS, WINDOW } from "./series.js";

/** How long other processes' calls may go unseen, and this one's. */
const REREAD_MS = 10_000;
const REVIEW_MS = 1000;
/** Of more calls than this between two saves, the latest say all that a series would keep. */
const MOST_UNSAVED = 256;

interface Source {
  stored?: Profile | undefined;
  unsaved: FinishedCall[];
  /** The first of `unsaved` are being saved, and must stay in place. */
  saving: number;
  fades: boolean;
  inUse?: ObservedEstimate | undefined;
}

export function profileIdOf(capabilityId: string, agentId: string | undefined): string {
  return agentId === undefined ? capabilityId : `${capabilityId}\n${agentId}`;
}

/** One tenant's calls, stored and not yet stored, and the estimates that follow from them. */
export class TenantEstimates {
  private readonly records: Records<Profile>;
  private readonly tenant: string;
  private readonly sources = new Map<string, Source>();
  private readonly byGoal = new Map<string | undefined, readonly ObservedEstimate[]>();
  private catalog: Catalog | undefined;
  private readAt = Number.NEGATIVE_INFINITY;
  private reviewedAt = Number.NEGATIVE_INFINITY;
  /** Reads and saves take turns, or a call would count both as stored and as unsaved. */
  private turn: Promise<unknown> = Promise.resolve();
  private reading: Promise<void> | undefined;

  constructor(records: Records<Profile>, tenant: string) {
    this.records = records;
    this.tenant = tenant;
  }

  note(catalog: Catalog, call: FinishedCall): void {
    const source = this.sourceOf(profileIdOf(call.capabilityId, call.agentId));
    const { unsaved, saving } = source;
    if (unsaved.length === saving) source.fades = mayFade(catalog, call.capabilityId);
    if (unsaved.push(call) - saving > MOST_UNSAVED) unsaved.splice(saving, MOST_UNSAVED / 2);
    const seen = (source.stored?.allDay.seen ?? 0) + unsaved.length;
    if (seen >= LEAST_CALLS && seen <= WINDOW && seen % 5 === 0) this.reviewedAt = Number.NEGATIVE_INFINITY;
  }

  /** Returns nothing in the usual case, where what was read is recent enough. */
  refresh(now: number): Promise<void> | undefined {
    if (Math.abs(now - this.readAt) < REREAD_MS) return this.reading;
    this.readAt = now;
    this.reading = this.inTurn(() => this.read()).finally(() => {
      this.reading = undefined;
    });
    return this.reading;
  }

  estimates(catalog: Catalog, goalId: string | undefined, now: number): readonly ObservedEstimate[] {
    if (catalog !== this.catalog || Math.abs(now - this.reviewedAt) >= REVIEW_MS) this.review(catalog, now);
    let estimates = this.byGoal.get(goalId);
    if (estimates === undefined) {
      const all = [...this.sources.keys()].sort().flatMap((id) => this.sources.get(id)?.inUse ?? []);
      const serving = goalId === undefined || all.length === 0 ? undefined : originsServing(catalog, goalId);
      estimates = all.filter(({ capabilityId }) => serving?.has(capabilityId) ?? true);
      this.byGoal.set(goalId, estimates);
    }
    return estimates;
  }

  save(): Promise<unknown> {
    return this.inTurn(async () => {
      const unsaved = [...this.sources].filter(([, source]) => source.unsaved.length > 0);
      const saves = await Promise.allSettled(unsaved.map(([id, source]) => this.saveSource(id, source)));
      for (const save of saves) if (save.status === "rejected") throw save.reason;
    });
  }

  /** The next plan reads the store again. */
  expire(): void {
    this.readAt = Number.NEGATIVE_INFINITY;
  }

  private review(catalog: Catalog, now: number): void {
    const isNewCatalog = catalog !== this.catalog;
    if (isNewCatalog) this.byGoal.clear();
    this.catalog = catalog;
    this.reviewedAt = now;
    for (const source of this.sources.values()) {
      const { stored, unsaved, fades, inUse } = source;
      const profile = unsaved.length === 0 ? stored : withCalls(stored, unsaved, fades);
      const blend = profile && blendOf(catalog, profile, now);
      source.inUse = profile && blend && estimateOf(profile, blend, isNewCatalog ? undefined : inUse);
      if (source.inUse !== inUse) this.byGoal.clear();
    }
  }

  private async read(): Promise<void> {
    const profiles = await this.records.list(this.tenant);
    for (const source of this.sources.values()) source.stored = undefined;
    for (const profile of profiles) this.sourceOf(profileIdOf(profile.capabilityId, profile.agentId)).stored = profile;
    this.reviewedAt = Number.NEGATIVE_INFINITY;
  }

  private async saveSource(id: string, source: Source): Promise<void> {
    const calls = [...source.unsaved];
    source.saving = calls.length;
    try {
      source.stored = await this.records.update(this.tenant, id, (stored) => withCalls(stored, calls, source.fades));
      source.unsaved.splice(0, calls.length);
    } finally {
      source.saving = 0;
    }
  }

  private sourceOf(id: string): Source {
    let source = this.sources.get(id);
    if (source === undefined) {
      source = { unsaved: [], saving: 0, fades: false };
      this.sources.set(id, source);
    }
    return source;
  }

  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.turn.then(work);
    this.turn = result.catch(() => undefined);
    return result;
  }
}
