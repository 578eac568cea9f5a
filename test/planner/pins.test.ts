import { describe, expect, it } from "vitest";
import { newFacts } from "../../src/model/facts.js";
import { checkImpact, systemOf } from "../../src/planner/impact.js";
import { changedPins } from "../../src/planner/pins.js";
import { plannerFor, requestOf, selected } from "./support.js";
import { WORK_PERMIT } from "./work-permit-catalog.js";

const plan = selected((await plannerFor(WORK_PERMIT)).plan());
const edited = (id: string): object => ({
  capabilities: WORK_PERMIT.capabilities.map((entry) => (entry.id === id ? { ...entry, timeoutMs: 1 } : entry)),
});

describe("pins", () => {
  it.each([
    [edited("compliance.checkInternal"), []],
    [{ versions: { ui: "9" } }, []],
    [edited("permit.release"), ["CAPABILITY_CHANGED capability permit.release"]],
    [
      { constraints: WORK_PERMIT.constraints.map((rule) => ({ ...rule, expression: `${rule.expression} || true` })) },
      ["POLICY_CHANGED the guards"],
    ],
    [{ policies: [] }, ["POLICY_CHANGED the policies"]],
    [{ tenants: [{ id: "default", exclude: ["permit.*"] }] }, ["POLICY_CHANGED the limits of tenant default"]],
    [{ goals: [{ id: "main", inputs: ["permitId"], achieve: ["released"] }] }, ["WORKFLOW_CHANGED goal main"]],
    [{ versions: { knowledge: "11" } }, ["KNOWLEDGE_CHANGED the knowledge version"]],
  ])("name what changed (%#)", async (change, expected) => {
    const { catalog } = await plannerFor({ ...WORK_PERMIT, ...change });
    expect(changedPins(catalog, "default", plan).map(({ trigger, what }) => `${trigger} ${what}`)).toEqual(expected);
  });

  it("leave the fingerprint alone when the catalog is reordered or an estimate moves a step", async () => {
    const reversed = Object.fromEntries(Object.entries(WORK_PERMIT).map(([key, list]) => [key, list.toReversed()]));
    const other = await plannerFor(reversed);
    expect(selected(other.plan()).fingerprint).toBe(plan.fingerprint);
    const estimates = [{ capabilityId: "risk.assess", latencyMs: 999, basis: "20 calls" }];
    expect(selected(other.plan({ conditions: { estimates } })).fingerprint).toBe(plan.fingerprint);
  });
});

describe("impact", () => {
  it("judges true counts by the limits and by the constraints that read the blast radius", async () => {
    const { catalog } = await plannerFor({
      ...WORK_PERMIT,
      limits: { blastRadius: { records: 100 } },
      constraints: [{ id: "few", expression: "plan.blastRadius.entities <= 10" }],
    });
    const scope = { facts: newFacts(), principal: requestOf().principal, now: 0 };
    const judge = (entities: number, records: number) =>
      checkImpact(catalog, plan, { entities, records, tenants: 1, systems: 1 }, scope);
    expect(judge(10, 100)).toBeUndefined();
    expect(judge(10, 101)?.code).toBe("BLAST_RADIUS_EXCEEDED");
    expect(judge(11, 11)).toMatchObject({ code: "CONSTRAINT_VIOLATED", constraintId: "few" });
  });

  it("knows a system by its base address", async () => {
    const urls = ["${env.HR_URL}/a", "${env.HR_URL}/b", "https://ERP.example/a"];
    const { catalog } = await plannerFor({
      capabilities: urls.map((url, i) => ({ id: `c${i}`, run: { http: { url } } })),
    });
    const systems = [...catalog.capabilities.values()].map((capability) => systemOf(catalog, capability));
    expect(systems).toEqual(["${env.HR_URL}", "${env.HR_URL}", "erp.example"]);
  });
});
