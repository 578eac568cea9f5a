import { setTimeout as sleep } from "node:timers/promises";
import { expect, it, vi } from "vitest";
import { Gathering } from "../../src/engines/temporal/gathering.js";
import { type GroupMeans, takeTurns } from "../../src/engines/temporal/group-turns.js";
import type { RunGroup, TurnResult } from "../../src/engines/temporal/protocol.js";
import { LARGEST_GROUP, Rosters } from "../../src/engines/temporal/rosters.js";
import { describeStores, open } from "../store/databases.js";

const GROUP: RunGroup = { tenant: "t", runIds: ["a", "b"], roster: "r" };
const names = (count: number): string[] => Array.from({ length: count }, (_, index) => `n${index}`);

/** Each run ends in its turn, unless `results` says otherwise. */
function workerOn(rosters: Rosters, results: Record<string, TurnResult> = {}) {
  const turns: string[] = [];
  const wake = vi.fn<GroupMeans["wake"]>(async () => true);
  const takeTurn: GroupMeans["takeTurn"] = async ({ runId }) => {
    turns.push(runId);
    return results[runId] ?? { run: "ended" };
  };
  return { turns, wake, rosters, takeTurn, onError: vi.fn() };
}

describeStores("a group's roster", (newDatabase) => {
  async function twoProcesses() {
    const db = await newDatabase();
    const store = await open(db);
    const left = (): Promise<unknown> => store.listRecords("t", "roster");
    return { atServer: new Rosters(store), atWorker: new Rosters(await open(db)), left };
  }

  it("gives every run one turn, however its arrival falls against the worker's closing, and is then gone", async () => {
    const { atServer, atWorker, left } = await twoProcesses();
    // Every seventh closes the roster that it is on.
    const all = names(400);
    const blocked = all.filter((_, index) => index % 7 === 0);
    const worker = workerOn(atWorker, Object.fromEntries(blocked.map((runId) => [runId, { run: "blocked" }])));
    const groups: Promise<boolean>[] = [];
    const gathering = new Gathering(atServer, async (group) => groups.push(takeTurns(worker, group)) > 0);
    for (const [index, runId] of all.entries()) {
      gathering.add({ tenant: "t", runId });
      if (index % 3 === 0) await sleep(index % 8);
    }
    await gathering.flush();
    expect(await Promise.all(groups)).not.toContain(false);
    expect(worker.turns.toSorted()).toEqual(all.toSorted());
    expect(worker.wake.mock.calls.map(([{ runId }]) => runId).sort()).toEqual(blocked.toSorted());
    expect(await left()).toEqual([]);
  });

  it("is started by runs that come together, and joined by one that follows, but not by another tenant's", async () => {
    const { atServer } = await twoProcesses();
    const sent: RunGroup[] = [];
    const gathering = new Gathering(atServer, async (group) => sent.push(group) > 0);
    for (const runId of ["t1", "t2", "u1", "t3"]) gathering.add({ tenant: runId.charAt(0), runId });
    await gathering.flush();
    for (const runId of ["t4", "u2"]) gathering.add({ tenant: runId.charAt(0), runId });
    await gathering.flush();
    expect(sent.map(({ runIds }) => runIds.join())).toEqual(["t1", "u1", "t2,t3", "u2"]);
    expect((await atServer.read("t", sent[2]?.roster ?? ""))?.runIds).toEqual(["t2", "t3", "t4"]);
  });

  it("is not kept or joined if Temporal did not take its group", async () => {
    const { atServer, left } = await twoProcesses();
    const send = vi.fn(async () => false);
    const gathering = new Gathering(atServer, send);
    for (const runIds of [["a", "b", "c"], ["d"]]) {
      for (const runId of runIds) gathering.add({ tenant: "t", runId });
      await gathering.flush();
    }
    expect([send.mock.calls.length, await left()]).toEqual([3, []]);
  });

  it("takes no more than a group's size, and nothing once it is closed or gone", async () => {
    const { atServer, atWorker } = await twoProcesses();
    await atServer.create("t", "r", ["a", "b"]);
    expect(await atServer.join("t", "r", names(LARGEST_GROUP - 1))).toBe(false);
    expect(await atServer.join("t", "r", ["c"])).toBe(true);
    expect((await atWorker.close("t", "r"))?.runIds).toEqual(["a", "b", "c"]);
    expect(await atServer.join("t", "r", ["d"])).toBe(false);
    await atWorker.delete("t", "r");
    expect([await atServer.join("t", "r", ["d"]), await atServer.read("t", "r")]).toEqual([false, undefined]);
  });

  it("stays for the next attempt if the store or Temporal fails this one", async () => {
    const { atServer, atWorker, left } = await twoProcesses();
    await atServer.create("t", "r", GROUP.runIds);
    await atServer.join("t", "r", ["late"]);
    const worker = workerOn(atWorker, { late: { run: "sleeping", forMs: 5 }, b: { run: "waiting" } });
    vi.spyOn(atWorker, "read").mockRejectedValueOnce(new Error("down"));
    worker.wake.mockResolvedValueOnce(false);
    const attempts: boolean[] = [];
    while (attempts.length < 3) attempts.push(await takeTurns(worker, GROUP));
    expect(attempts).toEqual([false, false, true]);
    expect(worker.wake.mock.calls.map(([{ runId }]) => runId)).toEqual(["late", "late"]);
    expect([worker.onError.mock.calls.length, await left()]).toEqual([1, []]);
  });
});
