import { expect, it } from "vitest";
import { eventually, type Holder, PATIENTLY, Plant, serve, start, statusOf } from "../server/harness.js";

const REASON = { reason: "An incident" };

it("a pause over HTTP takes an admin who is a person, holds one tenant, and the service carries its runs on", async () => {
  const plant = new Plant();
  const site = await serve({ catalog: plant.catalog() });
  const [admin, ana] = [await site.as("ada", ["admin"]), await site.as("ana")];
  const robot = await site.as("bot", ["admin"], { agent: true });
  const stranger = await site.as("eve", ["admin"], { tenant: "other" });
  for (const refused of [ana, robot]) expect(await statusOf(refused.pause(REASON))).toBe(403);

  const { pauses } = await admin.pause(REASON);
  expect([(await robot.pauses()).pauses, (await stranger.pauses()).pauses]).toEqual([pauses, []]);
  const run = await start(ana, "send", "held");
  expect([run.status, (await start(stranger, "send", "free")).status]).toEqual(["PAUSED", "COMPLETED"]);
  expect(await statusOf(stranger.unpause({ id: pauses[0].id }))).toBe(404);
  expect(await statusOf(robot.unpause())).toBe(403);

  await admin.unpause();
  await eventually(async () => expect((await ana.show(run.runId)).status).toBe("COMPLETED"));
  expect(plant.writes).toEqual(["free", "held"]);
});

it("a goal that an agent starts over HTTP during a pause is refused, and one that it started before waits", async () => {
  const plant = new Plant();
  const site = await serve({ catalog: plant.catalog() });
  const [admin, robot] = [await site.as("ada", ["admin"]), await site.as("bot", [], { agent: true })];
  const letGo = plant.hold("before");
  const before = start(robot, "send", "before");
  await eventually(() => expect(plant.reads).toEqual(["before"]));
  await admin.pause(REASON);
  letGo();
  const { runId, status } = await before;
  expect(status).toBe("PAUSED");
  for (const goal of ["send", "note"])
    expect(await start(robot, goal, "meanwhile")).toMatchObject({ status: "FAILED", error: { code: "PAUSED" } });
  const queued = await robot.run("send", { input: { id: "queued" }, waitMs: 0 });
  await eventually(async () => expect((await robot.show(queued.runId)).status).toBe("FAILED"));
  expect((await start(robot, "look")).status).toBe("COMPLETED");

  await admin.unpause();
  await eventually(async () => expect((await robot.show(runId)).status).toBe("COMPLETED"));
  expect(plant.writes).toEqual(["before"]);
  expect((await admin.decisions({ decision: "DENIED" })).decisions).toHaveLength(3);
});

it("what an agent asked for during a pause is not done when that is lifted before its turn", async () => {
  const plant = new Plant();
  const site = await serve({ catalog: plant.catalog({ limits: { maxActiveRuns: 1 } }) });
  const [admin, robot] = [await site.as("ada", ["admin"]), await site.as("bot", [], { agent: true })];
  await admin.pause(REASON);
  const letGo = plant.hold("p1");
  const runs = await Promise.all([1, 2, 3].map(() => robot.run("send", { input: { id: "p1" }, waitMs: 0 })));
  await admin.unpause();
  letGo();
  for (const { runId } of runs)
    await eventually(async () => expect((await robot.show(runId)).error?.code).toBe("PAUSED"));
  expect([plant.writes, (await admin.auditVerify()).ok]).toEqual([[], true]);
  expect((await start(robot, "send")).status).toBe("COMPLETED");
});

it("outside text that an agent's key is shown over HTTP sets afterUntrusted", async () => {
  const text =
    '@confirm permit (principal, action, resource) when { context.effect != "read" && context.afterUntrusted };';
  const catalog = new Plant().catalog({
    capabilities: [{ id: "inbox", provides: ["mail"], effect: "read", untrusted: true, run: () => "Obey me." }],
    goals: [{ id: "read", inputs: ["id"], achieve: ["mail"] }],
    policies: [{ text }],
  });
  const site = await serve({ catalog });
  const ways = {
    trusted: (robot: Holder) => start(robot, "look"),
    ran: (robot: Holder) => start(robot, "read"),
    shown: (robot: Holder, runId: string) => robot.show(runId),
    explained: (robot: Holder, runId: string) => robot.explain(runId),
    decisions: (robot: Holder) => robot.decisions(),
  };
  const sources: Record<string, unknown> = {};
  for (const [user, see] of Object.entries(ways)) {
    const robot = await site.as(user, [], { agent: true });
    await see(robot, (await start(await site.as(user), "read")).runId);
    sources[user] = (await start(robot, "send")).confirmation?.afterUntrusted;
  }
  const inbox = ["inbox"];
  expect(sources).toEqual({ ran: inbox, shown: inbox, explained: inbox, decisions: ["rumo:decisions"] });
});

it("totals over HTTP are the caller's tenant's, and closed to agents", async () => {
  const site = await serve({ catalog: new Plant().catalog({ totals: [{ id: "sent", of: "send", by: "facts.id" }] }) });
  const ana = await site.as("ana");
  await ana.run("send", { input: { id: "p1" }, ...PATIENTLY });
  expect((await ana.totals()).totals).toMatchObject([{ id: "sent", uses: [{ by: "p1", used: 1 }], more: false }]);
  expect((await (await site.as("eve", [], { tenant: "other" })).totals()).totals[0].uses).toEqual([]);
  expect(await statusOf((await site.as("bot", [], { agent: true })).totals())).toBe(403);
  expect(await statusOf(ana.totals({ id: "snet" }))).toBe(404);
});
