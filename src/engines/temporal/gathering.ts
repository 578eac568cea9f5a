import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { RunKey } from "../../store/store.js";
import type { RunGroup } from "./protocol.js";
import { LARGEST_GROUP, type Rosters } from "./rosters.js";

const PAUSE_MS = 20;
/** After this the next worker gets a turn, and a group that Temporal has lost takes no more runs with it. */
const JOINABLE_MS = 2000;

/**
 * Has each tenant's new runs share workflows: one costs Temporal far more than a short run costs Rumo. A run that comes
 * alone is sent at once. Runs that come together start a group, which those that follow join.
 */
export class Gathering {
  /** A tenant is here from its first send until a pause has passed with nothing more to send. */
  private readonly lines = new Map<string, string[]>();
  private readonly joinable = new Map<string, { roster: string; until: number }>();
  private readonly draining = new Set<Promise<void>>();

  /** `send` says whether Temporal has heard, and never rejects. */
  constructor(
    private readonly rosters: Rosters,
    private readonly send: (group: RunGroup) => Promise<boolean>,
  ) {}

  add({ tenant, runId }: RunKey): void {
    if (this.lines.get(tenant)?.push(runId) !== undefined) return;
    const draining = this.drain(tenant, [runId]).finally(() => this.draining.delete(draining));
    this.draining.add(draining);
  }

  /** Sends now whatever waits, beside what is being sent: if Temporal is down, each send takes long to fail. */
  async flush(): Promise<void> {
    const sending = [...this.lines].map(([tenant, line]) => this.handOver(tenant, line.splice(0)));
    await Promise.all([...sending, ...this.draining]);
  }

  private async drain(tenant: string, line: string[]): Promise<void> {
    this.lines.set(tenant, line);
    while (line.length > 0) await Promise.all([this.handOver(tenant, line.splice(0)), sleep(PAUSE_MS)]);
    this.lines.delete(tenant);
  }

  private async handOver(tenant: string, runIds: string[]): Promise<void> {
    const sending: Promise<unknown>[] = [];
    while (runIds.length >= LARGEST_GROUP) sending.push(this.send({ tenant, runIds: runIds.splice(0, LARGEST_GROUP) }));
    if (runIds.length > 0) {
      // If the store fails, Temporal can still be told. A run that is offered twice is driven once.
      sending.push(this.enrol(tenant, runIds).catch(() => this.send({ tenant, runIds })));
    }
    await Promise.all(sending);
  }

  private async enrol(tenant: string, runIds: string[]): Promise<unknown> {
    const last = this.joinable.get(tenant);
    const isRecent = last !== undefined && performance.now() < last.until;
    if (isRecent && (await this.rosters.join(tenant, last.roster, runIds))) return;
    this.joinable.delete(tenant);
    if (runIds.length === 1) return this.send({ tenant, runIds });

    const roster = randomUUID();
    await this.rosters.create(tenant, roster, runIds);
    const isHeard = await this.send({ tenant, runIds, roster });
    if (!isHeard) return this.rosters.delete(tenant, roster);
    return this.joinable.set(tenant, { roster, until: performance.now() + JOINABLE_MS });
  }
}
