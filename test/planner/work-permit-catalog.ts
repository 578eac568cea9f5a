const check = { requires: ["permit"], cost: 1, confidence: 0.98 };
const permit = { requires: ["permitId"], resource: "permit/${facts.permitId}", cost: 1 };
const evidence = { maxAgeMs: 600_000, reuse: { risk: "MEDIUM", confidence: 0.89 } };

export const WORK_PERMIT = {
  capabilities: [
    { id: "permit.get", ...permit, provides: ["permit"], latencyMs: 100 },
    { id: "training.getStatus", ...check, provides: ["training"], latencyMs: 300 },
    { id: "risk.assess", ...check, provides: ["risks"], latencyMs: 300 },
    { id: "compliance.check", ...check, provides: ["compliance"], latencyMs: 500 },
    { id: "compliance.checkInternal", ...check, provides: ["compliance"], latencyMs: 700, cost: 2, confidence: 0.96 },
    {
      id: "release.decide",
      requires: ["permit", "training", "risks", "compliance"],
      provides: ["releasable"],
      latencyMs: 20,
      run: { expr: "facts.training.valid && facts.risks.controlled && facts.compliance.ok" },
    },
    {
      id: "permit.release",
      ...permit,
      provides: ["released"],
      effect: "irreversible",
      verify: "permit.verifyRelease",
      latencyMs: 120,
    },
    {
      id: "permit.verifyRelease",
      requires: ["permitId"],
      expect: 'result.status == "RELEASED"',
      latencyMs: 60,
      cost: 1,
    },
  ],
  facts: ["training", "risks", "compliance"].map((id) => ({ id, ...evidence })),
  constraints: [
    { id: "approved-before-release", before: "fact:released", expression: 'facts.permit.status == "APPROVED"' },
    { id: "checks-passed", before: "fact:released", expression: "facts.releasable" },
  ],
  goals: [
    { id: "main", inputs: ["permitId"], achieve: ["released"], minConfidence: 0.95 },
    { id: "assess", inputs: ["permitId"], achieve: ["releasable"] },
  ],
  policies: [
    {
      text: `permit (principal, action, resource) when { context.effect == "read" };
        @confirm("supervisor")
        permit (principal in Role::"technician", action == Action::"permit.release", resource);`,
    },
  ],
};

export const EVIDENCE = [
  { fact: "training", source: "training.getStatus" },
  { fact: "risks", source: "risk.assess" },
  { fact: "compliance", source: "compliance.check" },
];
