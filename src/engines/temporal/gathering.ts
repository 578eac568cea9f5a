import { setTimeout as sleep } from "node:timers/promises";
import type { RunKey } from "../../store/store.js";

const PAUSE_FOR_EACH_MS = 25;
const LONGEST_PAUSE_MS = 100;

/**
 * Collects each tenant's new runs, so that they can share a workflow: one costs Temporal far more than a short run
 * costs Rumo. A run that comes alone is sent at once. The more come, the longer the next ones are collected.
 */
export class Gathering {
  /** A tenant is here from its first send until a pause has passed with nothing more to send. */
  private readonly lines = new Map<string, RunKey[]>();

  /** `send` never rejects. */
  constructor(private readonly send: (runs: readonly RunKey[]) => Promise<unknown>) {}

  add(run: RunKey): void {
    const line = this.lines.get(run.tenant);
    if (line === undefined) void this.drain(run.tenant, [run]);
    else line.push(run);
  }

  /** Sends now whatever waits. */
  flush(): void {
    for (const line of this.lines.values()) if (line.length > 0) void this.send(line.splice(0));
  }

  private async drain(tenant: string, line: RunKey[]): Promise<void> {
    this.lines.set(tenant, line);
    while (line.length > 0) {
      const pauseMs = Math.min(LONGEST_PAUSE_MS, PAUSE_FOR_EACH_MS * line.length);
      await Promise.all([this.send(line.splice(0)), sleep(pauseMs)]);
    }
    this.lines.delete(tenant);
  }
}
