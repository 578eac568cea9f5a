import { expect, onTestFinished, test } from "vitest";
import { codesOf } from "../asking/support.js";
import { ALLOW_ALL, open } from "../runs/harness.js";
import { type Responder, startLoopback } from "../support/loopback.js";

const REQUEST = { user: "ana", roles: ["clerk", "admin"], input: { person: "E-1" } };
const AGENTS = ["fast", "other", "backup"];
const ENROL = {
  id: "enrol",
  requires: ["person"],
  provides: ["enrolled"],
  agents: AGENTS,
  run: { agent: "Enrol ${facts.person}" },
};

async function delegating(respond?: Responder) {
  const server = await startLoopback(respond);
  onTestFinished(() => server.close());
  const rumo = await open({
    services: AGENTS.map((id) => ({
      id,
      url: `${server.url}/${id}`,
      headers: { "x-admin": "${'admin' in principal.roles}" },
    })),
    agents: AGENTS.map((id, index) => ({
      id,
      service: id,
      roles: ["clerk", "auditor"],
      latencyMs: index * 10,
      fallback: id === "fast" ? ["backup"] : [],
    })),
    capabilities: [ENROL],
    goals: [{ id: "g", inputs: ["person"], achieve: ["enrolled"] }],
    policies: ALLOW_ALL,
  });
  return { rumo, requests: server.requests };
}

test("a task carries its deadline, time-out, priority and key, and only the shared roles", async () => {
  const { rumo, requests } = await delegating(() => ({ json: { seat: 4 } }));
  const run = await rumo.run("g", { ...REQUEST, priority: 7, deadlineMs: 20_000, credentialId: "key-1" });
  expect(run).toMatchObject({ outputs: { enrolled: { seat: 4 } }, writes: [{ outcome: "applied" }] });
  const [request] = requests;
  const task = request?.json as Record<string, unknown>;
  expect(task).toMatchObject({ agent: "fast", task: "Enrol E-1", input: { person: "E-1" }, priority: 7 });
  expect(task.principal).toEqual({ tenant: "default", user: "ana", roles: ["clerk"] });
  expect(task.deadline).toBe(new Date(Date.parse(run.createdAt) + 20_000).toISOString());
  expect(task.timeoutMs).toBeLessThanOrEqual(20_000);
  expect(request?.headers).toMatchObject({ "idempotency-key": task.idempotencyKey, "x-admin": "false" });
  const { events } = await rumo.events(run.runId);
  expect(events.find(({ type }) => type === "PLAN_STEP_COMPLETED")).toMatchObject({ untrusted: true });
});

test("a refused task goes only to the registered fallback", async () => {
  const { rumo, requests } = await delegating(() => ({ status: 409 }));
  expect((await rumo.run("g", REQUEST)).status).toBe("FAILED");
  expect(requests.map(({ path }) => path)).toEqual(["/fast", "/backup"]);
});

test("a task that may have been done goes to no other agent", async () => {
  const { rumo, requests } = await delegating(() => "reset");
  expect(await rumo.run("g", REQUEST)).toMatchObject({ status: "REQUIRES_REVIEW", writes: [{ outcome: "inDoubt" }] });
  expect(requests).toHaveLength(1);
});

test.each([
  ["MISSING_KEY", { agents: [] }],
  ["MISSING_KEY", { agents: ["idle"] }],
  ["CONFLICTING_KEYS", { agents: [], run: { command: ["true"] }, dryRun: { agent: "Try" } }],
])("the catalog reports %s for %j", async (code, fields) => {
  expect(await codesOf(open({ agents: [{ id: "idle" }], capabilities: [{ ...ENROL, ...fields }] }))).toContain(code);
});
