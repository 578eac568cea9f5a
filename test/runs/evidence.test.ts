import { describe, expect, it } from "vitest";
import { ALLOW_ALL, approve, logged, open, REQUESTER, SUPERVISED, tempDb } from "./harness.js";

function permits(overrides: object = {}, check: object = {}) {
  const log = logged();
  const permit = { employee: "E1" };
  const shared = { readsPrincipal: false };
  const catalog = {
    capabilities: [
      log.read("get", { requires: ["id"], provides: ["permit"], resource: "permit/${facts.id}", ...shared }, () => ({
        ...permit,
      })),
      log.read("check", { requires: ["permit"], provides: ["training"], latencyMs: 500, ...shared, ...check }),
      log.write("edit", { requires: ["id"], provides: ["edited"], resource: "permit/${facts.id}" }),
      log.write("release", { requires: ["id"], provides: ["released"] }),
    ],
    facts: [{ id: "training", maxAgeMs: 600_000 }],
    constraints: [{ id: "trained", before: "release", expression: 'facts.training.ok && facts.permit.employee != ""' }],
    goals: [
      { id: "assess", inputs: ["id"], achieve: ["permit", "training"] },
      { id: "edit", inputs: ["id"], achieve: ["edited"] },
      { id: "release", inputs: ["id"], achieve: ["released"] },
    ],
    policies: ALLOW_ALL,
    ...overrides,
  };
  return { ...log, permit, catalog };
}

const input = { id: "WP-1" };

describe("evidence", () => {
  it("spares a later run the call", async () => {
    const { catalog, count } = permits();
    const rumo = await open(catalog);
    await rumo.run("assess", { input });
    const run = await rumo.run("assess", { input, user: "someone else" });
    expect(run.steps.map((step) => step.capabilityId)).toContain("reuse:training");
    expect([run.outputs.training, count("check")]).toEqual([{ ok: true }, 1]);
    expect((await rumo.explain(run.runId)).reproduction.reproduced).toBe(true);
  });

  it.each([
    ["other inputs", {}, {}, { input: { id: "WP-2" } }],
    ["another tenant", {}, {}, { input, tenant: "other" }],
    ["another principal, if it depends on who asks", {}, { readsPrincipal: true }, { input, user: "other" }],
    [
      "a policy that wants it fresh",
      { policies: [...ALLOW_ALL, { text: "forbid (principal, action, resource) when { context.reusedEvidence };" }] },
      {},
      { input },
    ],
  ])("does not serve %s", async (_what, overrides, check, later) => {
    const { catalog, count } = permits(overrides, check);
    const rumo = await open(catalog);
    await rumo.run("assess", { input });
    expect((await rumo.run("assess", later)).status).toBe("COMPLETED");
    expect(count("check")).toBe(2);
  });

  it("falls when a fact that it came from is read again and differs", async () => {
    const { catalog, permit, inputs } = permits();
    const rumo = await open(catalog);
    await rumo.run("assess", { input });
    permit.employee = "E2";
    expect((await rumo.run("assess", { input })).status).toBe("COMPLETED");
    expect(inputs.check).toEqual([{ permit: { employee: "E1" } }, { permit: { employee: "E2" } }]);
  });

  it("falls when its resource is written", async () => {
    const { catalog, count } = permits();
    const rumo = await open(catalog);
    for (const goal of ["assess", "edit", "assess"]) await rumo.run(goal, { input });
    expect(count("check")).toBe(2);
  });

  it("falls when its capability changes", async () => {
    const db = tempDb();
    await (await open(permits().catalog, { db })).run("assess", { input });
    const changed = permits({}, { version: "2" });
    await (await open(changed.catalog, { db })).run("assess", { input });
    expect(changed.count("check")).toBe(1);
  });

  it.each([
    ["E1", 1],
    ["E2", 2],
  ])("is relied on after a wait only while what it came from stands (%s)", async (employee, checks) => {
    const { catalog, permit, count } = permits({ policies: SUPERVISED });
    const rumo = await open(catalog);
    const run = await rumo.run("release", { input, ...REQUESTER });
    permit.employee = employee;
    expect((await approve(rumo, run)).status).toBe("COMPLETED");
    expect([count("get"), count("check")]).toEqual([2, checks]);
  });
});

describe("a simulation", () => {
  it("reads, but writes and stores nothing, even where policy asks for nobody", async () => {
    const { catalog, calls } = permits();
    const rumo = await open(catalog);
    const simulation = await rumo.simulate("release", { input });
    expect(simulation).toMatchObject({ mode: "SIMULATION", verdict: "WOULD_PROCEED", impact: { records: 1 } });
    expect(calls).toEqual(["get", "check"]);
    expect(await rumo.runs()).toEqual({ runs: [] });
  });

  it("takes supposed facts, and capabilities supposed to be down", async () => {
    const { catalog, count } = permits();
    const rumo = await open(catalog);
    const untrained = await rumo.simulate("release", { input, suppose: { training: { ok: false } } });
    expect(untrained).toMatchObject({
      verdict: "WOULD_FAIL",
      supposed: ["training"],
      error: { constraintId: "trained" },
    });
    expect((await rumo.simulate("release", { input, down: ["check"] })).verdict).toBe("NO_PLAN");
    expect(count("check")).toBe(0);
  });
});
