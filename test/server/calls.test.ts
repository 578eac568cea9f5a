import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { describe, expect, it, vi } from "vitest";
import type { CatalogDefinition } from "../../src/index.js";
import { deferred } from "../runs/harness.js";
import { newDb, serve } from "./harness.js";

const POLICY = `permit (principal, action, resource);
  @confirm("manager") permit (principal, action == Action::"pay", resource) when { context.ceil.cents > 100 };`;
const small = { input: { to: "rui", cents: 5 }, scope: "chat" };
const large = { input: { to: "rui", cents: 500 }, scope: "chat" };

async function start(pay: object = {}, { db = newDb(), ...more }: CatalogDefinition & { db?: string } = {}) {
  const tools = { pay, "get_*": { effect: "read" as const }, wipe: { hidden: true } };
  const site = await serve({ db, catalog: { tools, policies: [{ text: POLICY }], ...more } });
  const agent = await site.as("ana", [], { agent: true });
  const manager = await site.as("bia", ["manager", "reviewer"]);
  const proceed = async (call: object = small): Promise<string> => {
    const notice = await agent.call("pay", call);
    expect(notice.rumo).toBe("PROCEED");
    return notice.runId ?? "";
  };
  return { site, agent, manager, proceed };
}

describe("a tool that its caller runs", () => {
  it("is told to proceed once among racing requests, and then has its result remembered", async () => {
    const { agent } = await start();
    const notices = await Promise.all([1, 2, 3, 4].map(() => agent.call("pay", small)));
    expect(notices.map(({ rumo }) => rumo).sort()).toEqual(["PROCEED", "RUNNING", "RUNNING", "RUNNING"]);
    const { runId = "", input } = notices.find(({ rumo }) => rumo === "PROCEED") ?? {};
    expect(input).toEqual(small.input);
    expect(await agent.call("pay", small)).toMatchObject({ rumo: "RUNNING", runId });

    for (const _ of [1, 2]) expect((await agent.reportOutcome(runId, { result: { id: 7 } })).status).toBe("COMPLETED");
    expect(await agent.call("pay", small)).toMatchObject({ rumo: "ALREADY_DONE", runId, result: { id: 7 } });
    await expect(agent.reportOutcome(runId, { error: "No.", refused: true })).rejects.toMatchObject({ status: 409 });
    expect((await agent.call("pay", { ...small, repeatOf: runId })).rumo).toBe("PROCEED");
  });

  it("is handed out only by the request that follows its approval, and judged then", async () => {
    let isOpen = true;
    const capabilities = [{ id: "hours", effect: "read" as const, provides: ["isOpen"], run: () => isOpen }];
    const constraints = [{ id: "open", before: "pay", expression: "facts.isOpen" }];
    const { agent, manager } = await start({}, { capabilities, constraints });
    const approved = async (call: object): Promise<string> => {
      const { rumo, runId = "", fingerprint = "" } = await agent.call("pay", call);
      expect(rumo).toBe("AWAITING_CONFIRMATION");
      expect(await manager.approve(runId, { fingerprint, waitMs: 200 })).toMatchObject({
        status: "RUNNING",
        writes: [],
      });
      return runId;
    };
    const runId = await approved(large);
    await expect(agent.reportOutcome(runId, { result: 1 })).rejects.toMatchObject({ code: "NO_OUTCOME_AWAITED" });
    expect(await agent.call("pay", large)).toMatchObject({ rumo: "PROCEED", runId, input: large.input });
    expect((await agent.reportOutcome(runId, { result: null })).status).toBe("COMPLETED");

    await approved({ ...large, scope: "other" });
    isOpen = false;
    expect(await agent.call("pay", { ...large, scope: "other" })).toMatchObject({
      rumo: "DENIED",
      constraintId: "open",
    });
  });

  it.each([
    [{ error: "No funds.", refused: true }, "PROCEED"],
    [{ error: { message: "No such payee.", status: 404 } }, "PROCEED"],
    [{ error: { message: "No.", code: "NO_FUNDS" } }, "PROCEED"],
    [{ error: { message: "Half done.", status: 404 }, refused: false }, "IN_DOUBT"],
    [{ error: "The line broke." }, "IN_DOUBT"],
    [{ result: { isError: true, content: [] } }, "IN_DOUBT"],
  ])("after %j is answered %s", async (outcome, next) => {
    const { agent, proceed } = await start({ refusedWhen: 'error.code == "NO_FUNDS"', idempotent: true });
    const runId = await proceed();
    for (const _ of [1, 2]) await agent.reportOutcome(runId, outcome);
    expect((await agent.call("pay", small)).rumo).toBe(next);
  });

  it("cannot clear the doubt that it reported, and proceeds again once a person says that it did not happen", async () => {
    const { agent, manager, proceed } = await start();
    const runId = await proceed();
    await agent.reportOutcome(runId, { error: "The line broke." });
    await expect(agent.reportOutcome(runId, { error: "x", refused: true })).rejects.toMatchObject({ status: 409 });
    expect(await agent.call("pay", { ...small, input: { to: "eva", cents: 1 } })).toMatchObject({ rumo: "BLOCKED" });
    await manager.settle(runId, { decision: "retry", reason: "Not at the bank.", waitMs: 0 });
    expect(await agent.call("pay", small)).toMatchObject({ rumo: "PROCEED", runId, attempt: 2 });
    for (const attempt of [undefined, 1])
      await expect(agent.reportOutcome(runId, { error: "x", refused: true, attempt })).rejects.toMatchObject({
        code: "STALE_OUTCOME",
      });
    expect((await agent.reportOutcome(runId, { error: "x", refused: true, attempt: 2 })).status).toBe("FAILED");
  });

  it("is in doubt with no outcome in time, also if the service has stopped meanwhile", async () => {
    const db = newDb();
    const first = await start({ timeoutMs: 300 }, { db });
    const inDoubt = async ({ manager, agent }: typeof first, runId: string): Promise<void> => {
      await vi.waitFor(async () => expect((await manager.show(runId)).status).toBe("REQUIRES_REVIEW"), 20_000);
      await expect(agent.reportOutcome(runId, { error: "x", refused: true })).rejects.toMatchObject({
        code: "WRITE_IN_DOUBT",
      });
    };
    await inDoubt(first, await first.proceed());
    const runId = await first.proceed({ ...small, scope: "other" });
    await first.site.close();
    await inDoubt(await start({ timeoutMs: 300 }, { db }), runId);
  });

  it.each([
    [{ result: "paid" }, "ALREADY_DONE"],
    [{ error: "No funds.", refused: true }, "PROCEED"],
  ])("takes %j after a restart, and at another node", async (outcome, next) => {
    const db = newDb();
    const [first, second] = [await start({}, { db }), await start({}, { db })];
    const other = { ...small, scope: "other" };
    await second.agent.reportOutcome(await first.proceed(other), outcome);
    const runId = await first.proceed();
    await first.site.close();
    await second.agent.reportOutcome(runId, outcome);
    for (const call of [small, other]) expect((await second.agent.call("pay", call)).rumo).toBe(next);
    expect(await second.site.service.rumo.auditVerify({ tenant: "acme" })).toMatchObject({ ok: true });
  });

  it.each([0, 1, 2])("takes a late success, so that the write is not made again (%i)", async (stage) => {
    const { site, agent, manager, proceed } = await start({ timeoutMs: 1000 });
    const runId = await proceed();
    await vi.waitFor(async () => expect((await manager.show(runId)).status).toBe("REQUIRES_REVIEW"), 20_000);
    if (stage > 0) await manager.settle(runId, { decision: "retry", reason: "Not at the bank yet.", waitMs: 0 });
    if (stage > 1) await proceed();
    const { writes } = await agent.reportOutcome(runId, { result: "paid", attempt: 1 });
    expect(writes).toMatchObject([{ outcome: "applied" }]);
    expect(await agent.call("pay", small)).toMatchObject({ rumo: "ALREADY_DONE", result: "paid" });
    expect(await site.service.rumo.auditVerify({ tenant: "acme" })).toMatchObject({ ok: true });
  });

  it("holds its resource until the outcome, and is then checked", async () => {
    const paid: unknown[] = [];
    const capabilities = [{ id: "paid", effect: "read" as const, expect: "result > 0", run: () => paid.length }];
    const { agent, proceed } = await start({ resource: "payee/${facts.input.to}", verify: "paid" }, { capabilities });
    const runId = await proceed();
    const second = proceed({ ...small, scope: "other" }).then((id) => paid.push(id));
    await vi.waitFor(async () => expect((await agent.runs()).runs).toHaveLength(2));
    expect(paid).toEqual([]);
    paid.push(runId);
    const { steps } = await agent.reportOutcome(runId, { result: "ok" });
    expect(steps.map(({ capabilityId, status }) => [capabilityId, status])).toEqual([
      ["pay", "COMPLETED"],
      ["paid", "COMPLETED"],
    ]);
    await second;
  });

  it("tells the loser of a race between two nodes at once, and keeps a long number a number", async () => {
    const db = newDb();
    const nodes = [await start({}, { db }), await start({}, { db })];
    const call = { input: { to: 10n ** 18n + 1n, cents: 5 } };
    const notices = await Promise.all(nodes.map(({ agent }) => agent.call("pay", call)));
    const told = notices.map(({ input, message }) => input ?? message);
    expect(told).toEqual(expect.arrayContaining([call.input, expect.stringContaining("being carried out")]));
  });

  it("proceeds for a retry whose first request left while it was being judged", async () => {
    const read = deferred<boolean>();
    const capabilities = [{ id: "slow", effect: "read" as const, provides: ["isOpen"], run: () => read.promise }];
    const constraints = [{ id: "open", before: "pay", expression: "facts.isOpen" }];
    const { site, agent, proceed } = await start({}, { capabilities, constraints });
    const leaving = new AbortController();
    const first = agent.request("POST", "/v1/calls", { body: { tool: "pay", ...small }, signal: leaving.signal });
    const statuses = async () => (await agent.runs()).runs.map(({ status }) => status);
    await vi.waitFor(async () => expect(await statuses()).toEqual(["RUNNING"]));
    leaving.abort();
    await expect(first).rejects.toThrow();
    await vi.waitFor(() => expect(site.logged.join()).toContain("CALLER_GONE"));
    read.resolve(true);
    await vi.waitFor(async () => expect(await statuses()).toEqual(["FAILED"]));
    await proceed();
  });

  it("proceeds with a read every time, and needs no outcome for it", async () => {
    const { agent } = await start();
    await agent.call("get_payee", small);
    const { rumo, runId = "" } = await agent.call("get_payee", small);
    expect([rumo, (await agent.reportOutcome(runId, { result: 1 })).status]).toEqual(["PROCEED", "COMPLETED"]);
  });

  it("refuses an unlisted or hidden tool, a viewer, another user's outcome and a report of nothing", async () => {
    const { site, agent, manager, proceed } = await start();
    for (const tool of ["steal", "wipe"])
      await expect(agent.call(tool)).rejects.toMatchObject({ code: "UNKNOWN_TOOL" });
    await expect((await site.as("eva", ["viewer"])).call("pay", small)).rejects.toMatchObject({ status: 403 });
    const runId = await proceed();
    await expect(manager.reportOutcome(runId, { result: 1 })).rejects.toMatchObject({ status: 404 });
    for (const report of [{}, { result: 1, error: "x" }, { result: 1, refused: true }])
      await expect(agent.reportOutcome(runId, report)).rejects.toMatchObject({ status: 400 });
  });
});

it("runs the Python example, which goes on by itself after an approval", async () => {
  const cwd = fileURLToPath(new URL("../../examples/python", import.meta.url));
  const site = await serve({ catalog: `${cwd}/rumo.yaml` });
  const [{ key }, manager] = [await site.as("ana", [], { agent: true }), await site.as("bia", ["manager"])];
  const env = { ...process.env, RUMO_URL: site.url, RUMO_KEY: key, PYTHONDONTWRITEBYTECODE: "1" };
  const refund = async (cents: string) =>
    (await promisify(execFile)("python3", ["agent.py", "7", cents], { cwd, env })).stdout;

  expect(await refund("0")).toContain("'constraintId': 'positive'");
  const waiting = refund("25000");
  const listed = () => manager.runs({ status: "AWAITING_CONFIRMATION" });
  await vi.waitFor(async () => expect((await listed()).runs).toHaveLength(1), 20_000);
  const { runId, confirmation } = await manager.show((await listed()).runs[0].runId);
  await manager.approve(runId, { fingerprint: confirmation?.fingerprint ?? "" });
  expect(await waiting).toBe("Refunding 25000 on order 7\n{'refunded': 25000}\n");
  expect(await refund("25000")).toMatch(/^{'rumo': 'ALREADY_DONE'/);
});
