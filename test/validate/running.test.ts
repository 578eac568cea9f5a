import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import type { RemainderPlanner } from "../../src/engines/answers.js";
import { acceptRemainder } from "../../src/engines/remainder/proposed.js";
import { Refused, type Rumo, type Run } from "../../src/index.js";
import { launchRun } from "../../src/runs/starting.js";
import { oneStep, planProposal } from "../../src/runs/validating.js";
import { tempProject } from "../support/cli.js";
import { contextOf, openForTest } from "../support/context.js";
import { ALLOW_ALL, from, open, permits, releasing, step } from "./support.js";

const two = { steps: [...releasing("a", "1"), ...releasing("b", "2")] };

function refuse(): never {
  throw new Refused("no");
}

function approve(rumo: Rumo, run: Run): Promise<Run> {
  return rumo.approve(run.runId, { fingerprint: run.confirmation?.fingerprint ?? "none" });
}

function writesIn(calls: readonly string[]): string[] {
  return calls.filter((call) => call.startsWith("re"));
}

describe("running a plan", () => {
  it("adds the write's check, and keeps values out of the plan", async () => {
    const { catalog, calls } = permits();
    const rumo = await open(catalog);
    expect(JSON.stringify(await rumo.validate({ steps: releasing("WP-77") }))).not.toContain("WP-77");
    const run = await rumo.runPlan({ steps: releasing("a") });
    expect([run.status, run.outputs]).toEqual(["COMPLETED", { released: true }]);
    expect(calls).toEqual(["get a", "decide a", "release a", "verify a"]);
  });

  it.each([
    [{ permitId: "a" }, ["verify a"]],
    [{}, ["verify a"]],
    [{ permitId: "b" }, ["verify a", "verify b"]],
  ])("takes a listed check only if it is about the same thing: %o", async (input, checks) => {
    const { catalog, calls } = permits();
    await (await open(catalog)).runPlan({ steps: [...releasing("a"), step("v", "verify", input, ["r"])] });
    expect(calls.slice(3).sort()).toEqual(checks);
  });

  it("stops at a guard that the real values break", async () => {
    const { catalog, calls } = permits();
    const run = await (await open(catalog)).runPlan({ steps: releasing("bad") });
    expect([run.status, run.error?.constraintId, writesIn(calls)]).toEqual(["FAILED", "checked", []]);
  });

  it("fills what steps leave out from the request's input", async () => {
    const rumo = await open(permits().catalog);
    const plan = { steps: ["get", "decide", "release"].map((capabilityId) => ({ capabilityId })) };
    expect((await rumo.runPlan(plan, { input: { permitId: "a" } })).status).toBe("COMPLETED");
    await expect(rumo.runPlan(plan, { input: { permitId: "bad", ok: true } })).rejects.toThrow(
      /No step takes the input "ok"/,
    );
  });

  it("withholds sensitive outputs, under any name", async () => {
    const capabilities = [{ id: "echo", requires: ["value"], provides: ["echoed"], run: { expr: "facts.value" } }];
    const rumo = await open(permits({ capabilities, facts: [{ id: "permit", sensitive: true }] }).catalog);
    const plan = {
      steps: [...releasing("a"), step("e", "echo", { value: from("g", "permit.other") })],
      outputs: ["permit", "echoed", "ok"],
    };
    expect((await rumo.validate(plan)).withheld).toEqual(["permit", "echoed"]);
    expect((await rumo.runPlan(plan)).outputs).toEqual({ ok: true });
  });

  it("shows policy and the approver what came from a model", async () => {
    const policies = [
      ...ALLOW_ALL,
      { text: "@confirm permit (principal, action, resource) when { context.untrusted };" },
    ];
    const rumo = await open(permits({ policies }).catalog);
    const plan = { steps: [step("w", "revoke", { permitId: "a" })] };
    expect((await rumo.runPlan(plan)).status).toBe("COMPLETED");
    expect((await rumo.runPlan(plan, { untrusted: true, input: { permitId: "a" } })).status).toBe("COMPLETED");
    for (const options of [{ untrusted: true }, { agent: true, yes: true }]) {
      expect((await rumo.validate(plan, options)).plan?.requiresConfirmation).toBe(true);
      expect((await rumo.runPlan(plan, options)).confirmation?.writes).toMatchObject([
        { untrusted: true, input: { permitId: "a" } },
      ]);
    }
  });

  it("tells plans apart under one key", async () => {
    const { catalog, calls } = permits();
    const rumo = await open(catalog);
    const start = (capabilityId: string, permitId: string): Promise<Run> =>
      rumo.runPlan({ steps: [step("w", capabilityId, { permitId })] }, { key: "k" });
    expect((await start("revoke", "a")).runId).toBe((await start("revoke", "a")).runId);
    await expect(start("revoke", "b")).rejects.toMatchObject({ code: "KEY_REUSED" });
    await expect(start("get", "a")).rejects.toMatchObject({ code: "KEY_REUSED" });
    expect(calls).toEqual(["revoke a"]);
  });

  it("makes one governed call, whose input is all data", async () => {
    const context = contextOf(await openForTest({ catalog: permits().catalog, db: ":memory:" }));
    const call = async (id: string, input: Record<string, unknown>) =>
      launchRun(context, await planProposal(context, oneStep(id, input), {}), {});
    expect((await call("getCached", { permitId: { $step: "x" } })).outputs).toMatchObject({
      permit: { id: { $step: "x" } },
    });
    await expect(call("release", { permitId: "a", ok: true })).rejects.toMatchObject({
      code: "PLAN_REJECTED",
    });
  });
});

describe("replanning without a goal", () => {
  it("replaces a failed read, and each permit keeps its own", async () => {
    const { catalog, calls, behave } = permits();
    behave.set("get", ({ permitId }) => (permitId === "a" ? refuse() : { id: permitId, approved: true }));
    const rumo = await open(catalog);
    const run = await rumo.runPlan(two);
    expect([run.status, run.replans]).toEqual(["COMPLETED", 1]);
    expect(calls.toSorted()).toEqual([
      "decide a",
      "decide b",
      "get a",
      "get b",
      "getCached a",
      "release a",
      "release b",
      "verify a",
      "verify b",
    ]);
    expect(await rumo.auditVerify()).toMatchObject({ ok: true });
  });

  it("keeps the bounds that it took on", async () => {
    const { catalog, calls, behave } = permits({
      goals: [{ id: "go", inputs: ["permitId"], achieve: ["released"], minConfidence: 0.9 }],
    });
    behave.set("get", refuse);
    expect((await (await open(catalog)).runPlan({ steps: releasing("a") })).status).toBe("FAILED");
    expect(calls).toEqual(["get a"]);
  });

  it("replaces a write only by its fallback, and repeats none", async () => {
    const { catalog, calls, behave } = permits();
    behave.set("release", ({ permitId }) => permitId === "a" || refuse());
    behave.set("revoke", refuse);
    const rumo = await open(catalog);
    expect((await rumo.runPlan(two)).status).toBe("COMPLETED");
    expect(writesIn(calls)).toEqual(["release a", "release b", "releaseByMail b"]);
    expect(calls.filter((call) => call.startsWith("verify")).sort()).toEqual(["verify a", "verify b"]);
    expect((await rumo.runPlan({ steps: [step("w", "revoke", { permitId: "a" })] })).status).toBe("FAILED");
  });

  it("reads again after a conflict", async () => {
    const { catalog, calls, behave } = permits();
    behave.set("release", () => {
      behave.delete("release");
      throw new Refused("changed", { errorClass: "CONFLICT" });
    });
    expect((await (await open(catalog)).runPlan({ steps: releasing("a") })).status).toBe("COMPLETED");
    expect(calls).toEqual(["get a", "decide a", "release a", "get a", "decide a", "release a", "verify a"]);
  });

  it("reads again on a signal, and judges the guard afresh", async () => {
    const { catalog, calls, behave } = permits({ policies: [] });
    const rumo = await open(catalog);
    const { runId } = await rumo.runPlan(two);
    calls.length = 0;
    const asked = await rumo.signal(runId, "RESOURCE_STATE_CHANGED", { resource: "permit/a" });
    expect([asked.status, calls[0]]).toEqual(["AWAITING_CONFIRMATION", "get a"]);
    expect(asked.confirmation?.writes.map(({ stepId, input }) => [stepId, input.permitId])).toEqual([
      ["r1", "a"],
      ["r2", "b"],
    ]);
    behave.set("get", ({ permitId }) => ({ id: permitId, approved: false }));
    expect((await rumo.signal(runId, "NEW_EVIDENCE")).error?.constraintId).toBe("checked");
    expect(writesIn(calls)).toEqual([]);
  });

  it("takes the other side of a branch", async () => {
    const side = (id: string, when: string): object => ({
      id,
      when,
      requires: ["permit"],
      provides: ["route"],
      run: { expr: `"${id}"` },
    });
    const capabilities = [
      side("fast", "facts.permit.approved"),
      side("never", 'facts.permit.id == "z"'),
      side("slow", "!facts.permit.approved"),
    ];
    const run = await (await open(permits({ capabilities }).catalog)).runPlan({
      steps: [step("g", "get", { permitId: "bad" }), step("f", "fast")],
    });
    expect([run.status, run.outputs, run.replans]).toEqual(["COMPLETED", { route: "slow" }, 0]);
  });

  it("asks again after a change that still allows, and stops after one that does not", async () => {
    const written = (more: object): string =>
      JSON.stringify({
        capabilities: [{ id: "pay", requires: ["sum"], provides: ["paid"], run: { module: "./pay.mjs#pay" } }],
        ...more,
      });
    const file = join(
      tempProject({ "rumo.json": written({}), "pay.mjs": "export const pay = ({ sum }) => sum;" }),
      "rumo.json",
    );
    const rumo = await open(file);
    const start = (sum: number): Promise<Run> => rumo.runPlan({ steps: [step("p", "pay", { sum })] });
    const [small, large] = [await start(5), await start(50)];
    writeFileSync(file, written({ constraints: [{ id: "small", before: "pay", expression: "facts.sum < 10" }] }));
    await rumo.reload();
    const again = await rumo.resume(small.runId);
    expect(again.confirmation?.gate).toBe(2);
    expect((await approve(rumo, again)).outputs).toEqual({ paid: 5 });
    expect(await rumo.resume(large.runId)).toMatchObject({ status: "FAILED", writes: [] });
  });

  it("finds each write's own checks where the plan names no dependency", async () => {
    const { catalog, calls } = permits();
    const rumo = await open(catalog);
    const checks = [...releasing("a").slice(0, 2), ...releasing("b", "2").slice(0, 2)];
    const release = (permitId: string): ReturnType<typeof step> => step(`r${permitId}`, "release", { permitId });
    expect((await rumo.validate({ steps: [...checks, release("c")] })).valid).toBe(false);
    expect((await rumo.runPlan({ steps: [...checks, release("a"), release("b")] })).status).toBe("COMPLETED");
    expect(writesIn(calls).sort()).toEqual(["release a", "release b"]);
  });

  it("refuses a remainder that aims a write at another of the run's values", async () => {
    const { catalog, calls, behave } = permits();
    behave.set("release", refuse);
    const codes: string[] = [];
    const planRemainder: RemainderPlanner = async (session, request) => {
      const steps = [...releasing("b", "3").slice(0, 2), step("x", "releaseByMail", { permitId: "b" }, ["d3"])];
      const { planning, problems } = acceptRemainder(session, request, { steps });
      codes.push(...problems.map(({ code }) => code));
      return { planning };
    };
    const rumo = await openForTest({ catalog, db: ":memory:" }, { planRemainder });
    const run = await rumo.runPlan({ steps: [step("g2", "get", { permitId: "b" }), ...releasing("a")] });
    expect([run.status, codes, writesIn(calls)]).toEqual(["FAILED", ["CHANGED_WRITE"], ["release a"]]);
  });

  it("takes a proposed remainder only through the validator", async () => {
    const { catalog, calls, behave } = permits();
    behave.set("release", refuse);
    const codes: string[][] = [];
    const planRemainder: RemainderPlanner = async (session, request) => {
      const judged = [
        [step("x", "revoke", { permitId: "a" })],
        [step("x", "releaseByMail", { permitId: "bad" })],
        [step("x", "releaseByMail", { permitId: "a", ok: from("d", "ok") })],
        [step("x", "releaseByMail", { permitId: "{{g.permit.id}}" })],
      ].map((steps) => acceptRemainder(session, request, { steps }));
      codes.push(...judged.map(({ problems }) => problems.map(({ code }) => code)));
      return { planning: judged[2]?.planning };
    };
    const rumo = await openForTest({ catalog, db: ":memory:" }, { planRemainder });
    expect((await rumo.runPlan({ steps: releasing("a") })).status).toBe("COMPLETED");
    expect(codes).toEqual([
      ["NEW_WRITE", "DROPPED_WRITE", "UNKNOWN_OUTPUT"],
      ["INVALID_INPUT"],
      [],
      ["INVALID_REFERENCE"],
    ]);
    expect(writesIn(calls)).toEqual(["release a", "releaseByMail a"]);
  });
});
