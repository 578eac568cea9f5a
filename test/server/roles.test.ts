import { describe, expect, it, onTestFinished } from "vitest";
import { createClient, type RumoClient } from "../../src/client/index.js";
import { createRumo } from "../../src/rumo.js";
import { describePostgres } from "../store/databases.js";
import { approve, eventually, PATIENTLY, Plant, serve, start, statusOf } from "./harness.js";

describe("roles", () => {
  it("lets only another person with the named role approve", async () => {
    const plant = new Plant();
    const site = await serve({ catalog: plant.catalog() });
    const ana = await site.as("ana", ["technician", "supervisor"]);
    const run = await start(ana, "release");
    const refused = [
      ana,
      await site.as("root", ["admin", "approver", "reviewer"]),
      await site.as("bot", ["supervisor"], { agent: true }),
      await site.as("vic", ["supervisor", "viewer"]),
    ];
    for (const client of refused) expect(await statusOf(approve(client, run))).toBe(403);
    expect(plant.writes).toEqual([]);
  });

  it("takes a bare confirmation from the requester or an approver", async () => {
    const plant = new Plant();
    const site = await serve({ catalog: plant.catalog() });
    const [ana, bia, bot] = [
      await site.as("ana"),
      await site.as("bia", ["supervisor"]),
      await site.as("ana", [], { agent: true }),
    ];
    const run = await start(ana, "note");
    const attempts = [
      () => approve(bia, run),
      () => bia.reject(run.runId),
      () => approve(bot, run),
      () => bot.resume(run.runId, { yes: true }),
      () => bot.run("note", { input: { id: "x" }, yes: true }),
      async () => (await site.as("root", ["admin"])).resume(run.runId, { yes: true }),
    ];
    for (const attempt of attempts) expect(await statusOf(attempt())).toBe(403);
    expect(plant.writes).toEqual([]);
    await approve(ana, run);
    await approve(await site.as("caio", ["approver"]), await start(ana, "note", "p2"));
    await ana.run("note", { input: { id: "p3" }, yes: true, ...PATIENTLY });
    expect(plant.writes).toEqual(["p1", "p2", "p3"]);
  });

  it("lets the requester, the confirmation's roles, reviewers and admins steer a run", async () => {
    const site = await serve({ catalog: new Plant().catalog() });
    const [ana, peer] = [await site.as("ana", ["technician"]), await site.as("teo", ["technician"])];
    const { runId } = await start(ana, "release");
    expect(await statusOf(peer.cancel(runId))).toBe(403);
    expect(await statusOf(peer.resume(runId))).toBe(403);
    expect(await statusOf(peer.signal(runId, "NEW_EVIDENCE"))).toBe(403);
    const correction = { input: { id: "p2" }, ...PATIENTLY };
    const bia = await site.as("bia", ["supervisor"]);
    expect(await statusOf(bia.signal(runId, "USER_CORRECTION", correction))).toBe(403);
    const herAgent = await site.as("ana", ["technician"], { agent: true });
    expect(await statusOf(herAgent.signal(runId, "USER_CORRECTION", correction))).toBe(403);
    expect((await ana.signal(runId, "USER_CORRECTION", correction)).confirmation?.writes[0]?.input.id).toBe("p2");
    for (const client of [ana, bia, await site.as("rita", ["reviewer"]), await site.as("root", ["admin"])]) {
      expect((await client.cancel((await start(ana, "release")).runId, PATIENTLY)).status).toBe("CANCELLED");
    }
    expect((await bia.reject(runId, PATIENTLY)).error?.code).toBe("CONFIRMATION_REJECTED");
  });

  it("leaves answers and reviews to those whom the run names", async () => {
    const site = await serve({ catalog: new Plant().catalog() });
    const [ana, teo, rita] = [await site.as("ana"), await site.as("teo"), await site.as("rita", ["reviewer"])];
    const [asking, doubted] = [await start(ana, "ask"), await start(ana, "send", "doubt")];
    const verdict = { decision: "applied", reason: "I looked.", ...PATIENTLY } as const;
    expect(await statusOf(teo.answer(asking.runId, { answer: true }))).toBe(403);
    expect(await statusOf(teo.settle(doubted.runId, verdict))).toBe(403);
    expect((await ana.answer(asking.runId, { answer: true, ...PATIENTLY })).outputs).toEqual({ reply: true });
    expect(await statusOf(rita.settle(doubted.runId, { ...verdict, fingerprint: "stale" }))).toBe(409);
    const fingerprint = doubted.reviews?.[0]?.fingerprint;
    expect((await rita.settle(doubted.runId, { ...verdict, fingerprint })).status).toBe("COMPLETED");
  });

  it("keeps a viewer to looking, and administration to admins", async () => {
    const plant = new Plant();
    const site = await serve({ catalog: plant.catalog() });
    const [vic, ana, root] = [await site.as("vic", ["viewer"]), await site.as("ana"), await site.as("root", ["admin"])];
    expect((await vic.plan("look")).status).toBe("PLANNED");
    expect(await statusOf(start(vic, "look"))).toBe(403);
    expect(await statusOf(vic.simulate("look", { input: { id: "p1" } }))).toBe(403);
    expect((await vic.me()).can).toEqual({ act: false, decide: false, admin: false });

    const { runId } = await start(ana, "look");
    const duties: ((client: RumoClient) => Promise<unknown>)[] = [
      (client) => client.erase({ runId }),
      (client) => client.auditHead(),
      (client) => client.auditVerify(),
      (client) => client.reload(),
      (client) => client.keys(),
      (client) => client.createKey({ user: "new" }),
      (client) => client.revokeKey(vic.keyId),
    ];
    for (const duty of duties) {
      expect(await statusOf(duty(ana))).toBe(403);
      await duty(root);
    }
    expect((await ana.show(runId)).erased).toBe(true);
    for (const kind of [{ agent: true }, { delegate: true }]) {
      expect(await statusOf((await site.as("bot", ["admin"], kind)).createKey({ user: "free" }))).toBe(403);
    }
  });
});

describe("keys", () => {
  it("are stored hashed, and count only when whole", async () => {
    const site = await serve({ catalog: new Plant().catalog() });
    const { key } = await site.as("ana");
    expect(JSON.stringify(await site.service.store.tables.select("SELECT * FROM records"))).not.toContain(
      key.slice(-64),
    );
    const altered = key.slice(0, -1) + (key.endsWith("0") ? "1" : "0");
    expect(await statusOf(createClient({ url: site.url, key: altered }).me())).toBe(401);
  });

  it("let a delegate act for a user, on the record, but never as two people", async () => {
    const plant = new Plant();
    const site = await serve({ catalog: plant.catalog() });
    const roles = ["technician", "supervisor", "auditor", "approver"];
    const [portal, ana] = [await site.as("portal", roles, { delegate: true }), await site.as("ana", roles)];
    const portalFor = (onBehalfOf: string): RumoClient => createClient({ url: site.url, key: portal.key, onBehalfOf });
    expect(await statusOf(createClient({ url: site.url, key: ana.key, onBehalfOf: "bia" }).me())).toBe(403);

    for (const goal of ["release", "note"]) {
      const run = await start(portalFor("joão"), goal);
      expect((await ana.events(run.runId)).events[0]).toMatchObject({ principal: { user: "joão", via: "portal" } });
      expect(await statusOf(approve(portalFor("bia"), run))).toBe(403);
      expect(await statusOf(approve(portal, run))).toBe(403);
      expect(await statusOf(approve(portalFor("bia"), await start(portal, goal)))).toBe(403);
    }
    const payment = await start(ana, "pay");
    const halfApproved = await approve(portalFor("bia"), payment);
    expect(await statusOf(approve(portalFor("caio"), halfApproved))).toBe(409);
    expect(plant.writes).toEqual([]);
    expect((await approve(portalFor("bia"), await start(ana, "release"))).status).toBe("COMPLETED");
  });

  it("leave a waiting run unable to write once revoked, whichever process approves it", async () => {
    const plant = new Plant();
    const catalog = plant.catalog();
    const site = await serve({ catalog });
    const [ana, bia] = [await site.as("ana", ["technician"]), await site.as("bia", ["supervisor", "admin"])];
    const [first, second] = [await start(ana, "release"), await start(ana, "release", "p2")];
    await bia.revokeKey(ana.keyId);
    expect((await approve(bia, first)).error?.code).toBe("AUTHORITY_REVOKED");

    const other = await createRumo({ catalog, db: site.db });
    onTestFinished(() => other.close());
    const approval = {
      tenant: "acme",
      user: "bia",
      roles: ["supervisor"],
      fingerprint: second.confirmation?.fingerprint ?? "",
    };
    expect((await other.approve(second.runId, approval)).error?.code).toBe("AUTHORITY_REVOKED");
    expect(plant.writes).toEqual([]);
  });

  it("take their approvals with them when revoked", async () => {
    const plant = new Plant();
    const site = await serve({ catalog: plant.catalog() });
    const [bia, caio] = [await site.as("bia", ["supervisor"]), await site.as("caio", ["auditor", "admin"])];
    const halfApproved = await approve(bia, await start(await site.as("ana"), "pay"));
    await caio.revokeKey(bia.keyId);
    expect((await approve(caio, halfApproved)).status).toBe("AWAITING_CONFIRMATION");
    expect(plant.writes).toEqual([]);
  });
});

describePostgres("keys", (newDatabase) => {
  it("stop working on every node once revoked", async () => {
    const options = { catalog: new Plant().catalog(), db: await newDatabase() };
    const [one, two] = await Promise.all([serve(options), serve(options)]);
    const [ana, root] = [await one.as("ana"), await two.as("root", ["admin"])];
    await ana.me();
    await root.revokeKey(ana.keyId);
    await eventually(async () => expect(await statusOf(ana.me())).toBe(401));
  });
});
