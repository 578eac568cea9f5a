import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { jsonSchema } from "ai";
import { afterEach, describe, expect, it, vi } from "vitest";
import type { Rumo, ToolSettings } from "../../src/index.js";
import { ALLOW_ALL, open, tempDb } from "../runs/harness.js";
import { PATIENTLY, Plant, serve } from "../server/harness.js";
import { describeStores } from "../store/databases.js";
import { runCli, tempProject } from "../support/cli.js";
import { contextOf } from "../support/context.js";
import { approve, callAlone, paying } from "./talk.js";

const ANA = { user: "ana" };

afterEach(() => void vi.useRealTimers());

describeStores("a call that is approved in another process", (newLocation) => {
  it("is carried out, once, by one that governs its tool", async () => {
    const [db, send] = [await newLocation(), vi.fn(() => "sent")];
    const [asker, twin, approver] = [
      await open(undefined, { db }),
      await open(undefined, { db }),
      await open(undefined, { db }),
    ];
    const { pay } = asker.govern(paying(send), ANA);
    const waiting = await callAlone(pay);
    twin.govern(paying(send));
    const ending = approver.wait(waiting.runId ?? "");
    expect(await approve(approver, waiting)).toMatchObject({ status: "RUNNING", tool: "pay" });
    expect((await ending).status).toBe("COMPLETED");
    expect([await callAlone(pay), send.mock.calls.length]).toMatchObject([{ rumo: "ALREADY_DONE", result: "sent" }, 1]);
  });
});

/** A call that has been approved while no process governed its tool. */
async function approvedMeanwhile(tools = paying(vi.fn()), settings: ToolSettings = {}) {
  const db = tempDb();
  const first = await open(undefined, { db });
  const waiting = await callAlone(first.govern(tools, { ...ANA, tools: { pay: settings } }).pay);
  await first.close();
  const elsewhere = await open(undefined, { db });
  await approve(elsewhere, waiting);
  return { db, elsewhere, runId: waiting.runId ?? "" };
}

describe("a process that starts later", () => {
  const schema = (type: string) => ({
    inputSchema: jsonSchema({ type: "object", properties: { sum: { type } } } as never),
  });

  it.each<[string, string, object | undefined, object, ToolSettings]>([
    ["nothing", "COMPLETED", undefined, schema("number"), { version: "1" }],
    [
      "its source, under one version",
      "COMPLETED",
      undefined,
      { ...schema("number"), execute: () => "other" },
      { version: "1" },
    ],
    ["its version", "AWAITING_CONFIRMATION", undefined, schema("number"), { version: "2" }],
    ["its schema", "AWAITING_CONFIRMATION", undefined, schema("string"), { version: "1" }],
    ["its settings", "AWAITING_CONFIRMATION", undefined, schema("number"), { version: "1", repeatable: true }],
    [
      "policy",
      "FAILED",
      { policies: [{ text: "forbid (principal, action, resource);" }] },
      schema("number"),
      { version: "1" },
    ],
  ])("judges it afresh: with %s changed it is %s", async (_what, status, catalog, fields, settings) => {
    const { db, runId } = await approvedMeanwhile(paying(vi.fn(), schema("number")), { version: "1" });
    const later = await open(catalog, { db });
    later.govern(paying(vi.fn(), fields), { tools: { pay: settings } });
    expect((await later.wait(runId)).status).toBe(status);
  });

  it("carries it out even if it closes at once", async () => {
    const { db } = await approvedMeanwhile();
    const [later, send] = [await open(undefined, { db }), vi.fn()];
    later.govern(paying(send));
    await later.close();
    expect(send).toHaveBeenCalledTimes(1);
  });

  it("asks again once the approval has expired", async () => {
    const { db, runId } = await approvedMeanwhile();
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 86_400_001, shouldAdvanceTime: true });
    const [later, send] = [await open(undefined, { db }), vi.fn()];
    later.govern(paying(send));
    expect([(await later.wait(runId)).confirmation?.gate, send.mock.calls]).toEqual([2, []]);
  });
});

describe("an approved call is not sent if, meanwhile,", () => {
  async function firstErring() {
    const [db, send] = [tempDb(), vi.fn((): unknown => "sent").mockReturnValueOnce({ isError: true })];
    const catalog = { policies: ALLOW_ALL };
    const asker = await open(catalog, { db });
    const { pay } = asker.govern(paying(send), ANA);
    const restart = async (runId = "") => {
      const later = await open(catalog, { db });
      later.govern(paying(send));
      return later.wait(runId);
    };
    return { asker, pay, send, restart, elsewhere: await open(catalog, { db, onError: vi.fn() }) };
  }

  it("the write that it corrects is found applied", async () => {
    const { asker, pay, send, restart, elsewhere } = await firstErring();
    const [first, correction] = [await callAlone(pay), await callAlone(pay, { sum: 2 })];
    await asker.close();
    await approve(elsewhere, correction, { user: "bia" });
    await elsewhere.settle(first.runId ?? "", { ...ANA, decision: "applied", reason: "On the statement." });
    const { status, writes, error } = await restart(correction.runId);
    expect([status, writes, send.mock.calls.length]).toEqual(["FAILED", [], 1]);
    expect(error?.message).toMatch(/not sent.*settled as applied/);
  });

  it("but is if its own approval settled that write", async () => {
    const { asker, pay, restart, elsewhere } = await firstErring();
    await callAlone(pay);
    const correction = await callAlone(pay, { sum: 2 });
    await asker.close();
    await approve(elsewhere, correction);
    expect((await restart(correction.runId)).status).toBe("COMPLETED");
  });

  it("another write of its tool falls in doubt", async () => {
    const db = tempDb();
    const send = vi.fn().mockRejectedValue(new Error("socket hang up"));
    const [asker, elsewhere] = [await open(undefined, { db }), await open(undefined, { db })];
    const { pay } = asker.govern(paying(send), ANA);
    const calls = [await callAlone(pay), await callAlone(pay, { sum: 2 })];
    await asker.close();
    for (const each of calls) await approve(elsewhere, each);
    const later = await open(undefined, { db });
    vi.spyOn(contextOf(later).dueCalls, "watch").mockReturnValue();
    later.govern(paying(send));
    const ends = [await later.resume(calls[0].runId ?? ""), await later.resume(calls[1].runId ?? "")];
    expect([...ends.map(({ status }) => status), send.mock.calls.length]).toEqual(["REQUIRES_REVIEW", "FAILED", 1]);
  });
});

it("a write in flight does not block the approval of another", async () => {
  const ends: (() => void)[] = [];
  const rumo = await open(undefined);
  const { pay } = rumo.govern(
    paying(() => new Promise<void>((end) => ends.push(end))),
    ANA,
  );
  const runs = [];
  for (const waiting of [await callAlone(pay), await callAlone(pay, { sum: 2 })]) {
    runs.push(approve(rumo, waiting));
    await vi.waitUntil(() => ends.length === runs.length);
  }
  for (const end of ends) end();
  expect((await Promise.all(runs)).map(({ status }) => status)).toEqual(["COMPLETED", "COMPLETED"]);
});

describe("a process that lacks the tool", () => {
  it("leaves an approved call alone, and can cancel it", async () => {
    const { db, elsewhere, runId } = await approvedMeanwhile();
    expect(await (await open({ policies: ALLOW_ALL }, { db })).recover()).toEqual({ resumed: 0 });
    await expect(elsewhere.resume(runId)).rejects.toMatchObject({ code: "TOOL_NOT_GOVERNED" });
    expect((await elsewhere.wait(runId, { timeoutMs: 30 })).status).toBe("RUNNING");
    expect((await elsewhere.cancel(runId)).status).toBe("CANCELLED");
  });

  it.each(["applied", "retry"] as const)("settles a doubt: %s", async (decision) => {
    const [db, send] = [tempDb(), vi.fn().mockRejectedValueOnce(new Error("socket hang up"))];
    const { runId = "" } = await callAlone((await open({ policies: ALLOW_ALL }, { db })).govern(paying(send), ANA).pay);
    const elsewhere = await open(undefined, { db });
    await elsewhere.settle(runId, { ...ANA, decision, reason: "I looked." });
    expect([(await elsewhere.wait(runId)).status, send.mock.calls.length]).toEqual([
      "COMPLETED",
      decision === "retry" ? 2 : 1,
    ]);
  });

  it("may be the command line, with no catalog", async () => {
    const cwd = tempProject();
    const rumo = await open(undefined, { db: join(cwd, ".rumo", "rumo.db") });
    const { runId = "", fingerprint = "" } = await callAlone(
      rumo.govern(
        paying(() => "sent"),
        ANA,
      ).pay,
    );
    const { status, stdout } = await runCli(["approve", runId, "--fingerprint", fingerprint, "--user", "ana"], { cwd });
    expect([status, stdout]).toEqual([
      0,
      expect.stringContaining('A program that governs "pay" for ana carries it out'),
    ]);
    expect((await rumo.wait(runId)).status).toBe("COMPLETED");
  });

  it("may be the service, which the console uses", async () => {
    const site = await serve({ catalog: new Plant().catalog() });
    const rumo = await open(undefined, { db: site.db });
    const { runId = "", fingerprint = "" } = await callAlone(
      rumo.govern(
        paying(() => "sent"),
        { ...ANA, tenant: "acme" },
      ).pay,
    );
    const ana = await site.as("ana");
    const ending = ana.wait(runId);
    expect((await ana.approve(runId, { fingerprint, ...PATIENTLY })).status).toBe("COMPLETED");
    expect((await ending).status).toBe("COMPLETED");
  });
});

it("a call is let go once it has ended, wherever that was", async () => {
  const db = tempDb();
  const rumo: Rumo = await open(undefined, { db });
  const { pay } = rumo.govern(paying(vi.fn()), ANA);
  const [here, there] = [await callAlone(pay, { sum: 1 }), await callAlone(pay, { sum: 2 })];
  await approve(rumo, here);
  expect(contextOf(rumo).tools.liveRuns).toEqual([there.runId]);
  await (await open(undefined, { db })).reject(there.runId ?? "", ANA);
  await vi.waitFor(() => expect(contextOf(rumo).tools.liveRuns).toEqual([]), 20_000);
});

it("an answer of onConfirm with other keys approves nothing", async () => {
  const { pay } = (await open(undefined)).govern(paying(expect.unreachable), {
    onConfirm: () => ({ user: "ana", approved: false }),
  });
  await expect(callAlone(pay)).rejects.toThrow('has no option "approved"');
});

describe("a governed tool", () => {
  it("may have other settings for another user, or under another version", async () => {
    const rumo = await open(undefined);
    const as = (user: string, pay: ToolSettings) => () => rumo.govern(paying(vi.fn()), { user, tools: { pay } });
    as("ana", {})();
    expect(as("ana", { risk: "HIGH" })).toThrow("already governed");
    expect(as("bia", { risk: "HIGH" })).not.toThrow();
    expect(as("ana", { risk: "HIGH", version: "2" })).not.toThrow();
  });

  it("changes no catalog, and is reached by its guards and by a reload", async () => {
    const file = join(tempProject(), "rumo.json");
    const write = (most: number): void => {
      const capabilities = [{ id: "pay.fees", requires: ["input"], provides: ["paid"], run: { expr: "true" } }];
      const constraints = [{ id: "small", before: "pay*", expression: `facts.input.sum <= ${most}` }];
      writeFileSync(file, JSON.stringify({ capabilities, constraints, policies: ALLOW_ALL }));
    };
    write(5);
    const rumo = await open(file as never);
    const { inForce } = contextOf(rumo).catalogs;
    const { pay } = rumo.govern(paying(() => "sent"));
    expect([await callAlone(pay, { sum: 5 }), (await callAlone(pay, { sum: 6 })).rumo]).toEqual(["sent", "DENIED"]);
    expect(contextOf(rumo).catalogs.inForce).toBe(inForce);
    write(6);
    await rumo.reload();
    expect(await callAlone(pay, { sum: 6 })).toBe("sent");
  });

  it.each<[string, object, ToolSettings]>([
    ["unknown pool", {}, { uses: { bank: 1 } }],
    ["has its name too", { capabilities: [{ id: "pay", provides: ["paid"], run: { expr: "true" } }] }, {}],
    [
      "would ask nobody",
      { policies: [{ text: '@confirm permit (principal, action == Action::"pay", resource);' }] },
      { effect: "read" },
    ],
  ])("is not called if it does not fit the catalog: %s", async (problem, catalog, settings) => {
    const { pay } = (await open(catalog)).govern(paying(expect.unreachable), { tools: { pay: settings } });
    await expect(callAlone(pay)).rejects.toThrow(problem);
  });

  it.each([{ inputSchema: {} }, { invoke() {} }, () => 1, null])(
    "that cannot be governed is never sent round Rumo (%#)",
    async (pay) => {
      const rumo = await open(undefined);
      expect(() => rumo.govern({ pay } as never)).toThrow(
        /cannot govern it\. .*(leave the tool out|and govern that)\.$/,
      );
    },
  );
});
