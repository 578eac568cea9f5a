import { readFileSync } from "node:fs";
import Database from "better-sqlite3";
import fc from "fast-check";
import { expect, it } from "vitest";
import type { RunEvent } from "../../src/model/events.js";
import { isPostgresUrl } from "../../src/store/open.js";
import type { Head } from "../../src/store/store.js";
import { GUARDED } from "../compatibility/catalog.js";
import { approve, open } from "../runs/harness.js";
import { describeStores, onServer, open as openStore } from "../store/databases.js";
import { indexProblems, kinds, listed, payments, storeOf } from "./harness.js";

const move = fc.record({
  kind: fc.constantFrom("ask", "ask", "approve", "approve", "reject", "cancel", "void", "start", "start", "deny"),
  step: fc.constantFrom("a", "b", "undo"),
  other: fc.boolean(),
  flag: fc.boolean(),
});
type Move = typeof move extends fc.Arbitrary<infer Value> ? Value : never;

/** Each move's events share a commit. As in a run, only an open confirmation is answered, and only an approved one used. */
function commitsOf(moves: readonly Move[]): object[][] {
  let gate = 0;
  let approved: number | undefined;
  let isOpen = false;
  const voided = { type: "CONFIRMATION_VOIDED", reason: "" };
  return moves.map(({ kind, step: stepId, other, flag }) => {
    const [shown, by, wasOpen] = [other ? "x" : "y", { user: other ? "mia" : "tom" }, isOpen];
    const what = { stepId, capabilityId: "pay", shown };
    if (kind === "deny") return [{ type: "STEP_DENIED", ...what, code: "POLICY_DENIED" }];
    if (kind === "cancel") return [{ type: "CANCEL_REQUESTED", by }];
    if (kind === "start") {
      const write = { idempotencyKey: `key ${shown}`, gate: approved, confirmations: other ? ["manager"] : [] };
      const withheld = flag ? [{ type: "PLAN_STEP_INTERRUPTED", stepId, withheld: true }] : [];
      return [{ type: "PLAN_STEP_STARTED", ...what, write }, ...withheld];
    }
    isOpen = kind === "ask" || (kind === "approve" && wasOpen && !flag);
    if (kind === "ask") {
      const writes = (flag ? ["a", "b"] : ["a"]).map((id) => ({ ...what, stepId: id }));
      return [...(wasOpen ? [voided] : []), { type: "CONFIRMATION_REQUESTED", gate: ++gate, writes }];
    }
    if (kind === "void" || !wasOpen) return [voided];
    if (kind === "reject") return [{ type: "CONFIRMATION_REJECTED", gate, by }];
    if (flag) approved = gate;
    return [{ type: "CONFIRMATION_APPROVED", gate, by, complete: flag }];
  });
}

describeStores("the index of decisions", (newDatabase) => {
  it("is the same whether it is kept an append at a time, or made from the whole run", async () => {
    const store = await openStore(await newDatabase());
    const histories = fc.sample(
      fc.tuple(fc.array(move, { minLength: 10, maxLength: 25 }), fc.integer({ min: 1, max: 6 })),
      { seed: 17, numRuns: 120 },
    );
    const stored = histories.map(async ([moves, size], n) => {
      const commits = commitsOf(moves);
      let after: Head = { position: 0, hash: "" };
      for (let start = 0; start < commits.length; start += size) {
        const result = await store.append({
          lease: { tenant: "t", runId: `r${n}`, epoch: 1 },
          after,
          create: start === 0 ? { user: "ana", secret: "s" } : undefined,
          events: commits
            .slice(start, start + size)
            .flatMap((commit) => commit.map((event) => ({ at: 1, ...event }) as RunEvent)),
          values: [],
          documents: [],
          summary: { status: "RUNNING", health: "ON_TRACK", replans: 0 },
        });
        if (result.outcome !== "stored") throw new Error(result.outcome);
        after = result.head;
      }
    });
    await Promise.all(stored);
    expect(await indexProblems(store)).toEqual([]);
    expect(await store.tables.select("SELECT DISTINCT decision FROM decisions")).toHaveLength(5);
  });

  it("takes in the runs of an earlier release, from two processes at once, also one that went on meanwhile", async () => {
    const db = await newDatabase();
    const file = `../compatibility/upgrades/0.1.0-${isPostgresUrl(db) ? "postgres" : "sqlite"}.sql`;
    const sql = readFileSync(new URL(file, import.meta.url), "utf8");
    if (isPostgresUrl(db)) await onServer(db, sql);
    else new Database(db).exec(sql).close();
    const [one, two] = [await open(GUARDED, { db }), await open(GUARDED, { db })];
    const [waiting] = (await one.runs({ status: "AWAITING_CONFIRMATION" })).runs;
    await approve(one, await one.show(waiting?.runId ?? ""));
    expect(await indexProblems(await storeOf(one))).toEqual([]);

    const [first, second] = await Promise.all([listed(one), listed(two)]);
    expect(first).toEqual(second);
    expect(first.map(({ decision }) => decision)).toEqual(["APPROVED", "APPROVED", "APPROVED"]);
    expect(await listed(one, { approver: "bia" })).toMatchObject([{ runId: waiting?.runId, capabilityId: "pay" }]);
  });

  it("finds the denial in a run that has no event for it", async () => {
    const rumo = await open(payments(), { db: await newDatabase() });
    const store = await storeOf(rumo);
    const append = store.append.bind(store);
    store.append = (given) => append({ ...given, events: given.events.filter(({ type }) => type !== "STEP_DENIED") });
    await rumo.run("pay", { input: { to: "eve", cents: 5 } });
    expect(await kinds(rumo)).toEqual([]);
    await store.tables.execute("INSERT INTO unindexed_runs (tenant, last) VALUES ('default', 1)");
    expect(await listed(rumo)).toMatchObject([{ decision: "DENIED", capabilityId: "pay", rules: ["not-eve"] }]);
  });
});
