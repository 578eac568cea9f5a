import { describe, expect, it, onTestFinished, vi } from "vitest";
import { ALLOW_ALL, fail, open, tempDb } from "../runs/harness.js";
import { runCli, tempProject } from "../support/cli.js";
import { CONFIRMING, SHOP, shop, withMore, withTools } from "./shop.js";
import { approve, callAlone } from "./talk.js";

describe("a planned call", () => {
  it("reads what its guard needs, writes once, and checks, all on one record", async () => {
    const { rumo, cancel, calls } = await shop();
    expect(await cancel("1")).toBe("Cancelled.");
    expect(calls).toEqual(["get_order 1", "get_parcel a", "get_parcel b", "cancel_order 1", "get_order 1"]);
    const { runs } = await rumo.runs();
    const { tool, steps } = await rumo.show(runs[0].runId);
    expect([runs.length, tool, steps.map(({ capabilityId }) => capabilityId)]).toEqual([
      1,
      "cancel_order",
      ["order.get", "parcels.get", "cancel_order", "order.isCancelled"],
    ]);
    expect((await cancel("1")).rumo).toBe("ALREADY_DONE");
    expect(await rumo.explain(runs[0].runId)).toMatchObject({ reproduction: { reproduced: true } });
  });

  it("takes turns with another call on its resource, which then reads again", async () => {
    const constraints = [{ id: "open", before: "cancel_order", expression: 'facts.order.status == "open"' }];
    const { rumo, tools, writes } = await shop({
      ...withTools({ cancel_order: { resource: "order/${facts.input.order_id}" } }),
      constraints,
    });
    const answers = await Promise.all([1, 2, 3].map((why) => callAlone(tools.cancel_order, { order_id: "1", why })));
    expect(answers.map((answer) => answer.constraintId ?? answer).sort()).toEqual(["Cancelled.", "open", "open"]);
    expect([writes().length, (await rumo.auditVerify()).ok]).toEqual([1, true]);
  });

  it("is denied by a false guard, with its id and message, and judged afresh the next time", async () => {
    const { cancel, writes, shipped } = await shop();
    const message = expect.stringContaining("Order 2 has shipped.");
    expect(await cancel("2")).toMatchObject({ rumo: "DENIED", constraintId: "not-shipped", message });
    expect(writes()).toEqual([]);
    shipped.clear();
    expect(await cancel("2")).toBe("Cancelled.");
  });

  it.each([
    ["a read fails", "9", {}, "No order 9."],
    ["an argument is missing", undefined, {}, "order_id is missing"],
    [
      "a fact has no such field",
      "1",
      { constraints: [{ ...SHOP.constraints[0], expression: "facts.order.paid" }] },
      "could not be decided",
    ],
    [
      "nothing provides a fact",
      "1",
      { constraints: [{ ...SHOP.constraints[0], expression: "facts.ordr.paid" }] },
      "ordr",
    ],
    [
      "policy forbids the tool that reads",
      "1",
      {
        policies: [
          {
            text: `${ALLOW_ALL[0].text} forbid (principal, action == Action::"get_parcel", resource) when { context.input.id == "b" };`,
          },
        ],
      },
      "forbidden",
    ],
    [
      "only a write provides a fact",
      "1",
      withMore([{ id: "pay", provides: ["paid"], run: () => true }], {
        constraints: [{ id: "paid", before: "cancel_order", expression: "facts.paid" }],
      }),
      "paid",
    ],
  ])("sends nothing and leaves nothing to review when %s", async (_name, id, changes, cause) => {
    const { rumo, cancel, writes } = await shop(changes);
    expect(await cancel(id)).toMatchObject({ rumo: "DENIED", message: expect.stringContaining(cause) });
    expect(writes()).toEqual([]);
    expect((await rumo.runs()).runs.filter(({ status }) => status !== "FAILED")).toEqual([]);
  });

  it("shows the approver what was looked up, and looks again after the wait", async () => {
    const db = tempDb();
    const { rumo, cancel, writes, shipped } = await shop({ policies: CONFIRMING }, { db });
    const notice = await cancel("1");
    expect((await rumo.show(notice.runId ?? "")).confirmation?.writes[0].summary).toBe("Cancel the order of Rui");
    shipped.add("a");
    await approve(await open(undefined, { db }), notice);
    expect((await rumo.wait(notice.runId ?? "")).error).toMatchObject({ constraintId: "not-shipped" });
    expect(writes()).toEqual([]);
  });

  it("is settled by its check when its reply is lost", async () => {
    const { cancel, writes, world } = await shop();
    const { cancels } = world;
    world.cancels = (id) => cancels(id) && fail("The line broke.");
    expect(await cancel("1")).toMatchObject({ rumo: "ALREADY_DONE", message: expect.stringContaining("carried out") });
    expect(writes()).toHaveLength(1);
  });

  it("is in doubt if its check fails", async () => {
    const { cancel, writes, world } = await shop();
    world.cancels = () => "Cancelled.";
    for (const _ of [1, 2]) expect((await cancel("1")).rumo).toBe("IN_DOUBT");
    expect((await cancel("2")).rumo).toBe("BLOCKED");
    expect(writes()).toHaveLength(1);
  });

  it("gives a conflict to the model, and does not send the write again by itself", async () => {
    const { cancel, writes, world } = await shop();
    const conflict = Object.assign(new Error("Changed."), { status: 409 });
    world.cancels = () => Promise.reject(conflict);
    await expect(cancel("1")).rejects.toBe(conflict);
    expect(writes()).toHaveLength(1);
  });

  it("is undone by its compensation if it is cancelled in flight, which never serves as a read", async () => {
    const undo = {
      id: "undo",
      provides: ["order"],
      latencyMs: 0,
      run: { tool: { name: "restore_order", arguments: { id: "${facts.input.order_id}" } } },
    };
    const { rumo, cancel, writes, world } = await shop(
      withMore([undo], withTools({ cancel_order: { compensation: "undo" } })),
    );
    world.cancels = async () => {
      await rumo.cancel((await rumo.runs()).runs[0].runId, { user: "ana", until: "stored" });
      return "Cancelled.";
    };
    expect((await cancel("1")).rumo).toBe("REJECTED");
    expect(writes()).toEqual(["cancel_order 1", "restore_order 1"]);
  });

  it("reads beforehand what its compensation and that one's guards need", async () => {
    const run = {
      tool: { name: "restore_order", arguments: { order_id: "${facts.input.order_id}", to: "${facts.order.status}" } },
    };
    const constraints = [{ id: "named", before: "restore_order", expression: 'facts.order.customer == "Rui"' }];
    const tools = withTools({ cancel_order: { compensation: "undo" }, restore_order: {} });
    const { rumo, cancel, writes, world } = await shop(withMore([{ id: "undo", run }], { ...tools, constraints }));
    const { cancels } = world;
    world.cancels = async (id) => {
      await rumo.cancel((await rumo.runs()).runs[0].runId, { user: "ana", until: "stored" });
      return cancels(id);
    };
    expect((await cancel("1")).message).toContain("has been undone");
    expect(writes()).toEqual(["cancel_order 1", "restore_order 1,open"]);
  });

  it("is never judged on a fact that an earlier call read", async () => {
    const constraints = [{ id: "open", before: "cancel_order", expression: 'facts.order.status == "open"' }];
    const { tools } = await shop({
      ...withTools({ cancel_order: { repeatable: true } }),
      constraints,
      facts: [{ id: "order", maxAgeMs: 60_000 }],
    });
    await callAlone(tools.cancel_order, { order_id: "1" });
    expect((await callAlone(tools.cancel_order, { order_id: "1" })).constraintId).toBe("open");
  });

  it("keeps the environment's secrets out of the record of its error", async () => {
    const { cancel, world } = await shop(withTools({ cancel_order: {} }), { env: { SHOP_TOKEN: "s3cret" } });
    world.cancels = () => fail("Bad token s3cret.");
    expect((await cancel("1")).message).toContain("Bad token [env.SHOP_TOKEN].");
  });

  it("warns of an entry of tools that nearly names a governed one", async () => {
    const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => undefined);
    onTestFinished(() => warn.mockRestore());
    await (await shop(withTools({ restore_ordr: {} }))).cancel("1");
    expect(warn.mock.calls.map(([text]) => text)).toEqual([expect.stringContaining('Did you mean "restore_order"?')]);
  });

  it("keeps a sensitive fact out of what the model is told", async () => {
    const constraints = [{ ...SHOP.constraints[0], expression: "false", message: "No, ${facts.order.customer}." }];
    const { cancel } = await shop({ constraints, facts: [{ id: "order", sensitive: true }] });
    const notice = await cancel("1");
    expect(notice).toMatchObject({ rumo: "DENIED", constraintId: "not-shipped" });
    expect(JSON.stringify(notice)).not.toContain("Rui");
  });

  it("takes a name's settings over a glob's, and the catalog's over the option's", async () => {
    const constraints = [
      { id: "named", before: "*_order", except: "get_order", expression: 'facts.tool != "restore_order"' },
    ];
    const { rumo, tools } = await shop(
      {
        ...withTools({
          "*": { summary: "any" },
          "get_p*": { effect: "write", summary: "glob" },
          get_parcel: { summary: "name" },
        }),
        capabilities: [SHOP.capabilities[0], SHOP.capabilities[2]],
        constraints,
        policies: [],
      },
      {},
      { get_parcel: { effect: "read", summary: "option" } },
    );
    const { runId = "" } = await callAlone(tools.get_parcel, { id: "a" });
    expect((await rumo.show(runId)).confirmation?.writes).toMatchObject([{ summary: "name" }]);
    expect((await callAlone(tools.restore_order, {})).constraintId).toBe("named");
  });

  it("is planned and simulated by its tool's name, with no write", async () => {
    const { rumo, calls, writes } = await shop();
    const asked = (order_id: string) => ({ input: { order_id }, user: "ana" });
    expect((await rumo.plan("cancel_order", asked("1"))).selectedPlan?.steps).toHaveLength(4);
    expect(calls).toEqual([]);
    expect((await rumo.simulate("cancel_order", asked("1"))).verdict).toBe("WOULD_PROCEED");
    expect(JSON.stringify(await rumo.simulate("cancel_order", asked("2")))).toContain("Order 2 has shipped.");
    expect(writes()).toEqual([]);
    await expect(rumo.plan("cancel_ordr")).rejects.toMatchObject({ code: "UNKNOWN_GOAL" });

    const cwd = tempProject({ "rumo.json": SHOP });
    const { stdout } = await runCli(["plan", "cancel_order", "--input", "order_id=1"], { cwd });
    expect(stdout).toMatch(/order\.get.*parcels\.get.*cancel_order.*order\.isCancelled/s);
  });
});
