import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { SafetySystem } from "../../src/demo/safety-system.js";
import { DEMO_CATALOG } from "../../src/demo/stage.js";
import type { Scene } from "../../src/demo/story.js";
import type { PlanningResult } from "../../src/model/planning.js";
import type { Run } from "../../src/model/run.js";
import { type CliResult, runCli, tempProject } from "../support/cli.js";
import { sharedPath } from "../support/shared-data.js";

const TECHNICIAN = ["--user", "u1", "--role", "technician"];
const SUPERVISOR = ["--user", "u2", "--role", "supervisor"];

async function setUp(catalog: string): Promise<{ system: SafetySystem; rumo(...args: string[]): Promise<CliResult> }> {
  const system = await SafetySystem.start();
  onTestFinished(() => system.close());
  const scope = ["-f", catalog, "--db", join(tempProject(), "rumo.db"), "--json"];
  return { system, rumo: (...args) => runCli([...args, ...scope], { env: { SST_URL: system.url } }) };
}

const shared = sharedPath("examples/work-permit.yaml");

describe.each(shared === undefined ? [DEMO_CATALOG] : [DEMO_CATALOG, shared])("%s", (catalog) => {
  it("plans at 800 ms for 1400 ms of work, and calls nothing", async () => {
    const { system, rumo } = await setUp(catalog);
    const planned = await rumo("plan", "release", "--input", "permitId=WP-1001", ...TECHNICIAN);
    expect(planned.status).toBe(0);
    expect(planned.json<PlanningResult>().selectedPlan).toMatchObject({
      estimate: { latencyMs: 800, workMs: 1400, cost: 6, confidence: 0.98 },
      riskLevel: "HIGH",
      requiresConfirmation: true,
    });
    expect(system.calls).toEqual([]);
  });

  it("releases once, and only after a supervisor other than the requester approves", async () => {
    const { system, rumo } = await setUp(catalog);
    const started = await rumo("run", "release", "--input", "permitId=WP-1001", "--yes", ...TECHNICIAN);
    expect(started.status).toBe(4);
    const { runId, confirmation } = started.json<Run>();
    const approve = ["approve", runId, "--fingerprint", confirmation?.fingerprint ?? ""];

    expect((await rumo(...approve, ...TECHNICIAN, "--role", "supervisor")).status).toBe(1);
    expect((await rumo(...approve, "--user", "u2")).status).toBe(1);
    expect(system.releases).toEqual([]);

    const approved = await rumo(...approve, ...SUPERVISOR);
    expect(approved.status).toBe(0);
    expect(approved.json<Run>()).toMatchObject({ status: "COMPLETED", writes: [{ outcome: "applied" }] });
    expect((await rumo(...approve, ...SUPERVISOR)).status).toBe(1);
    expect(system.releases).toEqual(["WP-1001"]);
  });
});

it("fails on a guard before anyone is asked", async () => {
  const { system, rumo } = await setUp(DEMO_CATALOG);
  const failed = await rumo("run", "release", "--input", "permitId=WP-1003", ...TECHNICIAN);
  expect(failed.status).toBe(1);
  expect(failed.json<Run>()).toMatchObject({ status: "FAILED", error: { constraintId: "checks-passed" } });
  expect(system.releases).toEqual([]);
});

it("tells the whole story in the demo, and leaves nothing behind", async () => {
  const folder = tempProject();
  const result = await runCli(["demo", "--json"], { cwd: folder, env: { TMPDIR: folder } });
  expect(result.status).toBe(0);
  const { scenes, releases } = result.json<{ scenes: Scene[]; releases: string[] }>();
  const latencies = scenes.flatMap((scene) =>
    scene.kind === "comparison" ? scene.plans.map(({ plan }) => plan.estimate.latencyMs) : [],
  );
  expect(latencies).toEqual([1400, 800, 300]);
  expect(scenes.flatMap((scene) => (scene.kind === "refusal" ? [scene.releases] : []))).toEqual([0, 1]);
  expect(scenes.at(-1)).toMatchObject({ run: { status: "COMPLETED" }, repairs: [{ reason: "TIMEOUT" }] });
  expect(releases).toEqual(["WP-1001", "WP-1002"]);
  expect(readdirSync(folder)).toEqual([]);
});
