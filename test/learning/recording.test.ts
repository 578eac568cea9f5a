import { existsSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { type AgentOperationalEvent, Refused } from "../../src/index.js";
import { EventBuffer } from "../../src/learning/events/buffer.js";
import { ALLOW_ALL, AT_ONCE, approve, logged, open, REQUESTER, reset, SUPERVISED, tempDb } from "../runs/harness.js";
import { type Holder, Plant, serve } from "../server/harness.js";
import { describeStores } from "../store/databases.js";
import { runCli, tempProject } from "../support/cli.js";
import { jsonLines, ok, said, task } from "./memory-support.js";

const { read, write } = logged();
const RELEASE = {
  capabilities: [
    read("get", { provides: ["permit"], domain: "safety" }),
    write("permit.release", { requires: ["permit"], provides: ["released"] }),
  ],
  goals: [{ id: "release", achieve: ["released"] }],
  policies: SUPERVISED,
};

describeStores("Rumo's own runs", (newDatabase) => {
  it("become tasks, in any process, as far as they have got", async () => {
    const db = await newDatabase();
    const [rumo, reader] = [await open(RELEASE, { db }), await open(undefined, { db })];
    const [first, second] = [await rumo.run("release", REQUESTER), await rumo.run("release", REQUESTER)];
    await rumo.run("release", { ...REQUESTER, tenant: "other" });
    expect(await reader.learn.report()).toMatchObject({ tasks: 2, outcomes: { UNRESOLVED: 2 } });

    await approve(rumo, first);
    await rumo.reject(second.runId, { user: "bia", roles: ["supervisor"] });
    const [report, again] = await Promise.all([reader.learn.report(), rumo.learn.report()]);
    expect(again).toEqual(report);
    expect(report).toMatchObject({
      outcomes: { SUCCESS: 1, CANCELLED: 1 },
      rates: { firstPass: 0.5, deterministicResolution: 1 },
      domains: [{ id: "safety" }, { id: "permit" }],
      capabilities: [
        { id: "get", invocations: 2, retryRate: 0 },
        { id: "permit.release", invocations: 1, confirmationRate: 1, cancellationRate: 0.5 },
      ],
      dropped: { invalid: 0 },
    });
    expect((await reader.learn.report({ tenant: "other" })).tasks).toBe(1);
  });
});

describe("a run", () => {
  it("joins the task that its context names", async () => {
    const rumo = await open({ ...RELEASE, policies: ALLOW_ALL });
    rumo.learn.record(task("c1", [said("libere a PT")])[0] as AgentOperationalEvent);
    const { runId } = await rumo.run("release", { context: { correlationId: "c1", ui: { page: "permits" } } });
    expect((await rumo.learn.task(runId)).task).toMatchObject({
      taskId: "c1",
      initialMessage: "libere a PT",
      interfaces: ["permits"],
      normalizedIntent: { intentId: "release" },
      finalOutcome: "SUCCESS",
    });
  });

  it("shows its retries, causes of failure and compensations, which are no feedback", async () => {
    let calls = 0;
    const rumo = await open({
      capabilities: [
        read("flaky", { provides: ["a"], retry: AT_ONCE }, () => (calls++ === 0 ? reset() : 1)),
        write("book", { requires: ["a"], provides: ["b"], effect: "compensatable", compensation: "unbook" }),
        write("unbook", {}),
        write("pay", { requires: ["b"], provides: ["c"] }, () => Promise.reject(new Refused("no funds"))),
      ],
      goals: [{ id: "trip", achieve: ["c"] }],
      policies: ALLOW_ALL,
    });
    await rumo.run("trip");
    const report = await rumo.learn.report();
    expect(report).toMatchObject({ outcomes: { FAILED: 1 }, feedback: { weakNegative: 0 } });
    expect(Object.fromEntries(report.capabilities.map((each) => [each.id, each]))).toMatchObject({
      flaky: { invocations: 2, retryRate: 0.5, mainReason: "NETWORK" },
      book: { undoRate: 1 },
      pay: { failures: 1, mainReason: "BUSINESS_RULE" },
    });
  });

  it("shows a denial by policy once", async () => {
    const text = 'permit (principal, action, resource); forbid (principal, action, resource == Resource::"locked");';
    const rumo = await open({
      capabilities: [
        read("find", { provides: ["name"] }, () => "locked"),
        write("change", { requires: ["name"], provides: ["done"], resource: "${facts.name}" }),
      ],
      goals: [{ id: "change", achieve: ["done"] }],
      policies: [{ text }],
    });
    await rumo.run("change");
    const { policyDenials, capabilities } = await rumo.learn.report();
    expect(policyDenials).toBe(1);
    expect(capabilities.find((each) => each.policyDenials > 0)?.id).toBe("change");
  });
});

it("creates no database to report on nothing", async () => {
  const db = tempDb();
  expect(await (await open(undefined, { db })).learn.report()).toMatchObject({ tasks: 0, rates: { completion: 0 } });
  expect(existsSync(db)).toBe(false);
});

describe("record", () => {
  it("never throws, and the report counts what it could not keep", async () => {
    const db = tempDb();
    const rumo = await open(undefined, { db });
    const circular: Record<string, unknown> = {};
    circular.self = circular;
    for (const event of [undefined, circular, { tenantId: 7 }, { eventId: "no more" }])
      rumo.learn.record(event as never);
    const taken = Array.from({ length: 10_004 }, (_, index) =>
      task(`t${index % 500}`, [ok("a")], { eventId: `e${index}` }),
    )
      .flat()
      .filter((event) => rumo.learn.record(event));
    await rumo.close();
    expect(taken).toHaveLength(9999);
    const report = await (await open(undefined, { db })).learn.report();
    expect(report).toMatchObject({ events: 9999, dropped: { overflowed: 5, invalid: 4 } });
  });

  it("holds its events while the store is down", async () => {
    const written: string[] = [];
    let isDown = true;
    const buffer = new EventBuffer(
      async (_, { events }) => void (isDown ? reset() : written.push(...events)),
      () => undefined,
    );
    buffer.add("t", 1);
    await expect(buffer.flush()).rejects.toThrow();
    buffer.add("t", 2);
    isDown = false;
    await buffer.close();
    expect(written).toEqual(["1", "2"]);
  });
});

it("takes batches over HTTP, within the credential's tenant and in its name", async () => {
  const site = await serve({ catalog: new Plant().catalog() });
  const [ana, relay] = [await site.as("ana"), await site.as("relay", [], { delegate: true })];
  const stranger = await site.as("ana", [], { tenant: "beta" });
  const call = async ({ key }: Holder, path: string, body?: object) => {
    const request = { method: body ? "POST" : "GET", headers: { authorization: `Bearer ${key}` } };
    const response = await fetch(`${site.url}/v1/learning/${path}`, { ...request, body: JSON.stringify(body) });
    return { status: response.status, body: await response.json() };
  };
  const events = [...task("a/1", [ok("a")]), ...task("x", [ok("a")], { tenantId: "beta" })];
  expect((await call(ana, "events", { events })).body).toMatchObject({ imported: 1, problems: [{ index: 1 }] });
  const others = { events: task("b", [ok("a")], { userId: "bia" }) };
  expect([(await call(ana, "events", others)).status, (await call(relay, "events", others)).status]).toEqual([
    403, 200,
  ]);
  expect((await call(ana, "report?every=day&since=2026-01-01")).body).toMatchObject({ series: [{ tasks: 2 }] });
  expect((await call(ana, "mining")).body).toMatchObject({ cases: 2 });
  expect((await call(ana, "tasks/a%2F1")).body).toMatchObject({ task: { userId: "ana" } });
  expect((await call(stranger, "tasks/b")).status).toBe(404);
  expect((await call(stranger, "report")).body).toMatchObject({ tasks: 0 });
  expect((await call(ana, "erasures", { subject: "bia" })).status).toBe(403);
});

it("imports and reports from the command line, with no catalog", async () => {
  const cwd = tempProject({ "events.jsonl": `${jsonLines(task("t", [ok("a", 5)]))}oops\n` });
  const imported = await runCli(["learn", "import", "events.jsonl", "--db", "x.db", "--json"], { cwd });
  expect(imported.status).toBe(2);
  expect(imported.json()).toMatchObject({ imported: 1, error: { diagnostics: [{ line: 2 }] } });
  expect((await runCli(["learn", "report", "--db", "x.db"], { cwd })).stdout).toMatch(/Completion +100\.0%/);
});
