import { setImmediate as nextTurn } from "node:timers/promises";
import { afterEach, describe, expect, it, vi } from "vitest";
import { approverOf } from "../../src/engines/consent.js";
import { Slots } from "../../src/engines/queued/slots.js";
import { withSdk } from "../../src/engines/temporal/sdk.js";
import { Waker } from "../../src/engines/temporal/waker.js";
import type { JournalEvent } from "../../src/model/events.js";
import type { Store } from "../../src/store/store.js";
import { deferred, open, tempDb } from "../runs/harness.js";
import { runCli } from "../support/cli.js";

const CATALOG = {
  capabilities: [{ id: "one", provides: ["a"], run: { expr: "1" } }],
  goals: [{ id: "main", achieve: ["a"] }],
};

afterEach(() => void vi.useRealTimers());

describe("the options", () => {
  it.each(["localhost", "http://localhost:7233", "localhost:0", "localhost:70000", ""])(
    "refuse the address %j, and store nothing",
    async (temporal) => {
      const rumo = await open(CATALOG, { temporal, db: tempDb() });
      await expect(rumo.run("main")).rejects.toThrow("HOST:PORT");
      expect((await rumo.runs()).runs).toEqual([]);
    },
  );

  it("refuse a store that no worker can reach", async () => {
    await expect((await open(CATALOG, { temporal: "127.0.0.1:1" })).run("main")).rejects.toThrow("in memory");
  });

  it("must give a worker an address", async () => {
    expect(await runCli(["worker"])).toMatchObject({ status: 2, stderr: expect.stringContaining("--temporal") });
  });

  it("say what to install, and hide no other failure", async () => {
    const absent = new Error("Cannot find package '@temporalio/client' imported from client.js");
    await expect(withSdk(() => Promise.reject(absent))).rejects.toThrow("npm install @temporalio/client");
    await expect(withSdk(() => Promise.reject(new Error("broken")))).rejects.toThrow("broken");
  });
});

describe("a sweep", () => {
  it("leaves a run its grace, tries until Temporal hears, and then reminds it ever less often", async () => {
    vi.useFakeTimers();
    const wake = vi.fn().mockRejectedValue(new Error("down"));
    const onError = vi.fn();
    const store = { due: async () => [{ tenant: "t", runId: "r" }] } as unknown as Store;
    const waker = new Waker(
      { wake, isQueued: async () => false, close: async () => undefined },
      { store, shareOf: () => 1, graceMs: 5000, onError },
    );
    const sweepAfter = (ms: number): Promise<number> => {
      vi.advanceTimersByTime(ms);
      return waker.sweep(10);
    };
    expect([await sweepAfter(0), await sweepAfter(5000), await sweepAfter(1)]).toEqual([0, 0, 0]);
    expect([wake.mock.calls.length, onError.mock.calls.length]).toEqual([2, 1]);
    wake.mockResolvedValue(undefined);
    const woken = [await sweepAfter(1), await sweepAfter(1), await sweepAfter(15_000), await sweepAfter(15_000)];
    expect(woken).toEqual([1, 0, 1, 0]);
  });

  it("adds no signal to a backlog, and still finds the lost run behind it", async () => {
    const due = Array.from({ length: 25 }, (_, index) => ({ tenant: "t", runId: String(index) }));
    const store = { due: async () => due } as unknown as Store;
    const wake = vi.fn().mockResolvedValue(undefined);
    const isQueued = async ({ runId }: { runId: string }): Promise<boolean> => runId !== "24";
    const means = { store, shareOf: () => 1, graceMs: 0, onError: vi.fn() };
    const waker = new Waker({ wake, isQueued, close: async () => undefined }, means);
    expect([await waker.sweep(100), await waker.sweep(100), await waker.sweep(100)]).toEqual([0, 0, 1]);
    expect(wake.mock.calls).toEqual([[due[24], 1]]);
  });

  it("keeps the connection open until its question to Temporal has ended", async () => {
    const store = { due: async () => [{ tenant: "t", runId: "r" }] } as unknown as Store;
    const answer = deferred<boolean>();
    const workflows = { wake: vi.fn(), isQueued: vi.fn(() => answer.promise), close: vi.fn() };
    const waker = new Waker(workflows, { store, shareOf: () => 1, graceMs: 0, onError: vi.fn() });
    const sweeping = waker.sweep(10);
    await vi.waitFor(() => expect(workflows.isQueued).toHaveBeenCalled());
    const closing = waker.close();
    await nextTurn();
    expect(workflows.close).not.toHaveBeenCalled();
    answer.resolve(false);
    await Promise.all([sweeping, closing]);
    expect([workflows.close.mock.calls.length, workflows.wake.mock.calls.length]).toEqual([1, 0]);
  });
});

describe("a consent", () => {
  it("lapses at the first wait after it", () => {
    const by = { tenant: "t", user: "ana", roles: [] };
    const events = ["RUN_CREATED", "RUN_WAITING", "RUN_RESUMED"].map((type) => ({ type }) as JournalEvent);
    expect([1, 2].map((position) => approverOf({ format: 1, by, position }, events))).toEqual([undefined, by]);
  });
});

describe("a worker's slots", () => {
  it("go by priority, and none is lost to a turn that stopped waiting", async () => {
    vi.useFakeTimers();
    const slots = new Slots({ total: () => 1, of: () => ({ share: 1 }) }, 10);
    const first = await slots.take("t", 0);
    const impatient = slots.take("t", 9);
    vi.advanceTimersByTime(10_000);
    expect(await impatient).toBeUndefined();
    const [low, high] = [slots.take("t", 1), slots.take("t", 5)];
    first?.free();
    (await high)?.free();
    expect(await low).toMatchObject({ queued: true });
  });
});
