import { describe, expect, it } from "vitest";
import type { PlanningRequest } from "../../src/model/planning.js";
import { chosen, plannerFor, printed, progressOf, selected } from "./support.js";

const inTenant = (tenant: string): Partial<PlanningRequest> => ({ principal: { tenant, user: "u", roles: [] } });

describe("agents", () => {
  async function agentFor(
    fast: object,
    request: Partial<PlanningRequest> = {},
    rest: object = {},
  ): Promise<string | undefined> {
    const { plan } = await plannerFor({
      capabilities: [{ id: "check", provides: ["x"], agents: ["fast", "standard", "backup"] }],
      agents: [
        { id: "fast", fallback: ["backup"], ...fast },
        { id: "standard", latencyMs: 50, roles: ["technician"] },
        { id: "backup", latencyMs: 90 },
      ],
      goals: [{ id: "main", achieve: ["x"] }],
      ...rest,
    });
    return selected(plan(request)).steps[0]?.agentId;
  }

  it.each([
    [{}, "fast"],
    [{ trust: 0.9 }, "standard"],
    [{ health: "degraded" }, "standard"],
    [{ health: "down" }, "standard"],
    [{ tenants: ["other"] }, "standard"],
    [{ latencyMs: 50, cost: 1 }, "standard"],
  ])("with the fastest as %o, takes %s", async (fast, expected) => {
    expect(await agentFor(fast)).toBe(expected);
  });

  it("obeys a tenant's version and the agent's authority", async () => {
    expect(await agentFor({}, {}, { tenants: [{ id: "default", agentVersions: { fast: "2" } }] })).toBe("standard");
    const policies = [{ text: 'permit (principal in Role::"technician", action, resource);' }];
    expect(await agentFor({}, {}, { policies })).toBe("standard");
  });

  it("keeps to the goal's agent, and leaves it only for a registered fallback", async () => {
    const goals = (affinity: string): object => ({ goals: [{ id: "main", achieve: ["x"], affinity }] });
    expect(await agentFor({}, {}, goals("backup"))).toBe("backup");
    expect(await agentFor({ health: "down" }, {}, goals("fast"))).toBe("backup");
    const progress = progressOf({ failed: [{ capabilityId: "check", agentId: "fast", reason: "" }] });
    expect(await agentFor({}, { progress })).toBe("backup");
  });
});

describe("tenants", () => {
  it("prefer, exclude and tighten, each for itself", async () => {
    const { plan } = await plannerFor({
      capabilities: [
        { id: "cloud.get", provides: ["x"], cost: 5 },
        { id: "local.get", provides: ["x"], latencyMs: 900 },
      ],
      tenants: [
        { id: "p", prefer: ["local.*"] },
        { id: "e", exclude: ["cloud.*"] },
        { id: "c", maxCost: 1 },
        { id: "o", objective: "MINIMIZE_COST" },
      ],
      goals: [{ id: "main", achieve: ["x"], maxCost: 10 }],
    });
    expect(chosen(plan())).toEqual(["cloud.get"]);
    for (const tenant of ["p", "e", "c", "o"]) expect(chosen(plan(inTenant(tenant)))).toEqual(["local.get"]);
  });
});

describe("templates", () => {
  const capabilities = [
    { id: "a.slow", provides: ["a"], latencyMs: 300 },
    { id: "a.fast", provides: ["a"] },
    { id: "b", provides: ["b"] },
    { id: "finish", requires: ["a", "b"], provides: ["x"] },
  ];
  const base = { capabilities, goals: [{ id: "main", achieve: ["x"] }], facts: [{ id: "a", maxAgeMs: 1000 }] };
  const template = { id: "t", goal: "main", steps: ["a.slow", "b", "finish"] };

  it("follows the highest active version, composed, with independent steps in parallel", async () => {
    const { plan } = await plannerFor({
      ...base,
      templates: [
        { ...template, version: "1.9", steps: ["a.fast", "b", "finish"] },
        { ...template, version: "1.10", steps: [{ template: "part" }, "finish"] },
        { ...template, version: "2", status: "DRAFT", steps: ["a.fast", "b", "finish"] },
        { id: "part", steps: ["a.slow", "b"] },
      ],
    });
    const result = plan();
    expect(selected(result)).toMatchObject({ strategy: "TEMPLATE", template: { id: "t", version: "1.10" } });
    expect(printed(selected(result))).toEqual(["s1 b 0-100", "s2 a.slow 0-300", "s3 finish 300-400 after s1 s2"]);
    expect(result.explanation.alternatives[0]?.reason).toContain("it is not the template's plan");
    expect(chosen(plan({ conditions: { evidence: [{ fact: "a", source: "a.slow" }] } }))).toEqual([
      "b",
      "finish",
      "reuse:a",
    ]);
  });

  it.each([
    [
      "policy",
      {
        templates: [template],
        policies: [{ text: 'permit (principal, action, resource) unless { action == Action::"a.slow" };' }],
      },
    ],
    [
      "its own constraint",
      { templates: [{ ...template, constraints: [{ id: "quick", expression: "plan.latencyMs < 300" }] }] },
    ],
  ])("falls back to search when %s rules it out", async (_, rest) => {
    const result = (await plannerFor({ ...base, ...rest })).plan();
    expect(chosen(result)).toContain("a.fast");
    expect(result.warnings[0]).toMatch(/^The template t@1 was not used/);
  });

  it.each([
    [{ by: "bo", version: "1" }, "TEMPLATE"],
    [{ by: "ana", version: "1" }, "SEARCH"],
    [{ by: "bo", version: "0" }, "SEARCH"],
  ])("with a critical step and the approval %o, plans by %s", async (approval, strategy) => {
    const reviews = [
      { stage: "evaluation", by: "bo", version: "1" },
      { stage: "security", by: "bo", version: "1" },
      { stage: "approval", ...approval },
    ];
    const critical = capabilities.map((capability) => ({ ...capability, risk: "CRITICAL" }));
    const { plan } = await plannerFor({
      ...base,
      capabilities: critical,
      templates: [{ ...template, author: "ana", reviews }],
    });
    expect(selected(plan()).strategy).toBe(strategy);
  });
});
