import { describe, expect, it, vi } from "vitest";
import type { Run } from "../../src/model/run.js";
import { lostKeysAmong, revokeKey } from "../../src/store/api-keys.js";
import { openStore } from "../../src/store/open.js";
import { Connection } from "../../src/store/sqlite/connection.js";
import { describePostgres } from "../store/databases.js";
import { eventually, type Holder, newDb, PATIENTLY, Plant, type Site, serve } from "./harness.js";

/** Each goal `…-twice` makes one of the plant's writes, and then a second one under the same rule. */
function serveTwoWrites(plant: Plant, db = newDb()): Promise<Site> {
  const again = async (): Promise<number> => plant.writes.push("again");
  const rules = { send: "", note: "@confirm", release: '@confirm("supervisor")' };
  const ids = Object.keys(rules);
  const catalog = plant.catalog({
    capabilities: [
      ...ids.map((id) => ({ id: `${id}-again`, requires: [`${id}d`], provides: [`${id}d-again`], run: again })),
      // Faster than the plant's own read, which a hold would stop as well.
      { id: "glance", effect: "read", requires: ["id"], provides: ["record"], latencyMs: 1, run: async () => 1 },
    ],
    goals: [
      ...ids.map((id) => ({ id: `${id}-twice`, inputs: ["id"], achieve: [`${id}d-again`] })),
      { id: "send-all", inputs: ["ids"], each: { in: "ids", with: { id: "item" }, goal: "send" } },
    ],
    policies: Object.entries(rules).map(([id, confirm]) => ({
      text: `${confirm} permit (principal, action == Action::"${id}-again", resource);`,
    })),
    limits: { maxConcurrentItems: 1 },
  });
  return serve({ catalog, db });
}

/** Revokes the key as the CLI would, from another connection, while the write for `p1` is in flight. */
async function revokeMidway(site: Site, plant: Plant, holder: Holder, go: () => Promise<Run>): Promise<Run> {
  const letGo = plant.hold("p1");
  const { runId } = await go();
  await eventually(() => expect(plant.writes).toContain("p1"));
  const store = await openStore(site.db);
  await revokeKey(store, "acme", holder.keyId).finally(() => store.close());
  letGo();
  return (await site.as("vic")).show(runId, PATIENTLY);
}

async function stopsAtTheNextWrite(db: string): Promise<void> {
  const plant = new Plant();
  const site = await serveTwoWrites(plant, db);
  const ana = await site.as("ana");
  const run = await revokeMidway(site, plant, ana, () => ana.run("send-twice", { input: { id: "p1" } }));
  expect(run).toMatchObject({ status: "FAILED", error: { code: "AUTHORITY_REVOKED" } });
  expect(run.writes.map(({ outcome }) => outcome)).toEqual(["applied"]);
  expect(plant.writes).toEqual(["p1"]);
  const { safety } = await site.service.rumo.metrics({ tenant: "acme" });
  expect(Object.values(safety)).toEqual([0, 0, 0, 0, 0]);
}

const STOPS = "lets the write in flight end, and starts no other";

describe("a key revoked while its run is driven", () => {
  it(STOPS, () => stopsAtTheNextWrite(newDb()));

  it("stops a list at the item under way", async () => {
    const plant = new Plant();
    const site = await serveTwoWrites(plant);
    const ana = await site.as("ana");
    const run = await revokeMidway(site, plant, ana, () => ana.run("send-all", { input: { ids: ["p1", "p2", "p3"] } }));
    expect(run).toMatchObject({ status: "FAILED", error: { code: "AUTHORITY_REVOKED" } });
    expect(plant.writes).toEqual(["p1"]);
  });

  it("takes back an approver's word for the writes not yet sent", async () => {
    const plant = new Plant();
    const site = await serveTwoWrites(plant);
    const [ana, bia] = [await site.as("ana", ["technician"]), await site.as("bia", ["supervisor"])];
    const { runId, confirmation } = await ana.run("release-twice", { input: { id: "p1" }, ...PATIENTLY });
    const approval = { fingerprint: confirmation?.fingerprint ?? "", waitMs: 0 };
    const run = await revokeMidway(site, plant, bia, () => bia.approve(runId, approval));
    expect(run.status).toBe("AWAITING_CONFIRMATION");
    expect(plant.writes).toEqual(["p1"]);

    const caio = await site.as("caio", ["supervisor"]);
    await caio.approve(runId, { fingerprint: run.confirmation?.fingerprint ?? "", ...PATIENTLY });
    expect(plant.writes).toEqual(["p1", "again"]);
  });

  it("takes back a `yes` that another of the requester's keys gave", async () => {
    const plant = new Plant();
    const site = await serveTwoWrites(plant);
    const [laptop, phone] = [await site.as("ana"), await site.as("ana")];
    const { runId } = await laptop.run("note-twice", { input: { id: "p1" }, ...PATIENTLY });
    const run = await revokeMidway(site, plant, phone, () => phone.resume(runId, { yes: true, waitMs: 0 }));
    expect(run.status).toBe("AWAITING_CONFIRMATION");
    expect(plant.writes).toEqual(["p1"]);
  });

  it("is looked up once for the runs that go on together, and never remembered", async () => {
    const site = await serveTwoWrites(new Plant());
    const { store } = site.service;
    const { keyId } = await site.as("ana");
    const people = [{ tenant: "acme", user: "ana", roles: [], credentialId: keyId }];
    const answer = vi.spyOn(Connection.prototype, "answer");
    const answers = await Promise.all([lostKeysAmong(store, people), lostKeysAmong(store, people)]);
    expect(answer.mock.calls.filter(([query]) => query.parameters?.includes(keyId))).toHaveLength(1);
    answer.mockRestore();
    expect(answers).toEqual([new Set(), new Set()]);
    await revokeKey(store, "acme", keyId);
    expect(await lostKeysAmong(store, people)).toEqual(new Set([keyId]));
  });
});

describePostgres("a key revoked while its run is driven", (newDatabase) => {
  it(STOPS, async () => stopsAtTheNextWrite(await newDatabase()));
});
