import { randomUUID } from "node:crypto";
import { Client, Connection } from "@temporalio/client";
import { describe, it, onTestFinished, vi } from "vitest";
import type { TemporalOptions } from "../../src/index.js";
import { type ClusterWorker, startWorker, type WorkerOptions } from "../../src/server/cluster/worker.js";
import { describePostgres } from "../store/databases.js";
import { temporalAddress } from "../support/services.js";

/** A blank database and a task queue that no other test uses. */
export interface Cluster {
  db: string;
  temporal: TemporalOptions & { taskQueue: string };
}

export function describeCluster(title: string, body: (newCluster: () => Promise<Cluster>) => void): void {
  const address = temporalAddress();
  if (address === undefined) {
    describe(title, () => it.skip("is skipped: RUMO_TEST_TEMPORAL holds no address", () => undefined));
    return;
  }
  describePostgres(title, (newDatabase) => {
    body(async () => ({ db: await newDatabase(), temporal: { address, taskQueue: randomUUID() } }));
  });
}

/** A worker in this process, closed when the test ends. */
export async function work(options: WorkerOptions): Promise<ClusterWorker> {
  const worker = await startWorker({ upkeepMs: 200, ...options });
  onTestFinished(() => worker.close());
  return worker;
}

export async function clientOf({ temporal }: Cluster): Promise<Client> {
  const connection = await Connection.connect({ address: temporal.address });
  onTestFinished(() => connection.close());
  return new Client({ connection });
}

/** Every payload in a history, decoded. */
export function payloadsIn(value: unknown): unknown[] {
  if (typeof value !== "object" || value === null) return [];
  if ("data" in value && value.data instanceof Uint8Array && value.data.length > 0) {
    return [JSON.parse(Buffer.from(value.data).toString())];
  }
  return value instanceof Uint8Array ? [] : Object.values(value).flatMap(payloadsIn);
}

export function eventually<Value>(check: () => Value | Promise<Value>, timeout = 90_000): Promise<Value> {
  return vi.waitFor(check, { timeout, interval: 100 });
}
