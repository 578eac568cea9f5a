import { describe, expect, it } from "vitest";
import { chosen, plannerFor, printed, progressOf, selected, stepFor } from "./support.js";
import { EVIDENCE, WORK_PERMIT } from "./work-permit-catalog.js";

const { plan } = await plannerFor(WORK_PERMIT);
const facts = { permitId: "WP-1001" };

describe("the work permit", () => {
  it("runs its three checks in parallel: 800 ms for 1400 ms of work", () => {
    const result = plan({ facts });
    const release = selected(result);
    expect(printed(release)).toEqual([
      "s1 permit.get 0-100",
      "s2 risk.assess 100-400 after s1",
      "s3 training.getStatus 100-400 after s1",
      "s4 compliance.check 100-600 after s1",
      "s5 release.decide 600-620 after s1 s2 s3 s4",
      "s6 permit.release 620-740 after s1 s5",
      "s7 permit.verifyRelease 740-800 after s6",
    ]);
    expect(release.estimate).toMatchObject({ latencyMs: 800, workMs: 1400, cost: 6, confidence: 0.98 });
    expect(release).toMatchObject({ riskLevel: "HIGH", complexity: "CRITICAL", requiresConfirmation: true });
    expect(release.criticalPath).toEqual(["s1", "s4", "s5", "s6", "s7"]);
    expect(release.outputs).toEqual([{ name: "released", step: "s6" }]);
    expect(release.blastRadius).toEqual({ entities: 1, records: 1, tenants: 1, systems: 1 });
    expect(release.robustness?.singlePointsOfFailure).toEqual(["s1", "s2", "s3", "s6", "s7"]);
    expect(stepFor(release, "permit.release").confirmations).toEqual(["supervisor"]);
    expect(stepFor(release, "permit.verifyRelease").verifies).toBe("s6");
    expect(result.search).toMatchObject({ optimal: true, lowerBound: 800 });
  });

  it("plans the same with no inputs, and holds no value", () => {
    expect(selected(plan()).fingerprint).toBe(selected(plan({ facts })).fingerprint);
    expect(JSON.stringify(plan({ facts }))).not.toContain("WP-1001");
  });

  it("says why the alternative lost", () => {
    const { alternatives, explanation } = plan({ facts });
    expect(alternatives.map(({ estimate }) => estimate.latencyMs)).toEqual([1000]);
    expect(explanation.alternatives[0]?.reason).toBe(
      "It uses compliance.checkInternal in place of compliance.check: its confidence is lower (0.96 against 0.98).",
    );
  });

  it("shows the 300 ms plan on evidence, ruled out by confidence", () => {
    const result = plan({ facts, conditions: { evidence: EVIDENCE } });
    expect(selected(result).estimate.latencyMs).toBe(800);
    expect(result.rejectedPlans?.map((rejected) => rejected.plan.estimate.latencyMs)).toEqual([300]);
    expect(result.rejectedReasons).toContain("evidence reuse: confidence 0.89 is under 0.95 (reuse:training)");
    expect(result.explanation.comparison.rows).toContainEqual({
      criterion: "Latency",
      values: ["800 ms", "1000 ms", "300 ms"],
    });
  });

  it("offers evidence as the fastest corner where no bound rules it out, and takes it when asked for speed", () => {
    const request = { goalId: "assess", facts, conditions: { evidence: EVIDENCE } };
    expect(plan(request).explanation.alternatives.map(({ label }) => label)).toContainEqual(
      expect.stringContaining("(fastest, cheapest)"),
    );
    const fast = selected(plan({ ...request, preferences: { objective: "MINIMIZE_LATENCY" } }));
    expect(fast.estimate).toMatchObject({ latencyMs: 120, confidence: 0.89 });
    expect(stepFor(fast, "reuse:risks")).toMatchObject({
      risk: "MEDIUM",
      reuses: { fact: "risks", source: "risk.assess" },
    });
  });

  it("explains in Brazilian Portuguese", () => {
    const { explanation } = plan({ facts, preferences: { language: "pt-BR" } });
    expect(explanation.reasons).toContain("Aguarda a confirmação de supervisor.");
    expect(explanation.comparison.rows).toContainEqual({ criterion: "Confiança", values: ["0,98", "0,96"] });
  });

  it("is denied to someone who is no technician", () => {
    const result = plan({ facts, principal: { tenant: "default", user: "eve", roles: [] } });
    expect(result.status).toBe("DENIED");
    expect(result.rejectedReasons[0]).toMatch(/^permit\.release: denied by policy/);
  });

  it("needs review when the confidence asked for is out of reach, and ignores a looser bound", () => {
    const result = plan({ facts, preferences: { minConfidence: 0.99 } });
    expect(result.status).toBe("REQUIRES_REVIEW");
    expect(result.rejectedReasons).toContain("risk.assess: confidence 0.98 is under 0.99");
    expect(selected(plan({ facts, preferences: { minConfidence: 0.5 } })).bounds).toEqual({ minConfidence: 0.95 });
  });

  it("repairs a time-out with the internal source, and keeps what is done", () => {
    const result = plan({
      facts: { ...facts, permit: { status: "APPROVED" }, training: {}, risks: {} },
      progress: progressOf({
        done: ["permit.get", "training.getStatus", "risk.assess"],
        failed: [{ capabilityId: "compliance.check", reason: "timed out for WP-1001" }],
        plannedWrites: ["permit.release"],
      }),
    });
    expect(chosen(result)).toEqual([
      "compliance.checkInternal",
      "permit.release",
      "permit.verifyRelease",
      "release.decide",
    ]);
    expect(stepFor(selected(result), "release.decide").bindings).toEqual([
      { name: "compliance", step: "s1" },
      { name: "permit" },
      { name: "risks" },
      { name: "training" },
    ]);
    expect(JSON.stringify(result)).not.toContain("WP-1001");
  });

  it("keeps a step whose guard is already false, and warns", () => {
    const result = plan({ facts: { ...facts, permit: { status: "DRAFT" } } });
    expect(chosen(result)).toContain("permit.release");
    expect(result.warnings).toEqual([
      "The guard approved-before-release is already false, so a run will stop at permit.release.",
    ]);
    expect(result.constraintsSatisfied).not.toContain("approved-before-release");
  });
});
