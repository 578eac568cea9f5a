import { describe, expect, it } from "vitest";
import { ALLOW_ALL, open, tempDb } from "../runs/harness.js";
import { CONFIRMING, SHOP, shop, withMore, withTools } from "./shop.js";
import { approve } from "./talk.js";

describe("a capability that calls a tool", () => {
  const closing = {
    id: "close",
    requires: ["ref"],
    optional: ["note"],
    provides: ["closed"],
    run: { tool: { name: "cancel_order", arguments: { order_id: "${facts.ref}", note: "${facts.note}" } } },
  };
  const goals = [{ id: "close", inputs: ["ref"], optional: ["note", "order", "parcels"], achieve: ["closed"] }];

  it("passes that tool's guards, on facts that are read for its own arguments", async () => {
    const { rumo, writes } = await shop(withMore([closing], { goals }));
    const denied = await rumo.run("close", { user: "ana", input: { ref: "2", parcels: [] } });
    expect(denied.error).toMatchObject({ constraintId: "not-shipped", message: "Order 2 has shipped." });
    expect((await rumo.run("close", { user: "ana", input: { ref: "1" } })).status).toBe("COMPLETED");
    expect(writes()).toEqual(["cancel_order 1"]);
  });

  it("is judged by policy as that tool too, also under another name", async () => {
    const text = `${ALLOW_ALL[0].text} @confirm("boss") permit (principal, action == Action::"cancel_order", resource)
      when { context.input has note && context.input.note == "vip" };`;
    const again = { id: "closeOther", use: "close", with: { ref: "facts.other" }, as: { closed: "otherClosed" } };
    const other = { id: "other", inputs: ["other"], optional: ["note"], achieve: ["otherClosed"] };
    const { rumo } = await shop(withMore([closing, again], { goals: [other], policies: [{ text }] }));
    const { confirmation } = await rumo.run("other", { user: "ana", input: { other: "1", note: "vip" } });
    expect(confirmation).toMatchObject({ roles: ["boss"], writes: [{ summary: "Cancel the order of Rui" }] });
    expect((await rumo.run("other", { user: "ana", input: { other: "2" } })).error?.constraintId).toBe("not-shipped");
  });

  it("shows the approver the call that it makes", async () => {
    const { rumo } = await shop(
      withMore([closing], { goals, policies: CONFIRMING, ...withTools({ cancel_order: {} }) }),
    );
    const { confirmation } = await rumo.run("close", { user: "ana", input: { ref: "1" } });
    expect(confirmation?.writes[0].summary).toBe('Call the tool cancel_order with {"order_id":"1"}');
  });

  it("passes the guards of a read tool for each element", async () => {
    const guard = { id: "not-b", before: "get_parcel", expression: 'facts.input.id != "b"' };
    const { cancel, calls } = await shop({ constraints: [...SHOP.constraints, guard] });
    expect((await cancel("1")).constraintId).toBe("not-b");
    expect(calls).toEqual(["get_order 1"]);
  });

  it("may call a hidden tool, which no agent can", async () => {
    const { tools, cancel } = await shop(withTools({ get_parcel: { hidden: true } }));
    expect([tools.get_parcel, await cancel("1")]).toEqual([undefined, "Cancelled."]);
  });

  it("is a read where a rule rests on it, and does not call a tool that turns out to be a write", async () => {
    const unstated = { tools: { cancel_order: SHOP.tools.cancel_order } };
    const reads = { get_order: { effect: "read" }, get_parcel: { effect: "read" } };
    expect(await (await shop(unstated, {}, reads)).cancel("1")).toBe("Cancelled.");
    const { cancel, calls } = await shop(unstated);
    expect(await cancel("1")).toMatchObject({ rumo: "DENIED", message: expect.stringContaining("`effect`") });
    expect(calls).toEqual([]);
  });

  it("keeps its approval from a process that lacks the tool", async () => {
    const [db, changes] = [tempDb(), withMore([closing], { goals, policies: CONFIRMING })];
    const { rumo } = await shop(changes, { db });
    const { runId, confirmation } = await rumo.run("close", { user: "ana", input: { ref: "1" } });
    const asked = { runId, ...confirmation } as never;
    await expect(approve(await open({ ...SHOP, ...changes }, { db }), asked)).rejects.toMatchObject({
      code: "TOOL_NOT_GOVERNED",
    });
    expect((await approve(rumo, asked)).status).toBe("COMPLETED");
  });

  it("never calls another user's function", async () => {
    const { rumo, calls } = await shop(withMore([closing], { goals }));
    expect((await rumo.run("close", { user: "eva", input: { ref: "1" } })).status).toBe("FAILED");
    expect(calls).toEqual([]);
  });
});
