import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import type { PlanDocument } from "../../src/index.js";
import { sharedPath } from "../support/shared-data.js";
import { from, open, permits, problemsOf, releasing, step } from "./support.js";

const data = sharedPath("data/model-plans");
const json = JSON.stringify({ steps: releasing("{a}") }, null, 2);

it.skipIf(data === undefined)("finds exactly the listed problems in the plans that a model wrote", async () => {
  const rumo = await open(join(data ?? "", "catalog.json"));
  const lines = readFileSync(join(data ?? "", "plans.jsonl"), "utf8")
    .trim()
    .split("\n");
  expect(lines).toHaveLength(489);
  for (const { id, plan, problems } of lines.map((line) => JSON.parse(line))) {
    const validation = await rumo.validate(plan);
    const codes = [...new Set(validation.problems.map(({ code }) => code))].sort();
    expect({ id, valid: validation.valid, codes }).toEqual({ id, valid: problems.length === 0, codes: problems });
  }
});

describe("a plan's text", () => {
  it.each([json, `\`\`\`json\n${json}\n\`\`\``, `Here is the plan for {permitId}: ${json} Done {"really": 1}.`])(
    "is found in form %#",
    async (text) => {
      expect((await (await open(permits().catalog)).validate(text)).valid).toBe(true);
    },
  );

  it("is called truncated wherever it is cut", async () => {
    const rumo = await open(permits().catalog);
    for (let length = 1; length < json.length; length++) {
      await expect(rumo.validate(`Plan:\n${json.slice(0, length)}`)).rejects.toMatchObject({
        kind: "invalid",
        code: "TRUNCATED_JSON",
      });
    }
  });

  it.each([
    ['Plan:\n\n{"steps": [1,]}', "INVALID_JSON", 3],
    ['{"steps": [],\n"steps": []}', "DUPLICATE_KEY", 2],
    ['{"steps": []}\n{"steps": []}', "INVALID_JSON", 2],
    ["I cannot help.", "INVALID_JSON", 1],
    [`{"steps": ${"[".repeat(100)}${"]".repeat(100)}}`, "TOO_DEEP", 1],
  ])("is refused with its place, case %#", async (text, code, line) => {
    await expect((await open(permits().catalog)).validate(text)).rejects.toMatchObject({
      code,
      diagnostics: [{ line }],
    });
  });
});

describe("a plan's shape", () => {
  it.each([
    [null, "INVALID_PLAN"],
    [{ steps: [] }, "INVALID_PLAN"],
    [{ steps: [7] }, "INVALID_PLAN"],
    [{ steps: releasing("a"), tenant: "other" }, "INVALID_PLAN"],
    [{ steps: releasing("a"), dryRun: true }, "INVALID_PLAN"],
    [{ steps: releasing("a"), output: ["ok"] }, "INVALID_PLAN"],
    [{ steps: [{ ...step("a", "get", { permitId: "a" }), args: { site: "x" } }] }, "INVALID_PLAN"],
    [{ steps: [{ ...step("a", "get", { permitId: "a" }), only_if: false }] }, "INVALID_PLAN"],
    [{ steps: [{ ...step("a", "get", { permitId: "a" }), depends_on: ["b"] }] }, "INVALID_PLAN"],
    [{ steps: [step("a", "get", { permitId: [from("a")] })] }, "INVALID_PLAN"],
    [{ steps: [step("a", "get", { permitId: "a" }), step("a", "get", { permitId: "b" })] }, "DUPLICATE_STEP"],
    [{ steps: releasing("a"), outputs: ["nothing"] }, "UNKNOWN_OUTPUT"],
    [{ steps: Array.from({ length: 501 }, () => ({ capabilityId: "get" })) }, "PLAN_TOO_LARGE"],
    [{ steps: [step("a", "get", { permitId: "x".repeat(1 << 20) })] }, "PLAN_TOO_LARGE"],
  ])("is checked, case %#", async (plan, code) => {
    const { valid, problems } = await (await open(permits().catalog)).validate(plan as PlanDocument);
    expect([valid, ...problems.map((problem) => problem.code)]).toEqual([false, code]);
  });

  it("may hold remarks, which give it no authority", async () => {
    const rumo = await open(permits({ policies: [] }).catalog);
    const steps = [{ ...step("a", "revoke", { permitId: "a" }), reason: "Asked for.", effect: "read", args: {} }];
    const plan = JSON.stringify({ objective: "Revoke it", goal: "revoke", approved: true, steps });
    expect(await rumo.validate(plan)).toMatchObject({
      valid: true,
      ignored: ["goal", "approved", "steps[0].reason", "steps[0].effect", "steps[0].args", "objective"],
    });
    expect((await rumo.runPlan(plan)).status).toBe("AWAITING_CONFIRMATION");
  });

  it("gets every problem at once", async () => {
    const policies = [{ text: 'permit (principal, action, resource) when { context.effect == "read" };' }];
    const rumo = await open(permits({ policies, facts: [{ id: "site", schema: { type: "string" } }] }).catalog);
    const found = await problemsOf(
      rumo,
      step("a", "gett"),
      step("b", "get", { force: true, site: 1 }, ["b", "nobody"]),
      step("c", "decide", { permit: from("b", "permits") }),
      step("d", "revoke", { permitId: "a" }),
    );
    const codes =
      "UNKNOWN_CAPABILITY CYCLE UNKNOWN_STEP UNKNOWN_INPUT INVALID_INPUT INVALID_REFERENCE MISSING_INPUT POLICY_DENIED";
    expect(found.split("\n").map((line) => line.split(" ")[0])).toEqual(codes.split(" "));
  });

  it("may have as many steps as the limit, all on one resource", async () => {
    const steps = Array.from({ length: 500 }, (_, index) => step(`w${index}`, "revoke", { permitId: "a" }));
    const { plan } = await (await open(permits().catalog)).validate({ steps });
    expect(plan?.estimate.latencyMs).toBe(50_000);
  });
});
