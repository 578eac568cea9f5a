import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Worker } from "@temporalio/worker";
import { expect, it } from "vitest";
import type { CatalogDefinition, Rumo, Run } from "../../src/index.js";
import { ALLOW_ALL, deferred, logged, open } from "../runs/harness.js";
import { type Cluster, clientOf, describeCluster, eventually, payloadsIn, work } from "./harness.js";

/** With no sweep to fall back on, only Temporal can move a run. */
const NO_SWEEP = { upkeepMs: 3_600_000 };

function shop() {
  const { read, write, inputs } = logged();
  const held = deferred();
  let polls = 0;
  const catalog = {
    capabilities: [
      write("pay", { requires: ["id"], provides: ["paid"] }),
      write("hold", { provides: ["held"] }, () => held.promise.then(() => true)),
      read("poll", { provides: ["ready"], poll: { while: "result < 2", everyMs: 1500 } }, () => ++polls),
      { id: "ask", provides: ["reply"], run: { human: { question: "Go on?" } } },
    ],
    goals: [
      { id: "pay", inputs: ["id"], achieve: ["paid"] },
      { id: "hold", achieve: ["held"] },
      { id: "poll", achieve: ["ready"] },
      { id: "ask", achieve: ["reply"] },
    ],
    policies: ALLOW_ALL,
  } as CatalogDefinition;
  const paid = (): string[] => ((inputs.pay ?? []) as { id: string }[]).map(({ id }) => id).sort();
  return { catalog, paid, polls: () => polls, letGo: () => held.resolve() };
}

const pay = (rumo: Rumo, id: string): Promise<Run> => rumo.run("pay", { input: { id }, until: "stored" });
const statusOf = async (rumo: Rumo, { runId }: Run): Promise<string> => (await rumo.show(runId)).status;

async function workflowsOf(cluster: Cluster, type: string): Promise<string[]> {
  const query = `TaskQueue = '${cluster.temporal.taskQueue}' AND WorkflowType = '${type}'`;
  const ids: string[] = [];
  for await (const { workflowId } of (await clientOf(cluster)).workflow.list({ query })) ids.push(workflowId);
  return ids;
}

/** Stores runs that Temporal does not hear of, and has one sweep hand them over together. */
async function asOneGroup(cluster: Cluster, catalog: object, goals: readonly string[]): Promise<[Rumo, ...Run[]]> {
  const unheard = await open(catalog, {
    ...cluster,
    temporal: { ...cluster.temporal, taskQueue: crypto.randomUUID() },
  });
  const runs: Run[] = [];
  for (const goal of goals)
    runs.push(await unheard.run(goal, { input: goal === "pay" ? { id: "p" } : {}, until: "stored" }));
  const rumo = await open(catalog, cluster);
  expect(await rumo.recover()).toMatchObject({ resumed: goals.length });
  return [rumo, ...runs];
}

describeCluster("a workflow that was begun before there were groups", (newCluster) => {
  it("replays: a wait, a signal, and two sleeps", async () => {
    const lines = readFileSync(new URL("histories/run.jsonl", import.meta.url), "utf8")
      .trim()
      .split("\n");
    const history = { events: lines.map((line): unknown => JSON.parse(line)) };
    // A worker installs the SDK's runtime, which a replay would otherwise do in its own way.
    await work({ ...(await newCluster()), catalog: shop().catalog });
    const workflowsPath = fileURLToPath(new URL("../../src/engines/temporal/workflow.ts", import.meta.url));
    await expect(Worker.runReplayHistory({ workflowsPath }, history)).resolves.toBeUndefined();
  });
});

describeCluster("runs that come together", (newCluster) => {
  it("share a few workflows, which hold only ids, even if their caller closes at once", async () => {
    const cluster = await newCluster();
    const { catalog, paid } = shop();
    const rumo = await open(catalog, cluster);
    const ids = Array.from({ length: 120 }, (_, index) => `secret-${index}`).sort();
    await Promise.all(ids.map((id) => pay(rumo, id)));
    await rumo.close();
    await work({ ...cluster, catalog, ...NO_SWEEP });
    await eventually(() => expect(paid()).toEqual(ids));

    const groups = await workflowsOf(cluster, "rumoGroup");
    expect(groups.length + (await workflowsOf(cluster, "rumoRun")).length).toBeLessThan(ids.length / 3);
    const group = (await clientOf(cluster)).workflow.getHandle(groups[0] ?? "");
    await group.result();
    const payloads = payloadsIn(await group.fetchHistory());
    expect(payloads).toContainEqual(expect.objectContaining({ tenant: "default", runIds: expect.any(Array) }));
    expect([JSON.stringify(payloads).includes("secret"), paid()]).toEqual([false, ids]);
  });

  it("do not wait for one another, to end, to sleep or to be answered", async () => {
    const cluster = await newCluster();
    const { catalog, letGo } = shop();
    await work({ ...cluster, catalog, ...NO_SWEEP });
    const [rumo, ...runs] = await asOneGroup(cluster, catalog, ["hold", "pay", "poll", "ask"]);
    const statuses = (): Promise<string[]> => Promise.all(runs.map((run) => statusOf(rumo, run)));
    await eventually(async () =>
      expect(await statuses()).toEqual(["RUNNING", "COMPLETED", "COMPLETED", "WAITING_HUMAN"]),
    );
    await rumo.answer(runs[3]?.runId ?? "", { answer: "yes" });
    letGo();
    await eventually(async () => expect(await statuses()).toEqual(Array(4).fill("COMPLETED")));
  });

  it("keep their timers when every worker has gone", async () => {
    const cluster = await newCluster();
    const { catalog, polls, paid } = shop();
    const worker = await work({ ...cluster, catalog, ...NO_SWEEP });
    const [rumo, sleeper] = await asOneGroup(cluster, catalog, ["poll", "pay"]);
    await eventually(() => expect([polls(), paid()]).toEqual([1, ["p"]]));
    await worker.close();
    await work({ ...cluster, catalog, ...NO_SWEEP });
    await eventually(async () => expect(await statusOf(rumo, sleeper as Run)).toBe("COMPLETED"));
    expect(paid()).toEqual(["p"]);
  });

  it("are each left to a worker that has their goal", async () => {
    const cluster = await newCluster();
    const { catalog, paid } = shop();
    await work({ ...cluster, catalog: { ...catalog, goals: catalog.goals?.slice(1) }, ...NO_SWEEP });
    const [rumo, payment, question] = await asOneGroup(cluster, catalog, ["pay", "ask"]);
    await eventually(async () => expect(await statusOf(rumo, question as Run)).toBe("WAITING_HUMAN"));
    expect(paid()).toEqual([]);
    await work({ ...cluster, catalog, ...NO_SWEEP });
    await eventually(async () => expect(await statusOf(rumo, payment as Run)).toBe("COMPLETED"));
    expect(paid()).toEqual(["p"]);
  });
});
