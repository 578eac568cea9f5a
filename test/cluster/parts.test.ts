import { setImmediate as nextTurn } from "node:timers/promises";
import { afterEach, describe, expect, it, vi } from "vitest";
import { approverOf } from "../../src/engines/consent.js";
import { Slots } from "../../src/engines/queued/slots.js";
import { RunningRuns } from "../../src/engines/running-runs.js";
import type { RunGroup } from "../../src/engines/temporal/protocol.js";
import { withSdk } from "../../src/engines/temporal/sdk.js";
import { Waker } from "../../src/engines/temporal/waker.js";
import type { JournalEvent } from "../../src/model/events.js";
import type { RunKey, Store } from "../../src/store/store.js";
import { deferred, open, tempDb } from "../runs/harness.js";
import { runCli } from "../support/cli.js";

const CATALOG = {
  capabilities: [{ id: "one", provides: ["a"], run: { expr: "1" } }],
  goals: [{ id: "main", achieve: ["a"] }],
};

/** Temporal names each workflow by its number. */
function wakerOf(due: readonly RunKey[]) {
  const sent: RunGroup[] = [];
  const isQueued = vi.fn(async (_workflowId: string) => false);
  const workflows = { wake: async (group: RunGroup) => String(sent.push(group)), isQueued, close: vi.fn() };
  const store = { due: async () => due } as unknown as Store;
  return { ...workflows, sent, waker: new Waker(workflows, { store, shareOf: () => 1, onError: vi.fn() }) };
}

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
    wake.mockResolvedValue("workflow");
    const woken = [await sweepAfter(1), await sweepAfter(1), await sweepAfter(15_000), await sweepAfter(15_000)];
    expect(woken).toEqual([1, 0, 1, 0]);
  });

  it("offers each tenant's runs in groups, adds none to a backlog, and still finds the lost group behind it", async () => {
    vi.useFakeTimers();
    const due = Array.from({ length: 1230 }, (_, index) => ({ tenant: index % 41 ? "t" : "u", runId: String(index) }));
    const { waker, sent, isQueued } = wakerOf(due);
    expect(await waker.sweep(2000)).toBe(due.length);
    expect(sent.map(({ tenant, runIds }) => tenant + runIds.length)).toEqual(["u30", ...Array(12).fill("t100")]);
    expect(sent.flatMap(({ runIds }) => runIds.map(Number)).sort((a, b) => a - b)).toEqual([...due.keys()]);

    vi.advanceTimersByTime(15_000);
    isQueued.mockImplementation(async (workflowId) => workflowId !== "13");
    expect([await waker.sweep(2000), await waker.sweep(2000)]).toEqual([0, 100]);
    expect([sent.slice(13), isQueued.mock.calls.length]).toEqual([[sent[12]], 13]);
  });

  it("keeps the connection open until its question to Temporal has ended", async () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    const { waker, sent, isQueued, close } = wakerOf([{ tenant: "t", runId: "r" }]);
    const answer = deferred<boolean>();
    isQueued.mockReturnValue(answer.promise);
    await waker.sweep(10);
    vi.advanceTimersByTime(15_000);
    const sweeping = waker.sweep(10);
    await vi.waitFor(() => expect(isQueued).toHaveBeenCalled());
    const closing = waker.close();
    await nextTurn();
    expect(close).not.toHaveBeenCalled();
    answer.resolve(false);
    await Promise.all([sweeping, closing]);
    expect([close.mock.calls.length, sent.length]).toEqual([1, 1]);
  });
});

describe("callers that wait for runs", () => {
  it("share one question for each tenant, and none gets an answer from before it asked", async () => {
    const answer = deferred<ReadonlySet<string>>();
    const running = vi.fn((_tenant: string, _runIds: readonly string[]) => answer.promise);
    const runs = new RunningRuns({ running });
    const has = (runId: string): Promise<boolean> => runs.has({ tenant: runId.charAt(0), runId });
    const early = ["a1", "a2", "b1"].map(has);
    await vi.waitFor(() => expect(running).toHaveBeenCalledTimes(2));
    const late = has("a1");
    answer.resolve(new Set(["a2"]));
    expect(await Promise.all([...early, late])).toEqual([false, true, false, false]);
    expect(running.mock.calls.map(([, runIds]) => runIds.join())).toEqual(["a1,a2", "b1", "a1"]);
  });
});

describe("a consent", () => {
  it("lapses at the first wait after it", () => {
    const by = { tenant: "t", user: "ana", roles: [] };
    const landmarks = [{ position: 2, event: { type: "RUN_WAITING" } as JournalEvent }];
    expect([1, 2].map((position) => approverOf({ format: 1, by, position }, { landmarks }))).toEqual([undefined, by]);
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
    expect(await low).toBeDefined();
  });

  it("let a whole group wait in one of its tenant's places, and give the place back", async () => {
    const slots = new Slots({ total: () => 1, of: () => ({ share: 1 }) }, 1);
    const group = {};
    let slot = await slots.take("t", 0);
    const waiting = [slots.take("t", 0, group), slots.take("t", 0, group)];
    for (const next of waiting) {
      expect(await slots.take("t", 0)).toBeUndefined();
      slot?.free();
      slot = await next;
      expect(slot).toBeDefined();
    }
    const other = slots.take("t", 0);
    slot?.free();
    expect(await other).toBeDefined();
  });
});
