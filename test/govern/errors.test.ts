import { describe, expect, it, vi } from "vitest";
import type { ToolSettings } from "../../src/index.js";
import { MIGRATIONS } from "../../src/store/migrations/list.js";
import { SqlStore } from "../../src/store/sql-store.js";
import { openSqlite } from "../../src/store/sqlite/open.js";
import { ALLOW_ALL, open, tempDb } from "../runs/harness.js";
import { openForTest } from "../support/context.js";
import { approve, callAlone, paying } from "./talk.js";

const ALLOWED = { policies: ALLOW_ALL };
const error = (fields: object, message = "No.") => Object.assign(new Error(message), fields);
const answered = (text: string) => ({ isError: true, content: [{ type: "text", text }] });

async function firstFailing(failure: unknown, settings: ToolSettings = {}, fields: object = {}) {
  const send = vi.fn((): unknown => "sent");
  if (failure instanceof Error) send.mockRejectedValueOnce(failure);
  else send.mockReturnValueOnce(failure);
  const onError = vi.fn();
  const rumo = await open(ALLOWED, { onError });
  const { pay } = rumo.govern(paying(send, fields), { user: "ana", scope: "chat", tools: { pay: settings } });
  return { rumo, pay, send, onError, first: await callAlone(pay).catch((thrown) => thrown) };
}

describe("a write", () => {
  it.each<[string, unknown, ToolSettings?, object?]>([
    ["404", error({ status: 404 })],
    ["409 of a response", error({ response: { status: 409 } })],
    ["refusedWhen", error({ code: "NO_FUNDS" }), { refusedWhen: 'error.code == "NO_FUNDS"' }],
    ["refusedWhen, of an answer", answered("No such user"), { refusedWhen: 'error.message.startsWith("No such")' }],
    ["arguments that were rejected", error({ code: -32602 }, "Invalid params")],
    ["the same, as an answer", answered("MCP error -32602: Input validation error: sum is required")],
    ["a closed world", answered("Read-only."), {}, { annotations: { openWorldHint: false } }],
  ])("is refused, with its own error, and may be tried again: %s", async (_name, failure, settings, fields) => {
    const { pay, first } = await firstFailing(failure, settings, fields);
    expect(first).toBe(failure);
    expect(await callAlone(pay)).toBe("sent");
  });

  it.each<[string, unknown, ToolSettings?]>([
    ["no status", error({})],
    ["408", error({ status: 408 })],
    ["500", error({ status: 500 })],
    ["a 4xx around a lost reply", error({ status: 400, cause: error({ code: "ECONNRESET" }) })],
    ["a refusedWhen that cannot be decided", error({}), { refusedWhen: 'error.detail.kind == "x"' }],
    ["invalid params, of the result", error({ code: -32602 }, "Output validation error")],
  ])("is in doubt, and blocks its tool in its scope alone: %s", async (_name, failure, settings = {}) => {
    const { rumo, pay, send, first } = await firstFailing(failure, settings);
    expect(first.rumo).toBe("IN_DOUBT");
    expect(await callAlone(pay, { sum: 2 })).toMatchObject({ rumo: "BLOCKED", runId: first.runId });
    const others = [
      { scope: "another", user: "ana" },
      { scope: "chat", user: "bia" },
    ];
    for (const options of others) {
      expect(await callAlone(rumo.govern(paying(send), { ...options, tools: { pay: settings } }).pay)).toBe("sent");
    }
  });

  it("is in doubt if only its result was rejected, even in a closed world", async () => {
    const failure = answered("MCP error -32602: Output validation error: no total");
    expect((await firstFailing(failure, {}, { annotations: { openWorldHint: false } })).first.rumo).toBe("IN_DOUBT");
  });

  it("that is in doubt blocks the approval of a call that was already waiting", async () => {
    const rumo = await open(undefined);
    const { pay } = rumo.govern(paying(vi.fn().mockRejectedValueOnce(new Error("socket hang up"))), { user: "ana" });
    const [first, reworded] = [await callAlone(pay), await callAlone(pay, { sum: 1, memo: "again" })];
    await approve(rumo, first);
    await expect(approve(rumo, reworded)).rejects.toMatchObject({ code: "BLOCKED" });
    await rumo.settle(first.runId ?? "", { user: "ana", decision: "abandon", reason: "It is not on the statement." });
    expect((await approve(rumo, reworded)).status).toBe("COMPLETED");
  });

  it("that was cancelled while it was being sent gives its result", async () => {
    const rumo = await open(ALLOWED);
    const execute = async (_input: unknown, { rumo: { runId } }: { rumo: { runId: string } }) => {
      await rumo.cancel(runId, { until: "stored" });
      return "sent";
    };
    const { pay } = rumo.govern({ pay: { execute } as never });
    expect([await callAlone(pay), await callAlone(pay)]).toMatchObject([
      "sent",
      { rumo: "ALREADY_DONE", result: "sent" },
    ]);
  });

  it("that is in doubt blocks in every process", async () => {
    const db = tempDb();
    const send = vi.fn().mockRejectedValue(new Error("socket hang up"));
    await callAlone((await open(ALLOWED, { db })).govern(paying(send)).pay);
    expect((await callAlone((await open(ALLOWED, { db })).govern(paying(send)).pay, { sum: 2 })).rumo).toBe("BLOCKED");
  });
});

describe("a tool that answers with an error", () => {
  it("lets the model correct itself, once a person has seen that error", async () => {
    const { rumo, pay, send, first } = await firstFailing(answered("No such account."));
    expect(first).toMatchObject({ rumo: "IN_DOUBT", message: expect.stringContaining("No such account.") });
    expect((await callAlone(pay)).rumo).toBe("IN_DOUBT");
    const corrected = await callAlone(pay, { sum: 2 });
    const { confirmation } = await rumo.show(corrected.runId ?? "");
    expect(confirmation?.corrects).toEqual([{ runId: first.runId, error: "No such account." }]);
    expect((await approve(rumo, corrected)).status).toBe("COMPLETED");
    expect(await rumo.show(first.runId)).toMatchObject({
      status: "FAILED",
      writes: [],
      error: { code: "NOT_APPLIED" },
    });
    expect([await callAlone(pay, { sum: 3 }), send.mock.calls.length]).toEqual(["sent", 3]);
    expect((await rumo.auditVerify()).ok).toBe(true);
    expect(Object.values((await rumo.metrics()).safety).filter(Boolean)).toEqual([]);
  });

  it("stays in doubt if the approver may not settle it", async () => {
    const { rumo, pay, first, onError } = await firstFailing(answered("No."));
    await approve(rumo, await callAlone(pay, { sum: 2 }), { user: "bia" });
    expect((await rumo.show(first.runId)).status).toBe("REQUIRES_REVIEW");
    expect(onError.mock.calls).toMatchObject([[{ code: "NOT_AUTHORISED" }, { runId: first.runId }]]);
  });

  it("cannot be corrected once it is known to have been applied", async () => {
    const { rumo, pay, send, first } = await firstFailing(answered("No."));
    const corrected = await callAlone(pay, { sum: 2 });
    await rumo.settle(first.runId, { user: "ana", decision: "applied", reason: "It is on the statement." });
    await expect(approve(rumo, corrected)).rejects.toMatchObject({ code: "ALREADY_SETTLED" });
    expect(send).toHaveBeenCalledTimes(1);
  });
});

it("the result that a person vouches for reaches the model, and goes only with that decision", async () => {
  const { rumo, pay, first } = await firstFailing(error({}));
  const settlement = { user: "ana", reason: "On the statement.", result: { id: "P-9", value: 5 } };
  await expect(rumo.settle(first.runId, { ...settlement, decision: "retry" })).rejects.toThrow(/only with "applied"/);
  await rumo.settle(first.runId, { ...settlement, decision: "applied" });
  expect(await callAlone(pay)).toMatchObject({ rumo: "ALREADY_DONE", result: settlement.result });
});

it("a write that a live process on another machine is sending blocks nothing", async () => {
  const db = tempDb();
  const store = new SqlStore(await openSqlite(db, false, MIGRATIONS), { id: "elsewhere:1::a", leaseMs: 1500 });
  let end: ((result: string) => void) | undefined;
  const slow = paying(() => new Promise((resolve) => (end = resolve)));
  const sending = callAlone((await openForTest({ catalog: ALLOWED, db }, { store })).govern(slow).pay);
  await vi.waitUntil(() => end, 10_000);
  const { pay } = (await open(ALLOWED, { db })).govern(paying(() => "second"));
  const second = await callAlone(pay, { sum: 2 });
  end?.("first");
  expect([await sending, second]).toEqual(["first", "second"]);
});

it("no number of errors switches a tool off", async () => {
  const get = vi.fn(({ id }: { id: number }) => (id === 7 ? "found" : Promise.reject(error({ status: 500 }))));
  const { pay } = (await open(undefined)).govern(paying(get), {
    tools: { pay: { effect: "read", retry: { attempts: 1 } } },
  });
  for (let id = 0; id < 7; id++) await expect(callAlone(pay, { id })).rejects.toThrow("No.");
  expect(await callAlone(pay, { id: 7 })).toBe("found");
});

it("an agent's bad input opens no capability's circuit", async () => {
  const run = ({ id }: { id: number }) => (id === 7 ? "found" : Promise.reject(new Error("No such order")));
  const rumo = await open({
    capabilities: [{ id: "get", effect: "read", requires: ["id"], provides: ["order"], run }],
    goals: [{ id: "look", inputs: ["id"], achieve: ["order"] }],
  });
  for (let id = 0; id < 7; id++) await rumo.run("look", { input: { id }, agent: true });
  expect((await rumo.run("look", { input: { id: 7 } })).status).toBe("COMPLETED");
});

it.each([{ refusedWhen: "error.(" }, { refusedWhen: "true" }, { repeatable: "yes" }, { version: 2 }])(
  "refuses the setting %o at once",
  async (settings) => {
    const rumo = await open(undefined);
    expect(() => rumo.govern(paying(vi.fn()), { tools: { pay: settings as never } })).toThrow(Object.keys(settings)[0]);
  },
);
