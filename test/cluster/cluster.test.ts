import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { WorkflowHandle } from "@temporalio/client";
import { expect, it } from "vitest";
import type { CatalogDefinition } from "../../src/index.js";
import { revokeKey } from "../../src/store/api-keys.js";
import { callsOf, newClient, noticeIn, Shop } from "../gateway/harness.js";
import { ALLOW_ALL, deferred, logged, open } from "../runs/harness.js";
import { approve, Plant, refusalOf, serve, start } from "../server/harness.js";
import { tempProject } from "../support/cli.js";
import { freePort } from "../support/servers.js";
import { type Cluster, clientOf, describeCluster, eventually, payloadsIn, work } from "./harness.js";

async function workflowOf(cluster: Cluster, runId: string): Promise<WorkflowHandle> {
  return (await clientOf(cluster)).workflow.getHandle(`${cluster.temporal.taskQueue}/${runId}`);
}

describeCluster("a cluster", (newCluster) => {
  it("drives agents' calls at the service, which has their tools, and not at a worker", async () => {
    const cluster = await newCluster();
    const shop = new Shop();
    const catalog = { servers: [shop.entry()], tools: { pay: {} } } as CatalogDefinition;
    const site = await serve({ ...cluster, catalog });
    await work({ ...cluster, catalog });
    const [agent, ana] = [await site.as("ana", [], { agent: true }), await site.as("ana")];
    const approved = async ({ runId = "" }: { runId?: string }): Promise<string> => {
      await ana.approve(runId, { fingerprint: (await ana.show(runId)).confirmation?.fingerprint ?? "" });
      return runId;
    };

    const runId = await approved(await agent.call("pay"));
    expect(await agent.call("pay")).toMatchObject({ rumo: "PROCEED", runId });
    expect((await agent.reportOutcome(runId, { result: 1 })).status).toBe("COMPLETED");

    const client = newClient({});
    const requestInit = { headers: { authorization: `Bearer ${agent.key}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL(`${site.url}/v1/gateway`), { requestInit }));
    const { call } = callsOf(client);
    const result = await call("rumo_result", { runId: await approved(noticeIn(await call("pay", { sum: 1 }))) });
    expect([result.isError ?? false, shop.payments.length]).toEqual([false, 1]);
  });

  it("calls handlers on workers alone, gives Temporal only ids, and takes no signal for an approval", async () => {
    const cluster = await newCluster();
    const [atServer, atWorker] = [new Plant(), new Plant()];
    const site = await serve({ ...cluster, catalog: atServer.catalog() });
    await work({ ...cluster, catalog: atWorker.catalog() });
    const asked = await start(await site.as("ana", ["technician"]), "release", "secret-permit");
    const workflow = await workflowOf(cluster, asked.runId);
    const turns = async (): Promise<number> =>
      (await workflow.fetchHistory()).events?.filter((event) => event.activityTaskCompletedEventAttributes).length ?? 0;
    await eventually(async () => expect(await turns()).toBeGreaterThan(0));
    const before = await turns();
    await workflow.signal("wake");
    await eventually(async () => expect(await turns()).toBeGreaterThan(before));
    expect(atWorker.writes).toEqual([]);

    expect((await approve(await site.as("bia", ["supervisor"]), asked)).status).toBe("COMPLETED");
    await workflow.result();
    expect([atServer.reads, atServer.writes, atWorker.writes]).toEqual([[], [], ["secret-permit"]]);
    const payloads = payloadsIn(await workflow.fetchHistory());
    expect(payloads).toContainEqual({ tenant: "acme", runId: asked.runId });
    expect(JSON.stringify(payloads)).not.toMatch(/secret-permit|ana|bia/);
  });

  it("loses no run that was accepted while Temporal could not be reached", async () => {
    const cluster = await newCluster();
    const plant = new Plant();
    const temporal = { ...cluster.temporal, address: `127.0.0.1:${await freePort()}` };
    const site = await serve({ ...cluster, temporal, catalog: plant.catalog() });
    const ana = await site.as("ana");
    const { runId } = await ana.run("send", { input: { id: "p1" } });
    await eventually(() => expect(site.logged.join()).toContain("TEMPORAL_UNAVAILABLE"));
    expect(plant.reads).toEqual([]);

    await work({ ...cluster, catalog: plant.catalog() });
    await eventually(async () => expect((await ana.show(runId)).status).toBe("COMPLETED"));
    expect(plant.writes).toEqual(["p1"]);
  });

  it("bounds a tenant's queue, and writes nothing for a key revoked while its run queued", async () => {
    const cluster = await newCluster();
    const plant = new Plant();
    const catalog = plant.catalog({ limits: { quota: { maxQueuedRuns: 2 } } });
    const site = await serve({ ...cluster, catalog });
    const [ana, bia] = [await site.as("ana"), await site.as("bia")];
    const revoked = await ana.run("send", { input: { id: "revoked" } });
    const kept = await bia.run("send", { input: { id: "kept" } });
    expect(await refusalOf(bia.run("send", { input: { id: "p3" } }))).toMatchObject({ status: 429 });
    await revokeKey(site.service.store, "acme", ana.keyId);

    await work({ ...cluster, catalog });
    await eventually(async () => expect((await bia.show(revoked.runId)).error?.code).toBe("AUTHORITY_REVOKED"));
    await eventually(async () => expect((await bia.show(kept.runId)).status).toBe("COMPLETED"));
    expect(plant.writes).toEqual(["kept"]);
  });

  it("keeps a tenant to its active runs, and lets another's by", async () => {
    const cluster = await newCluster();
    const plant = new Plant();
    const catalog = plant.catalog({ limits: { quota: { maxActiveRuns: 1 } } });
    const site = await serve({ ...cluster, catalog });
    await work({ ...cluster, catalog });
    const letGo = plant.hold("slow");
    const ana = await site.as("ana");
    for (let count = 0; count < 3; count++) await ana.run("look", { input: { id: "slow" } });
    await eventually(() => expect(plant.reads).toContain("slow"));
    expect((await start(await site.as("zé", [], { tenant: "other" }), "look", "quick")).status).toBe("COMPLETED");
    expect(plant.reads).toEqual(["slow", "quick"]);
    letGo();
    await eventually(() => expect(plant.reads).toHaveLength(4));
  });

  it("leaves a run to the worker that has its goal", async () => {
    const cluster = await newCluster();
    const plant = new Plant();
    const site = await serve({ ...cluster, catalog: plant.catalog() });
    await work({ ...cluster, catalog: { ...plant.catalog(), goals: [] } });
    const ana = await site.as("ana");
    const { runId } = await ana.run("send", { input: { id: "p1" } });
    const stored = await ana.events(runId);
    const workflow = await workflowOf(cluster, runId);
    await eventually(async () => {
      const { events } = await workflow.fetchHistory();
      expect(events?.filter((event) => event.activityTaskCompletedEventAttributes).length).toBeGreaterThan(1);
    });
    expect(await ana.events(runId)).toEqual(stored);

    await work({ ...cluster, catalog: plant.catalog() });
    await eventually(async () => expect((await ana.show(runId)).status).toBe("COMPLETED"));
    expect(plant.writes).toEqual(["p1"]);
  });

  it("undoes a last write that was in flight when a cancel was accepted", async () => {
    const cluster = await newCluster();
    const { write, calls } = logged();
    const [sending, sent] = [deferred(), deferred()];
    const pay = write("pay", { provides: ["paid"], effect: "compensatable", compensation: "refund" }, () => {
      sending.resolve();
      return sent.promise;
    });
    const goals = [{ id: "pay", achieve: ["paid"] }];
    const catalog = { capabilities: [pay, write("refund", {})], goals, policies: ALLOW_ALL };
    const rumo = await open(catalog, cluster);
    await work({ ...cluster, catalog: catalog as CatalogDefinition });
    const { runId } = await rumo.run("pay", { until: "stored" });
    await sending.promise;
    await rumo.cancel(runId, { until: "stored" });
    sent.resolve();
    await eventually(async () => expect((await rumo.show(runId)).status).toBe("CANCELLED"));
    expect(calls).toEqual(["pay", "refund"]);
  });

  it("holds a pool across workers", async () => {
    const cluster = await newCluster();
    const busy = { now: 0, most: 0, workers: new Set<number>() };
    const catalogOf = (worker: number) => {
      const press = async (): Promise<boolean> => {
        busy.workers.add(worker);
        busy.most = Math.max(busy.most, ++busy.now);
        await sleep(250);
        return busy.now-- > 0;
      };
      return {
        capabilities: [{ id: "press", provides: ["done"], uses: { presses: 1 }, run: press }],
        pools: [{ id: "presses", capacity: 1 }],
        goals: [{ id: "main", achieve: ["done"] }],
        policies: ALLOW_ALL,
      };
    };
    for (const worker of [1, 2]) await work({ ...cluster, catalog: catalogOf(worker) });
    const rumo = await open(catalogOf(0), cluster);
    // Temporal chooses the worker, so this goes on until one round has had both.
    while (busy.workers.size < 2) {
      busy.workers.clear();
      const runs = await Promise.all(Array.from({ length: 8 }, () => rumo.run("main")));
      expect(runs.map(({ status }) => status)).toEqual(Array(8).fill("COMPLETED"));
    }
    expect([busy.most, [...busy.workers].sort()]).toEqual([1, [1, 2]]);
  });

  it("lets a stopping worker end its write, and another carry on", async () => {
    const cluster = await newCluster();
    const plant = new Plant();
    const write = { id: "first", provides: ["a"], run: () => plant.writes.push("first") && held };
    const catalog = {
      capabilities: [write, { id: "second", requires: ["a"], provides: ["b"], run: () => plant.writes.push("second") }],
      goals: [{ id: "main", achieve: ["b"] }],
      policies: ALLOW_ALL,
    };
    let letGo = (): void => undefined;
    const held = new Promise<boolean>((resolve) => {
      letGo = () => resolve(true);
    });
    const worker = await work({ ...cluster, catalog });
    const rumo = await open(catalog, cluster);
    const { runId } = await rumo.run("main", { until: "stored" });
    await eventually(() => expect(plant.writes).toEqual(["first"]));
    const closing = worker.close();
    await sleep(100);
    letGo();
    await closing;
    expect(plant.writes).toEqual(["first"]);

    await work({ ...cluster, catalog });
    expect([(await rumo.resume(runId)).status, plant.writes]).toEqual(["COMPLETED", ["first", "second"]]);
  });

  it("has its workers follow a changed catalog, and at once after a signal", async () => {
    const cluster = await newCluster();
    const catalogOf = (policy: string, price: number): string =>
      JSON.stringify({
        capabilities: [
          { id: "ask", provides: ["go"], run: { human: { question: "Go on?" } } },
          { id: "act", requires: ["go"], provides: ["done"], run: { expr: "true" } },
          { id: "quote", provides: ["price"], run: { expr: String(price) } },
        ],
        goals: [
          { id: "quote", achieve: ["price"] },
          { id: "ask", achieve: ["done"] },
        ],
        policies: [{ text: policy }],
      });
    const permit = "permit (principal, action, resource);";
    const catalog = join(tempProject({ "rumo.json": catalogOf(permit, 1) }), "rumo.json");
    const watching = await work({ ...cluster, catalog });
    const rumo = await open(undefined, { ...cluster, catalog });
    writeFileSync(catalog, catalogOf(permit, 2));
    await rumo.reload();
    await eventually(async () => expect((await rumo.run("quote")).outputs).toEqual({ price: 2 }));
    const { runId } = await rumo.run("ask");
    await watching.close();

    await work({ ...cluster, catalog, upkeepMs: 3_600_000 });
    writeFileSync(catalog, catalogOf(`${permit} forbid (principal, action == Action::"act", resource);`, 2));
    expect((await rumo.signal(runId, "POLICY_CHANGED")).status).toBe("FAILED");
  });
});
