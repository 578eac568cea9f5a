import { expect, it } from "vitest";
import { eventually, PATIENTLY, Plant, serve, start, statusOf } from "../server/harness.js";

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

it("totals over HTTP are the caller's tenant's, and closed to agents", async () => {
  const site = await serve({ catalog: new Plant().catalog({ totals: [{ id: "sent", of: "send", by: "facts.id" }] }) });
  const ana = await site.as("ana");
  await ana.run("send", { input: { id: "p1" }, ...PATIENTLY });
  expect((await ana.totals()).totals).toMatchObject([{ id: "sent", uses: [{ by: "p1", used: 1 }], more: false }]);
  expect((await (await site.as("eve", [], { tenant: "other" })).totals()).totals[0].uses).toEqual([]);
  expect(await statusOf((await site.as("bot", [], { agent: true })).totals())).toBe(403);
  expect(await statusOf(ana.totals({ id: "snet" }))).toBe(404);
});
