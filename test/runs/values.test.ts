import { readFileSync } from "node:fs";
import Database from "better-sqlite3";
import { describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { capability, RumoError } from "../../src/index.js";
import { contextOf } from "../support/context.js";
import { ALLOW_ALL, approve, logged, open, tempDb } from "./harness.js";

function passing(value: unknown, fact = "value") {
  const log = logged();
  const catalog = {
    capabilities: [
      log.read("get", { provides: [fact] }, () => value),
      log.write("put", { requires: [fact], provides: ["done"] }),
    ],
    goals: [{ id: "main", optional: ["note"], achieve: ["done"] }],
  };
  return { ...log, catalog };
}

describe("values", () => {
  it("read the same fresh and after a restart", async () => {
    const value = { at: new Date(0), big: 2n ** 70n, gap: undefined, bytes: new Uint8Array([1]), $: "date" };
    const { catalog, inputs } = passing(value);
    const db = tempDb();
    const first = await open(catalog, { db });
    await first.run("main", { yes: true });
    await approve(await open(catalog, { db }), await first.run("main"));
    expect(inputs.put).toStrictEqual([{ value }, { value }]);
  });

  it("may be named __proto__", async () => {
    const { catalog, inputs } = passing({ polluted: true }, "__proto__");
    await (await open(catalog)).run("main", { yes: true });
    expect(Object.entries(inputs.put?.[0] as object)).toEqual([["__proto__", { polluted: true }]]);
  });

  it("are a handler's own to change", async () => {
    const { read } = logged();
    const rumo = await open({
      capabilities: [
        read("list", { provides: ["list"] }, () => [2, 1]),
        read("sort", { requires: ["list"], provides: ["sorted"] }, ({ list }: { list: number[] }) => list.sort()),
      ],
      goals: [{ id: "main", achieve: ["list", "sorted"] }],
    });
    expect((await rumo.run("main")).outputs).toEqual({ list: [2, 1], sorted: [1, 2] });
  });

  it("are checked against their schemas, going in and coming out", async () => {
    let answer: unknown = 4;
    const double = capability({
      id: "double",
      effect: "read",
      input: z.object({ n: z.number() }),
      output: z.object({ twice: z.number() }),
      run: () => ({ twice: answer as number }),
    });
    const rumo = await open({ capabilities: [double], goals: [{ id: "main", inputs: ["n"], achieve: ["twice"] }] });
    expect((await rumo.run("main", { input: { n: 2 } })).outputs).toEqual({ twice: 4 });
    const badInput = await rumo.run("main", { input: { n: "2" } }).catch((error) => ({ error }));
    expect(badInput.error?.message).toMatch(/number/);
    answer = "four";
    expect(await rumo.run("main", { input: { n: 2 } })).toMatchObject({
      status: "FAILED",
      error: { code: "VALIDATION_ERROR" },
    });
  });

  it("are in no event, and leave the file when they are erased", async () => {
    const db = tempDb();
    const rumo = await open(passing({ cpf: "value-to-forget" }).catalog, { db });
    const waiting = await rumo.run("main", {
      input: { note: "input-to-forget" },
      context: { intent: "context-to-forget" },
    });
    await expect(rumo.erase({ runId: waiting.runId })).rejects.toMatchObject({ code: "RUN_NOT_ENDED" });
    const { runId } = await approve(rumo, waiting);
    expect(JSON.stringify(await rumo.events(runId))).not.toContain("to-forget");

    expect(await rumo.erase({ olderThanMs: 3_600_000 })).toEqual({ erased: [] });
    expect(await rumo.erase({ olderThanMs: 0 })).toEqual({ erased: [runId] });
    expect(await rumo.show(runId)).toMatchObject({ status: "COMPLETED", erased: true, outputs: {} });
    expect((await rumo.explain(runId)).input).toEqual({ note: "[erased]" });
    expect((await rumo.explain(runId)).confirmations).toMatchObject([{ approvedBy: [{ user: "bia" }] }]);
    expect((await rumo.auditVerify()).ok).toBe(true);
    await rumo.close();
    expect(readFileSync(db, "latin1")).not.toContain("to-forget");
  });

  it("are explained as a run's inputs, but not when they are sensitive under either name", async () => {
    const rumo = await open({
      facts: [{ id: "pin", sensitive: true }],
      capabilities: [
        logged().read("unlock", { requires: ["pin"], provides: ["open"] }, () => true),
        { id: "unlockSpare", use: "unlock", with: { pin: "facts.spare" }, as: { open: "spareOpen" } },
      ],
      goals: [{ id: "main", inputs: ["door", "pin", "spare"], given: ["daylight"], achieve: ["open", "spareOpen"] }],
    });
    const { runId } = await rumo.run("main", { input: { door: "D-1", pin: "1234", spare: "5678" } });
    expect((await rumo.explain(runId)).input).toEqual({ door: "D-1", pin: "[sensitive]", spare: "[sensitive]" });
  });

  it("stop the run when they are corrupt", async () => {
    const db = tempDb();
    const { catalog, count } = passing("one hundred");
    const rumo = await open(catalog, { db });
    const run = await rumo.run("main");
    const raw = new Database(db);
    expect(raw.prepare("UPDATE run_values SET body = '1jnull' WHERE body LIKE '%one hundred%'").run().changes).toBe(1);
    raw.close();
    await expect(approve(rumo, run)).rejects.toMatchObject({ code: "VALUE_CORRUPT" });
    expect(count("put")).toBe(0);
  });
});

describe("a run", () => {
  it("starts no write whose intent the disk would not take, and can be resumed", async () => {
    const { catalog, count } = passing(1);
    const rumo = await open(catalog);
    const waiting = await rumo.run("main");
    const { store } = await contextOf(rumo).storage.memory();
    vi.spyOn(store, "append").mockRejectedValueOnce(new RumoError("unavailable", "DISK_FULL", "The disk is full."));
    await expect(approve(rumo, waiting)).rejects.toMatchObject({ code: "DISK_FULL" });
    expect(count("put")).toBe(0);
    expect((await approve(rumo, waiting)).status).toBe("COMPLETED");
  });

  it("starts once for one key, however many ask at once", async () => {
    const { catalog, calls } = passing(1);
    const rumo = await open({ ...catalog, policies: ALLOW_ALL });
    const runs = await Promise.all(
      [1, 2, 3].map(() => rumo.run("main", { key: "k", input: { note: { a: 1, b: 2 } } })),
    );
    runs.push(await rumo.run("main", { key: "k", input: { note: { b: 2, a: 1 } } }));
    expect(new Set(runs.map((run) => `${run.runId} ${run.status}`)).size).toBe(1);
    expect(calls).toEqual(["get", "put"]);
    await expect(rumo.run("main", { key: "k", input: { note: "other" } })).rejects.toMatchObject({
      code: "KEY_REUSED",
    });
  });

  it("goes through a chain of 5,000 steps", async () => {
    const capabilities = Array.from({ length: 5000 }, (_, n) => ({
      id: `c${n}`,
      requires: [`f${n}`],
      provides: [`f${n + 1}`],
      run: { expr: `facts.f${n} + 1` },
    }));
    const rumo = await open({ capabilities, goals: [{ id: "main", inputs: ["f0"], achieve: ["f5000"] }] });
    const run = await rumo.run("main", { input: { f0: 0 }, budgetMs: 60_000 });
    expect(run.outputs).toEqual({ f5000: 5000 });
    expect((await rumo.show(run.runId)).steps).toHaveLength(5000);
  });

  it("waits for a person's answer, which must fit its schema", async () => {
    const human = { question: "How many for ${facts.team}?", role: "lead", schema: { type: "integer" } };
    const rumo = await open({
      capabilities: [{ id: "ask", provides: ["seats"], run: { human } }],
      goals: [{ id: "main", inputs: ["team"], achieve: ["seats"] }],
    });
    const { runId, ...run } = await rumo.run("main", { input: { team: "ops" } });
    expect(run).toMatchObject({ status: "WAITING_HUMAN", questions: [{ question: "How many for ops?" }] });
    await expect(rumo.answer(runId, { answer: 3 })).rejects.toMatchObject({ kind: "forbidden" });
    await expect(rumo.answer(runId, { answer: "three", roles: ["lead"] })).rejects.toMatchObject({
      code: "INVALID_ANSWER",
    });
    expect((await rumo.answer(runId, { answer: 3, roles: ["lead"] })).outputs).toEqual({ seats: 3 });
  });
});
