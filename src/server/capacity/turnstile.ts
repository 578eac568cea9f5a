/** Tenants contend for the thread while another has sent a request this recently. */
const CONTENTION_MS = 1000;
/** A longer line is a flood. */
const FLOOD = 8;
/** A flood stands still for others' requests this long, or on a slow machine for the turns that one takes. */
const GIVE_WAY_MS = 5;
const GIVE_WAY_TURNS = 8;

/**
 * Shares the one thread between tenants. While they contend, each gets one request in for each turn of the
 * event loop, and a flood gives way to requests that came with no line. So a flood lengthens its own line and
 * no one else's. A lone tenant never waits.
 */
export class Turnstile {
  /** A tenant has a line, perhaps empty, once it has had this turn's request. */
  private readonly lines = new Map<string, (() => void)[]>();
  private lastTenant: string | undefined;
  private contendedUntil = 0;
  /** Requests under way that came with no line, and when the latest of them began. */
  private readonly calm = { count: 0, at: 0 };
  private floodsMovedAt = 0;
  private turnsGivenWay = 0;
  private nextTurn: NodeJS.Immediate | undefined;
  private endOfGivingWay: NodeJS.Timeout | undefined;

  pass<Result>(tenant: string, work: () => Promise<Result>): Promise<Result> {
    const now = performance.now();
    if (tenant !== (this.lastTenant ?? tenant)) this.contendedUntil = now + CONTENTION_MS;
    this.lastTenant = tenant;
    const line = this.lines.get(tenant);
    if (line === undefined && now >= this.contendedUntil) return work();

    this.takeTurnSoon();
    if (line !== undefined) return new Promise<void>((resolve) => line.push(resolve)).then(work);
    this.lines.set(tenant, []);
    this.calm.count++;
    this.calm.at = now;
    return work().finally(() => {
      this.calm.count--;
      this.takeTurnSoon();
    });
  }

  private takeTurnSoon(): void {
    this.nextTurn ??= setImmediate(() => this.turn());
  }

  private turn(): void {
    this.nextTurn = undefined;
    clearTimeout(this.endOfGivingWay);
    const now = performance.now();
    const contended = now < this.contendedUntil;
    const givingWay = this.floodsGiveWay(now);
    for (const [tenant, line] of this.lines) {
      if (givingWay && line.length > FLOOD) continue;
      if (line.length === 0 || !contended) this.lines.delete(tenant);
      else this.takeTurnSoon();
      for (const admit of line.splice(0, contended ? 1 : line.length)) admit();
    }
    if (givingWay && this.turnsGivenWay < GIVE_WAY_TURNS) this.takeTurnSoon();
    else if (givingWay) this.endOfGivingWay = setTimeout(() => this.takeTurnSoon(), 1);
  }

  private floodsGiveWay(now: number): boolean {
    const hasTime = now < Math.min(this.calm.at, this.floodsMovedAt) + GIVE_WAY_MS;
    if (this.calm.count > 0 && (hasTime || this.turnsGivenWay < GIVE_WAY_TURNS)) {
      this.turnsGivenWay++;
      return true;
    }
    this.floodsMovedAt = now;
    this.turnsGivenWay = 0;
    return false;
  }
}
