import type { RunEvent } from "../../model/events.js";
import type { RemainderPlanner } from "../answers.js";
import type { Catalogs } from "../catalogs.js";
import type { Memory } from "../conditions.js";
import type { CapacityQueue } from "./capacity.js";

/** What the drivers of one process share. */
export interface Host {
  readonly memory: Memory;
  readonly queue: CapacityQueue;
  readonly planRemainder: RemainderPlanner | undefined;
  readonly catalogs: Catalogs;
  publish(events: readonly RunEvent[], run: { tenant: string; runId: string }): void;
}
