import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { createRumo } from "../../src/index.js";
import { startLoopback } from "../support/loopback.js";
import { approve, logged, open, REQUESTER, SUPERVISED, tempDb } from "./harness.js";

const goals = [{ id: "pay", achieve: ["paid"] }];

describe("a slip in the library's options", () => {
  it.each([
    [{ maxCots: 1 }, 'Did you mean "maxCost"?'],
    [{ idempotencyKey: "k" }, 'Did you mean "key"?'],
    [{ yes: "false" }, "must be true or false"],
    [{ roles: "supervisor" }, "must be a list of texts"],
  ])("%j starts no run", async (options, message) => {
    const { write } = logged();
    const rumo = await open({ capabilities: [write("pay", { provides: ["paid"] })], goals });
    await expect(rumo.run("pay", options as never)).rejects.toThrow(message);
    expect((await rumo.runs()).runs).toEqual([]);
  });

  it("is refused by createRumo", async () => {
    await expect(createRumo({ database: ":memory:" } as never)).rejects.toThrow('Did you mean "db"?');
  });
});

it("an approval from a process that could not carry the run on is refused, and is still good", async () => {
  const system = await startLoopback();
  const run = { http: { method: "POST", url: "${env.BANK}/pay" } };
  const catalog = { capabilities: [{ id: "pay", provides: ["paid"], run }], goals, policies: SUPERVISED };
  const db = tempDb();
  const equipped = await open(catalog, { db, env: { BANK: system.url } });
  const waiting = await equipped.run("pay", REQUESTER);

  const unset = await open(catalog, { db, env: {} });
  await expect(approve(unset, waiting)).rejects.toMatchObject({ code: "ENV_NOT_SET" });
  const stranger = await open({ ...catalog, goals: [] }, { db, env: { BANK: system.url } });
  await expect(approve(stranger, waiting)).rejects.toMatchObject({ code: "WRONG_CATALOG" });

  expect((await approve(equipped, waiting)).status).toBe("COMPLETED");
  await system.close();
  expect(system.requests).toHaveLength(1);
});

it("a write whose `with` reads the time is sent as it was approved", async () => {
  const { write, inputs } = logged();
  const capabilities = [
    write("post", { requires: ["at"], provides: ["posted"] }),
    { id: "pay", use: "post", with: { at: "string(now)" }, as: { posted: "paid" } },
  ];
  const rumo = await open({ capabilities, goals, policies: SUPERVISED });
  const waiting = await rumo.run("pay", REQUESTER);
  await sleep(5);
  expect((await approve(rumo, waiting)).status).toBe("COMPLETED");
  expect(inputs.post).toEqual([waiting.confirmation?.writes[0]?.input]);
});

it("nobody is told that a write can be undone when policy denies its compensation", async () => {
  const { write } = logged();
  const capabilities = [write("pay", { provides: ["paid"], compensation: "refund" }), write("refund", {})];
  const forbid = { text: 'forbid (principal, action == Action::"refund", resource);' };
  const seenUnder = async (policies: object[]) => {
    const rumo = await open({ capabilities, goals, policies });
    const { warnings } = await rumo.plan("pay", REQUESTER);
    const { confirmation } = await rumo.run("pay", REQUESTER);
    return [warnings.some((text) => text.includes("denies the compensation")), confirmation?.writes[0]?.compensation];
  };
  expect(await seenUnder(SUPERVISED)).toEqual([false, "refund"]);
  expect(await seenUnder([...SUPERVISED, forbid])).toEqual([true, undefined]);
});
