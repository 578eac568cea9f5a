import { afterEach, describe, expect, it, vi } from "vitest";
import { Refused } from "../../src/index.js";
import { ALLOW_ALL, open } from "../runs/harness.js";
import { describeStores } from "../store/databases.js";
import { approve, callAlone, paying, Talk } from "./talk.js";

const ALLOWED = { policies: ALLOW_ALL };
const HOUR_MS = 3_600_000;

afterEach(() => void vi.useRealTimers());

function later(ms: number): void {
  const now = Date.now() + ms;
  vi.useFakeTimers({ toFake: ["Date"], now, shouldAdvanceTime: true });
}

describeStores("a caller that passes its messages", (newLocation) => {
  it.each([undefined, "call_0", ""])("writes again only when they hold the latest result (ids: %s)", async (id) => {
    const send = vi.fn(() => ({ ok: true }));
    const tools = (await open(ALLOWED, { db: await newLocation() })).govern(paying(send), { scope: "chat" });
    const talk = new Talk(id);
    const told: unknown[] = [];
    const pay = async () => told.push((await talk.call(tools, "pay")).rumo ?? "paid");
    await pay();
    const afterFirst = talk.messages;
    await pay();
    talk.messages = afterFirst;
    await pay();
    await pay();
    // Old messages are lost, and then come back with a turn that is made again.
    const whole = talk.messages;
    talk.messages = [];
    await pay();
    await pay();
    talk.messages = whole;
    await pay();
    expect(told).toEqual(["paid", "paid", "ALREADY_DONE", "paid", "ALREADY_DONE", "paid", "ALREADY_DONE"]);
    expect(send).toHaveBeenCalledTimes(4);
  });

  it("starts one run when several processes race", async () => {
    const [db, send] = [await newLocation(), vi.fn(() => "sent")];
    const rumos = [await open(ALLOWED, { db }), await open(ALLOWED, { db })];
    await rumos[0].recover();
    const calls = [...rumos, ...rumos].map((rumo) => callAlone(rumo.govern(paying(send)).pay));
    const told = (await Promise.all(calls)).map((output) => output.rumo ?? output);
    expect([told.toSorted(), send.mock.calls.length]).toEqual([[...Array(3).fill("ALREADY_DONE"), "sent"], 1]);
  });
});

describe("a result is not shown by", () => {
  it("an equal one from before the repeat window", async () => {
    const tools = (await open(ALLOWED)).govern(paying(() => "sent"));
    const talk = new Talk("a");
    await talk.call(tools, "pay");
    later(HOUR_MS);
    expect([await new Talk("a").call(tools, "pay"), (await talk.call(tools, "pay")).rumo]).toEqual([
      "sent",
      "ALREADY_DONE",
    ]);
  });

  it.each([
    { type: "error-text", value: "Aborted." },
    { type: "text", value: "The call was interrupted." },
    { type: "json", value: { rumo: "AWAITING_CONFIRMATION", message: "Wait." } },
  ])("what a framework put in its place: $type", async (output) => {
    const tools = (await open(ALLOWED)).govern(paying(() => "sent"));
    const talk = new Talk("a");
    await talk.call(tools, "pay");
    Object.assign(talk.messages[1].content[0], { output });
    expect((await talk.call(tools, "pay")).rumo).toBe("ALREADY_DONE");
  });

  it("an equal result of another input, or of another tool", async () => {
    const { pay } = paying(() => "sent");
    const tools = (await open(ALLOWED)).govern({ pay, other: pay });
    const talk = new Talk("a");
    await talk.call(tools, "pay", { sum: 2 });
    await talk.call(tools, "other");
    const before = talk.messages;
    await talk.call(tools, "pay");
    talk.messages = before;
    expect((await talk.call(tools, "pay")).rumo).toBe("ALREADY_DONE");
  });
});

it("knows a result in the form that the tool gives the model", async () => {
  const toModelOutput = ({ output }: { output: { at: Date } }) => ({
    type: "text",
    value: `At ${output.at.getTime()}`,
  });
  const tools = (await open(ALLOWED)).govern(paying(() => ({ at: new Date(5) }), { toModelOutput }));
  const talk = new Talk();
  expect([await talk.call(tools, "pay"), await talk.call(tools, "pay")]).toEqual(Array(2).fill({ at: new Date(5) }));
});

it("shows the model no more of an earlier result than the tool would", async () => {
  const toModelOutput = ({ output }: { output: { id: number } }) => ({ type: "text", value: `Paid, id ${output.id}` });
  const tools = (await open(ALLOWED)).govern(paying(() => ({ id: 1, card: "4111" }), { toModelOutput }));
  await new Talk().call(tools, "pay");
  const retry = new Talk();
  await retry.call(tools, "pay");
  expect(retry.messages[1].content[0]).toMatchObject({
    output: { value: { rumo: "ALREADY_DONE", result: "Paid, id 1" } },
  });
  expect(await retry.call(tools, "pay")).toEqual({ id: 1, card: "4111" });
  expect((await new Talk().call(tools, "pay")).message).toContain("2 times");
});

it("takes no tool for one of the same name at another origin", async () => {
  const rumo = await open(ALLOWED);
  const at = (origin: string) =>
    callAlone(
      rumo.govern(
        paying(() => "sent"),
        { tools: { pay: { origin } } },
      ).pay,
    );
  expect([await at("staging"), await at("production"), (await at("staging")).rumo]).toEqual([
    "sent",
    "sent",
    "ALREADY_DONE",
  ]);
});

describe("a caller that passes none", () => {
  it("repeats a write by naming its run, which has one successor", async () => {
    const send = vi.fn(() => "sent");
    const rumo = await open(ALLOWED);
    const { pay } = rumo.govern(paying(send), { user: "ana" });
    await callAlone(pay);
    const { runId: repeatOf } = await callAlone(pay);
    expect(await callAlone(pay, { sum: 1 }, { repeatOf })).toBe("sent");
    const again = await callAlone(pay, { sum: 1 }, { repeatOf });
    expect([again.rumo, again.runId === repeatOf, send.mock.calls.length]).toEqual(["ALREADY_DONE", false, 2]);

    await expect(callAlone(pay, { sum: 2 }, { repeatOf })).rejects.toMatchObject({ code: "NOT_THE_SAME_CALL" });
    const other = rumo.govern(paying(send), { user: "bia" }).pay;
    await expect(callAlone(other, { sum: 1 }, { repeatOf })).rejects.toMatchObject({ code: "RUN_NOT_FOUND" });
  });

  it("cannot name a run that has not ended", async () => {
    const { pay } = (await open(undefined)).govern(paying(() => "sent"));
    const { runId: repeatOf } = await callAlone(pay);
    await expect(callAlone(pay, { sum: 1 }, { repeatOf })).rejects.toMatchObject({ code: "RUN_NOT_ENDED" });
  });

  it.each([
    [undefined, "sent"],
    ["chat", "ALREADY_DONE"],
  ])("with the scope %s gets %s an hour after it was told", async (scope, expected) => {
    const { pay } = (await open(ALLOWED)).govern(
      paying(() => "sent"),
      { scope },
    );
    await callAlone(pay);
    later(HOUR_MS - 60_000);
    expect((await callAlone(pay)).rumo).toBe("ALREADY_DONE");
    later(60_000);
    const output = await callAlone(pay);
    expect(output.rumo ?? output).toBe(expected);
  });

  it("is told an ending that it never heard, however late", async () => {
    const rumo = await open({ limits: { repeatWindowMs: 10 } });
    const { pay } = rumo.govern(
      paying(() => "sent"),
      { user: "ana" },
    );
    await approve(rumo, await callAlone(pay));
    later(HOUR_MS);
    expect(await callAlone(pay)).toMatchObject({ rumo: "ALREADY_DONE", result: "sent" });
    later(10);
    expect((await callAlone(pay)).rumo).toBe("AWAITING_CONFIRMATION");
  });

  it("writes anew with a repeatable tool, but never past a doubt", async () => {
    const send = vi.fn(() => "sent");
    const rumo = await open(ALLOWED);
    const { pay } = rumo.govern(paying(send), { tools: { pay: { repeatable: true } } });
    expect([await callAlone(pay), await callAlone(pay)]).toEqual(["sent", "sent"]);
    send.mockRejectedValueOnce(new Error("socket hang up"));
    const { runId = "" } = await callAlone(pay);
    expect(await callAlone(pay)).toMatchObject({ rumo: "IN_DOUBT", runId });
    await rumo.settle(runId, { decision: "abandon", reason: "Nobody knows." });
    expect([(await callAlone(pay)).rumo, send.mock.calls.length]).toEqual(["REJECTED", 3]);
  });
});

describe("a call that wrote nothing", () => {
  it("is told once, and the next is new", async () => {
    const rumo = await open(undefined);
    const { pay } = rumo.govern(paying(() => "sent"));
    const first = await callAlone(pay);
    await rumo.reject(first.runId ?? "");
    expect(await callAlone(pay)).toMatchObject({ rumo: "REJECTED", runId: first.runId });
    expect((await callAlone(pay)).rumo).toBe("AWAITING_CONFIRMATION");
  });

  it("does not make the write before it forgotten", async () => {
    const send = vi.fn(() => "sent");
    const tools = (await open(ALLOWED)).govern(paying(send), { scope: "chat" });
    const talk = new Talk();
    await talk.call(tools, "pay");
    send.mockRejectedValueOnce(new Refused("No funds."));
    await expect(talk.call(tools, "pay")).rejects.toThrow("No funds.");
    expect((await new Talk().call(tools, "pay")).rumo).toBe("ALREADY_DONE");
    expect(await talk.call(tools, "pay")).toBe("sent");
  });
});
