export interface Load {
  active: number;
  queued: number;
}

export interface QueueLimits {
  /** Slots in all. */
  total(): number;
  of(tenant: string): { share: number; maxActiveRuns?: number | undefined };
}

interface Line<Job> {
  active: number;
  /** Highest priority first, and oldest first among equals. */
  waiting: { job: Job; priority: number }[];
  /** Slots had so far, divided by the share. It decides between tenants that hold equally much. */
  served: number;
}

/**
 * Hands out slots. A free one goes to the tenant that holds least for its share. Priority orders one
 * tenant's own jobs, so no tenant can get ahead of another by claiming it.
 */
export class FairQueue<Job> {
  readonly load: Load = { active: 0, queued: 0 };
  private readonly limits: QueueLimits;
  private readonly lines = new Map<string, Line<Job>>();
  private virtualTime = 0;

  constructor(limits: QueueLimits) {
    this.limits = limits;
  }

  loadOf(tenant: string): Load {
    const line = this.lines.get(tenant);
    return { active: line?.active ?? 0, queued: line?.waiting.length ?? 0 };
  }

  /** Whether a new job could start without overtaking any of its tenant's. */
  hasRoom(tenant: string): boolean {
    const { active, queued } = this.loadOf(tenant);
    return queued === 0 && this.load.active < this.limits.total() && active < this.mostActive(tenant);
  }

  occupy(tenant: string): void {
    this.lineOf(tenant).active++;
    this.load.active++;
  }

  free(tenant: string): void {
    const line = this.lineOf(tenant);
    line.active--;
    this.load.active--;
    if (line.active === 0 && line.waiting.length === 0) this.lines.delete(tenant);
  }

  add(tenant: string, job: Job, priority: number): void {
    const line = this.lineOf(tenant);
    // Time without a queue earns no credit.
    if (line.waiting.length === 0) line.served = Math.max(line.served, this.virtualTime);
    const place = line.waiting.findLastIndex((other) => other.priority >= priority) + 1;
    line.waiting.splice(place, 0, { job, priority });
    this.load.queued++;
  }

  /** The job whose turn it is, with a slot occupied for it. */
  next(): Job | undefined {
    if (this.load.queued === 0 || this.load.active >= this.limits.total()) return undefined;
    let best: { tenant: string; line: Line<Job>; share: number; held: number } | undefined;
    for (const [tenant, line] of this.lines) {
      if (line.waiting.length === 0 || line.active >= this.mostActive(tenant)) continue;
      const { share } = this.limits.of(tenant);
      const held = line.active / share;
      const isNext = best === undefined || (held - best.held || line.served - best.line.served) < 0;
      if (isNext) best = { tenant, line, share, held };
    }
    if (best === undefined) return undefined;
    this.virtualTime = best.line.served;
    best.line.served += 1 / best.share;
    this.load.queued--;
    this.occupy(best.tenant);
    return best.line.waiting.shift()?.job;
  }

  private mostActive(tenant: string): number {
    return this.limits.of(tenant).maxActiveRuns ?? Number.POSITIVE_INFINITY;
  }

  private lineOf(tenant: string): Line<Job> {
    const line = this.lines.get(tenant) ?? { active: 0, waiting: [], served: this.virtualTime };
    this.lines.set(tenant, line);
    return line;
  }
}
