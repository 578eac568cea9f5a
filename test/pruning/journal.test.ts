import { expect, it, vi } from "vitest";
import { Checkpoint } from "../../src/audit/checkpoint.js";
import { createRumo } from "../../src/index.js";
import { copyStore } from "../../src/store/copy.js";
import type { Store } from "../../src/store/store.js";
import { encodeTrail } from "../../src/store/trail.js";
import { approve, open } from "../runs/harness.js";
import { describePostgres, describeStores, newSqlite } from "../store/databases.js";
import { stepClock } from "../support/clock.js";
import { ALL, DAY_MS, office } from "./office.js";

const ANA = { user: "ana" };

/** The head that would have been taken after each event. */
async function everyHead({ journal }: Store, tenant?: string): Promise<string[]> {
  const last = await journal.lastSequence();
  const checkpoints = Array.from({ length: last }, (_, index) => new Checkpoint(tenant, index + 1));
  for await (const run of journal.runs({ tenant })) for (const checkpoint of checkpoints) checkpoint.add(run);
  return checkpoints.map((checkpoint) => checkpoint.finish());
}

/** What someone who knows the format would do to pass run 2 off as part of the first pruning. */
async function forgePruned({ journal, tables }: Store): Promise<void> {
  for await (const { events } of journal.runs({})) {
    const row = [2, "default", "", "{}", encodeTrail(events.slice(0, -1))];
    await tables.insert("pruned_runs", ["run", "tenant", "requester_digest", "ending", "trail"], [row]);
    await tables.execute("DELETE FROM events WHERE run = 2 AND position < ?", [events.length]);
    await tables.execute("UPDATE events SET earlier = 0, body = ? WHERE run = 2", [events.at(-1).body]);
  }
  await tables.execute("DELETE FROM run_values WHERE run = 2");
  await tables.execute("UPDATE runs SET pruning = 1, erased = 1 WHERE id = 2");
  await tables.execute("UPDATE prunings SET runs = 2");
}

describeStores("pruning", (newDatabase) => {
  it("removes only the tenant's old, ended runs, and says so on the record", async () => {
    const { rumo, run } = await office(await newDatabase());
    const [old, waiting] = [await run("pay"), await run("wire"), await run("pay", "bia", { tenant: "other" })];
    stepClock(10 * DAY_MS);
    const recent = await run("pay");
    const age = { olderThanMs: 5 * DAY_MS, user: "root" };
    expect(await rumo.prune({ ...age, dryRun: true })).toMatchObject({ pruned: 1, dryRun: true });
    expect(await rumo.auditVerify()).toEqual({ ok: true, runs: 4, events: expect.any(Number), problems: [] });

    const { events } = await rumo.events(old.runId);
    const result = await rumo.prune(age);
    expect(result).toMatchObject({ pruned: 1, events: events.length, needed: 0, damaged: 0 });
    expect((await rumo.prune(age)).pruned).toBe(0);
    expect((await rumo.runs()).runs.map(({ runId }) => runId)).toEqual([recent.runId, waiting.runId]);
    expect(await rumo.metrics()).toMatchObject({ runs: 2, corruptRuns: 0 });
    for (const look of [rumo.show, rumo.events, rumo.explain, rumo.cancel, rumo.wait]) {
      const message = expect.stringContaining("pruned");
      await expect(look(old.runId)).rejects.toMatchObject({ code: "RUN_NOT_FOUND", message });
    }
    await expect(rumo.show(old.runId, { tenant: "other" })).rejects.toThrow("There is no run");
    const prunings = [{ tenant: "default", by: "root", endedBefore: result.endedBefore, runs: 1 }];
    expect(await rumo.auditVerify()).toMatchObject({ ok: true, runs: 3, pruned: 1, prunings });
    expect(await rumo.auditVerify({ tenant: "other" })).not.toHaveProperty("prunings");
    expect((await approve(rumo, await rumo.resume(waiting.runId, ANA), ANA)).status).toBe("COMPLETED");
  });

  it("keeps every head good, wherever it was taken, and gives no number out twice", async () => {
    const { rumo, run, store } = await office(await newDatabase());
    const [first, second] = [await run("wire"), await run("pay", "bia", { tenant: "other" }), await run("wire")];
    await Promise.all([approve(rumo, first, ANA), run("pay")]);
    await rumo.erase({ runId: second.runId, tenant: "other" });
    const [whole, own] = [await everyHead(store), await everyHead(store, "default")];
    for (const _ of [1, 2]) {
      await rumo.prune(ALL);
      await rumo.prune({ ...ALL, tenant: "other" });
      whole.push((await rumo.auditHead()).head);
      own.push((await rumo.auditHead({ tenant: "default" })).head);
      await run("pay");
    }
    for (const head of whole) expect((await rumo.auditVerify({ head })).problems).toEqual([]);
    for (const head of own) expect((await rumo.auditVerify({ head, tenant: "default" })).problems).toEqual([]);
    expect(await rumo.auditVerify()).toMatchObject({ runs: 2, pruned: 4 });
  });

  it("leaves no name, value or record of a run, and task memory goes on", async () => {
    const { rumo, run, store } = await office(await newDatabase());
    const who = { user: "Zelda" };
    const { runId } = await approve(rumo, await rumo.ask("wire Quentin", who), who);
    await store.putRecord("default", "consent", runId, { by: who });
    await store.putRecord("default", "webhook", `${runId}_3`, {});
    expect((await rumo.decisions()).decisions).toHaveLength(1);
    const stored = async (...tables: string[]) =>
      JSON.stringify(await Promise.all(tables.map((table) => store.tables.select(`SELECT * FROM ${table}`))));
    expect((await rumo.learn.report()).tasks).toBe(1);
    expect(await stored("learning_parts")).toMatch(/quentin/i);
    await run("pay");

    await rumo.prune(ALL);
    expect(await stored("runs", "events", "pruned_runs", "documents", "event_forms")).not.toMatch(/Zelda|Quentin/);
    expect(await stored("run_values", "records", "decisions")).toBe("[[],[],[]]");
    expect(await stored("learning_parts")).not.toMatch(/quentin/i);
    await run("pay");
    expect((await rumo.learn.report()).tasks).toBe(2);
  });

  it("keeps a damaged run, whose damage it would hide", async () => {
    const { rumo, run, store } = await office(await newDatabase());
    await Promise.all([run("pay"), run("pay")]);
    await store.tables.execute(`UPDATE events SET body = replace(body, '"ana"', '"eve"') WHERE run = 1`);
    expect(await rumo.prune(ALL)).toMatchObject({ pruned: 1, damaged: 1 });
    expect((await rumo.auditVerify()).problems[0]?.code).toBe("EVENT_ALTERED");
  });

  it("keeps a run whose decisions were altered", async () => {
    const { rumo, run, store } = await office(await newDatabase());
    await Promise.all([run("pay"), run("pay")]);
    await store.tables.execute("DELETE FROM decisions WHERE run = 1");
    expect(await rumo.prune(ALL)).toMatchObject({ pruned: 1, damaged: 1 });
    expect((await rumo.auditVerify()).problems[0]?.code).toBe("INDEX_ALTERED");
  });

  it.each<[string, string, string[]]>([
    ["a removed last event", "EVENT_MISSING", ["DELETE FROM events"]],
    ["a removed trail", "EVENT_MISSING", ["DELETE FROM pruned_runs"]],
    ["a removed tombstone", "PRUNING_ALTERED", ["DELETE FROM events", "DELETE FROM runs"]],
    ["a removed pruning", "WRONGLY_PRUNED", ["DELETE FROM prunings"]],
    ["an edited status", "RUN_ALTERED", ["UPDATE runs SET status = 'FAILED'"]],
    ["an edited pruning", "HEAD_MISMATCH", ["UPDATE prunings SET pruned_by = 'eve'"]],
  ])("is caught out by %s", async (_what, code, statements) => {
    const { rumo, run, store } = await office(await newDatabase());
    await run("pay");
    await rumo.prune(ALL);
    const { head } = await rumo.auditHead();
    for (const sql of statements) await store.tables.execute(sql);
    expect((await rumo.auditVerify({ head })).problems.map((problem) => problem.code)).toContain(code);
  });

  it.each([
    ["wire", "had not ended"],
    ["pay", "after that pruning's cut-off"],
  ])("cannot be claimed for a later run of %s", async (goal, reason) => {
    const { rumo, run, store } = await office(await newDatabase());
    await run("pay");
    await rumo.prune(ALL);
    stepClock(DAY_MS);
    await run(goal);
    await forgePruned(store);
    const message = expect.stringContaining(reason);
    expect((await rumo.auditVerify()).problems).toMatchObject([{ code: "WRONGLY_PRUNED", message }]);
  });

  it("is shared by processes that race with each other and with new runs", async () => {
    const db = await newDatabase();
    const [{ rumo, run, calls }, other] = [await office(db), await open(undefined, { db })];
    const pay = (from: number, length: number) =>
      Promise.all(Array.from({ length }, (_, index) => run("pay", "bia", { key: `k${from + index}` })));
    await pay(0, 250);
    const { head } = await rumo.auditHead();
    stepClock(2 * DAY_MS);
    const age = { olderThanMs: DAY_MS };
    const verifying = other.auditVerify({ head });
    const [one, two] = await Promise.all([rumo.prune(age), other.prune(age), pay(190, 80)]);
    expect([one.pruned + two.pruned, calls.length, (await verifying).problems]).toEqual([250, 270, []]);
    expect(await rumo.auditVerify({ head })).toMatchObject({ ok: true, runs: 20, pruned: 250 });
  });

  it("is finished by the next one when it is cut short", async () => {
    const { rumo, store } = await office(await newDatabase());
    await rumo.ask("pay Quentin", { yes: true });
    await rumo.learn.report();
    const quoting = () => store.tables.select("SELECT 1 FROM learning_parts WHERE body LIKE '%uentin%'");
    vi.spyOn(store.pruner, "tidy").mockRejectedValueOnce(new Error("Killed."));
    await expect(rumo.prune(ALL)).rejects.toThrow("Killed.");
    expect([(await rumo.auditVerify()).ok, await quoting()]).toMatchObject([true, [{}]]);
    expect([(await rumo.prune(ALL)).pruned, await quoting()]).toEqual([0, []]);
  });
});

describePostgres("a pruned store", (newDatabase) => {
  it("is copied with its heads and its keys", async () => {
    const [file, url] = [await newSqlite(), await newDatabase()];
    const source = await office(file);
    const { runId } = await source.run("pay", "bia", { key: "k" });
    await source.rumo.prune(ALL);
    const { head } = await source.rumo.auditHead();
    await copyStore(file, url);
    const { rumo, run, calls } = await office(url);
    expect([await run("pay", "bia", { key: "k" }), calls]).toMatchObject([{ runId, pruned: true }, []]);
    await run("pay");
    await rumo.prune(ALL);
    expect(await rumo.auditVerify({ head })).toMatchObject({ ok: true, pruned: 2 });
  });
});

it("takes an age, and a person", async () => {
  const rumo = await createRumo({ db: ":memory:" });
  for (const olderThanMs of [undefined, -1, "400d", Number.NaN]) {
    await expect(rumo.prune({ olderThanMs } as never)).rejects.toMatchObject({ code: "INVALID_OPTION" });
  }
  await expect(rumo.prune({ ...ALL, agent: true })).rejects.toMatchObject({ kind: "forbidden" });
  expect((await rumo.prune({ olderThanMs: 1e300 })).pruned).toBe(0);
});
