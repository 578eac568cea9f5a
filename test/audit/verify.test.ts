import { expect, it } from "vitest";
import { auditHead } from "../../src/audit/checkpoint.js";
import { auditVerify } from "../../src/audit/verify.js";
import { chainName, hashEvent } from "../../src/store/chain.js";
import type { EventRow } from "../../src/store/journal-reader.js";
import type { Store } from "../../src/store/store.js";
import { describeStores, open } from "../store/databases.js";
import { unpackRows } from "../store/unpacked.js";
import { Writer } from "../store/writer.js";
import { created, person, record, recordRun, soundRun, T0, value } from "./journals.js";

const AT_R2 = { runId: "r2", tenant: "acme" };

/** What someone who knows the format would do to hide an edit. */
async function rehash({ tables }: Store): Promise<void> {
  let hash = "";
  const rows = await tables.select<EventRow>(
    "SELECT *, owner_epoch AS epoch FROM events WHERE run = 2 ORDER BY position",
  );
  for (const row of rows) {
    hash = hashEvent(chainName(AT_R2), row.position, row.epoch, hash, row.body);
    await tables.execute("UPDATE events SET hash = ? WHERE sequence = ?", [hash, row.sequence]);
  }
  await tables.execute("UPDATE runs SET hash = ?, position = ? WHERE id = 2", [hash, rows.length]);
}

const EDIT = `UPDATE events SET body = replace(body, '"bo"', '"cy"') WHERE run = 2`;

const CRUDE: [string, string[], object][] = [
  ["an edited event", [EDIT], { code: "EVENT_ALTERED", ...AT_R2, position: 6 }],
  [
    "an edited epoch",
    ["UPDATE events SET owner_epoch = 2 WHERE run = 2 AND position = 3"],
    { code: "EVENT_ALTERED", position: 3 },
  ],
  ["a removed event", ["DELETE FROM events WHERE run = 2 AND position = 4"], { code: "EVENT_MISSING", position: 4 }],
  [
    "a removed last event",
    ["DELETE FROM events WHERE run = 2 AND position = 11"],
    { code: "EVENT_MISSING", position: 11 },
  ],
  [
    "reordered events",
    [
      "UPDATE events SET position = -position WHERE run = 2 AND position IN (6, 7)",
      "UPDATE events SET position = 13 + position WHERE position < 0",
    ],
    { code: "EVENT_ALTERED", position: 6 },
  ],
  ["a renamed run", ["UPDATE runs SET run_id = 'r9' WHERE id = 2"], { code: "EVENT_ALTERED", runId: "r9" }],
  ["a removed run row", ["DELETE FROM runs WHERE id = 2"], { code: "RUN_MISSING" }],
  ["an edited status", ["UPDATE runs SET status = 'FAILED' WHERE id = 2"], { code: "RUN_ALTERED", ...AT_R2 }],
  ["an edited requester", ["UPDATE runs SET requester = 'cy' WHERE id = 2"], { code: "RUN_ALTERED", ...AT_R2 }],
  [
    "an edited value",
    ["UPDATE run_values SET body = 'WP-2' WHERE run = 2 AND body = 'WP-1'"],
    { code: "VALUE_ALTERED", ...AT_R2 },
  ],
  [
    "a removed value",
    [`DELETE FROM run_values WHERE run = 2 AND ref = '${value("shown")}'`],
    { code: "VALUE_MISSING", position: 5 },
  ],
  ["an edited document", ["UPDATE documents SET body = 'x' WHERE body = 'catalog'"], { code: "DOCUMENT_ALTERED" }],
  ["a removed document", ["DELETE FROM documents WHERE body = 'catalog'"], { code: "DOCUMENT_MISSING", runId: "r1" }],
];

/** Events 1 to 4 share a row, and so do 7 to 11. The values share the secret's. */
const IN_PACKED_ROWS: [string, string[], object][] = [
  ["an edited event", [EDIT], { code: "EVENT_ALTERED", ...AT_R2, position: 6 }],
  [
    "an edited part",
    [`UPDATE events SET body = replace(body, '"ana"', '"eve"') WHERE run = 2`],
    { code: "EVENT_ALTERED", ...AT_R2, position: 1, message: expect.stringContaining("events 1 to 4") },
  ],
  [
    "an edited epoch",
    ["UPDATE events SET owner_epoch = 2 WHERE run = 2 AND position = 11"],
    { code: "EVENT_ALTERED", position: 7 },
  ],
  [
    "an edited tenant",
    ["UPDATE events SET tenant = 'x' WHERE run = 2 AND position = 11"],
    { code: "EVENT_ALTERED", position: 7 },
  ],
  [
    "an edited count",
    ["UPDATE events SET earlier = 3 WHERE run = 2 AND position = 11"],
    { code: "EVENT_MISSING", position: 7 },
  ],
  ["a removed row", ["DELETE FROM events WHERE run = 2 AND position = 4"], { code: "EVENT_MISSING", position: 1 }],
  [
    "an edited form",
    ["UPDATE event_forms SET body = replace(body, 'check', 'cheat')"],
    { code: "EVENT_ALTERED", position: 7 },
  ],
  [
    "a removed form",
    ["DELETE FROM event_forms WHERE body LIKE '%PLAN_COMPLETED%'"],
    { code: "EVENT_ALTERED", position: 7 },
  ],
  [
    "a removed run row",
    ["DELETE FROM runs WHERE id = 2"],
    { code: "RUN_MISSING", message: expect.stringContaining("11") },
  ],
  [
    "an edited value",
    ["UPDATE run_values SET body = replace(body, 'WP-1', 'WP-2') WHERE run = 2"],
    { code: "VALUE_ALTERED", ...AT_R2 },
  ],
];

const CAREFUL: [string, string[], string][] = [
  ["a rehashed run", [EDIT, "UPDATE decisions SET approver = 'cy' WHERE run = 2 AND approver = 'bo'"], "rehashed"],
  [
    "a truncated run",
    [
      "DELETE FROM events WHERE run = 2 AND position > 6",
      "UPDATE runs SET status = 'RUNNING' WHERE id = 2",
      "UPDATE decisions SET closed = 0 WHERE run = 2",
    ],
    "5 of its 33 events",
  ],
  ["a deleted run", ["DELETE FROM events WHERE run = 2", "DELETE FROM runs WHERE id = 2"], "1 of its 3 runs"],
];

describeStores("the audit", (newDatabase) => {
  async function threeRuns(): Promise<Store> {
    const store = await open(await newDatabase());
    for (const runId of ["r1", "r2", "r3"]) await recordRun(store, runId);
    return store;
  }

  async function firstProblemAfter(store: Store, statements: string[]): Promise<unknown> {
    for (const sql of statements) await store.tables.execute(sql);
    const report = await auditVerify(store);
    expect(report.ok).toBe(false);
    return report.problems[0];
  }

  it.each(CRUDE)("finds %s without a head", async (_, statements, problem) => {
    const store = await threeRuns();
    await unpackRows(store);
    expect(await firstProblemAfter(store, statements)).toMatchObject(problem);
  });

  it.each(IN_PACKED_ROWS)("finds %s among packed rows", async (_, statements, problem) => {
    expect(await firstProblemAfter(await threeRuns(), statements)).toMatchObject(problem);
  });

  it.each(CAREFUL)("finds %s only against a head", async (_, statements, reason) => {
    const store = await threeRuns();
    await unpackRows(store);
    const head = await auditHead(store);
    for (const sql of statements) await store.tables.execute(sql);
    await rehash(store);
    expect((await auditVerify(store)).problems).toEqual([]);
    expect(await auditVerify(store, { head })).toMatchObject({
      ok: false,
      problems: [{ code: "HEAD_MISMATCH", message: expect.stringContaining(reason) }],
    });
  });

  it("passes runs that grew, were added or were erased since the head", async () => {
    const store = await open(await newDatabase());
    const empty = await auditHead(store);
    await Promise.all(Array.from({ length: 70 }, (_, n) => recordRun(store, `r${n}`)));
    const growing = await recordRun(store, "growing", soundRun().slice(0, 4), "RUNNING");
    const head = await auditHead(store);
    expect(head.length).toBeLessThan(100);

    await record(growing, soundRun().slice(4), "COMPLETED");
    await recordRun(store, "added");
    expect(await store.erase("acme", { endedBefore: T0 + 1 })).toHaveLength(72);
    expect(await auditVerify(store, { head: `${head}\n` })).toEqual({
      ok: true,
      runs: 72,
      events: 72 * 11,
      problems: [],
    });
    expect((await auditVerify(store, { head: empty })).ok).toBe(true);
  });

  it("keeps to one tenant when asked, and refuses a head that is not for it", async () => {
    const store = await threeRuns();
    await record(
      new Writer(store, "r1", "other"),
      [created({ principal: { ...person("ana"), tenant: "other" } })],
      "RUNNING",
    );
    const head = await auditHead(store, "other");
    await store.tables.execute(EDIT);
    expect(await auditVerify(store, { tenant: "other", head })).toMatchObject({ ok: true, runs: 1 });
    for (const options of [
      { head },
      { head, tenant: "acme" },
      { head: "" },
      { head: "rumo2.x" },
      { head: head.slice(0, -1) },
    ]) {
      await expect(auditVerify(store, options)).rejects.toMatchObject({ kind: "invalid", code: "INVALID_HEAD" });
    }
  });
});
