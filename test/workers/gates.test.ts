import childProcess from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { open } from "../runs/harness.js";
import { tempProject } from "../support/cli.js";
import { SPEC } from "./spec.js";

const STARTERS = ["spawn", "spawnSync", "exec", "execSync", "execFile", "execFileSync", "fork"] as const;

beforeEach(() => {
  for (const name of STARTERS) vi.spyOn(childProcess, name);
  syncBuiltinESMExports();
});

// Whatever a test below asks of a gate, no process starts.
afterEach(() => {
  for (const name of STARTERS) expect(childProcess[name]).not.toHaveBeenCalled();
  vi.restoreAllMocks();
  syncBuiltinESMExports();
});

const gates = async () => (await open(undefined)).agents;

describe("readiness", () => {
  it.each([5000, 300_000])("passes a bounded spec (%i ms)", async (timeoutMs) => {
    const result = await (await gates()).readiness({ ...SPEC, timeoutMs });
    expect(result).toEqual({ decision: "ready-for-agent-run", blockers: [], dispatchAllowed: false });
  });

  it.each([
    [{ agents: 2 }, "single-agent-only"],
    [{ agents: undefined }, "single-agent-only"],
    [{ timeoutMs: 4999 }, "timeout-out-of-bounds"],
    [{ timeoutMs: 300_001 }, "timeout-out-of-bounds"],
    [{ timeoutMs: "90000" }, "timeout-out-of-bounds"],
    [{ cwd: " " }, "cwd-missing"],
    [{ budget: {} }, "budget-missing"],
    [{ rollback: undefined }, "rollback-missing"],
    [{ files: [] }, "files-missing"],
    [{ reloadConfirmed: "true" }, "reload-not-confirmed"],
  ])("blocks %j", async (change, blocker) => {
    expect(await (await gates()).readiness({ ...SPEC, ...change })).toMatchObject({
      decision: "keep-report-only",
      blockers: [blocker],
    });
  });

  it("lists every blocker", async () => {
    expect((await (await gates()).readiness({})).blockers).toHaveLength(7);
  });
});

describe("the plan gate", () => {
  it("passes a whole slice, for an operator to decide", async () => {
    expect(await (await gates()).plan(SPEC)).toMatchObject({
      decision: "ready-for-operator-decision",
      dispatchAllowed: false,
    });
  });

  it.each([
    [{ goal: "" }, "goal-missing"],
    [{ model: "gpt" }, "model-invalid"],
    [{ model: "provider/" }, "model-invalid"],
    [{ cwd: undefined }, "cwd-missing"],
    [{ files: undefined }, "files-missing"],
    [{ timeoutMs: 180_001 }, "timeout-out-of-bounds"],
    [{ validation: [] }, "validation-missing"],
    [{ rollback: null }, "rollback-missing"],
    [{ budget: { maxTokens: 0 } }, "budget-missing"],
    [{ abort: undefined }, "abort-missing"],
    [{ logPath: undefined }, "log-path-missing"],
    [{ files: ["src/../../w2/a.ts"] }, "file-outside-cwd"],
    [{ files: ["..\\a.ts"] }, "file-outside-cwd"],
    [{ files: ["/srv/a.ts"] }, "file-outside-cwd"],
    [{ files: [".Rumo/rumo.db"] }, "file-protected"],
    [{ files: ["./rumo.yaml"] }, "file-protected"],
    [{ files: ["rumo.yaml. "] }, "file-protected"],
    [{ files: ["node_modules/a/index.js"] }, "file-protected"],
    [{ files: ["rules\\main.cedar"] }, "file-protected"],
    [{ files: [".git/a\\..\\..\\b"] }, "file-protected"],
  ])("blocks %j", async (change, blocker) => {
    expect(await (await gates()).plan({ ...SPEC, ...change })).toMatchObject({
      decision: "blocked",
      blockers: [blocker],
    });
  });

  it("protects the files that the catalog is made of", async () => {
    const folder = tempProject({
      "main.json": { capabilities: [{ id: "a", run: { module: "./lib/handlers.mjs#a" } }] },
      "lib/handlers.mjs": "import './helper.mjs'; export function a() {}",
      "lib/helper.mjs": "",
    });
    const { agents } = await open(join(folder, "main.json") as never);
    expect((await agents.plan({ ...SPEC, cwd: "lib", files: ["handlers.mjs"] })).blockers).toEqual(["file-protected"]);
    expect((await agents.plan({ ...SPEC, cwd: "lib", files: ["helper.mjs"] })).blockers).toEqual(["file-protected"]);
    expect((await agents.plan({ ...SPEC, cwd: "lib", files: ["other.mjs"] })).blockers).toEqual([]);
  });
});

describe("the registry", () => {
  it("writes only when told to, and keeps the fields that are left out", async () => {
    const folder = tempProject();
    const { agents } = await open(undefined, { db: join(folder, "rumo.db") });
    expect((await agents.register(SPEC)).decision).toBe("dry-run");
    expect((await agents.register({ runId: "w1" }, { apply: true })).decision).toBe("blocked");
    expect(readdirSync(folder)).toEqual([]);

    expect((await agents.register(SPEC, { apply: true })).decision).toBe("written");
    const update = await agents.register({ runId: "w1", state: "completed" }, { apply: true });
    expect(update.entry).toMatchObject({ ...SPEC, state: "completed" });
    expect((await agents.outcome({ runId: "w1" }, { tenant: "other" })).processState).toBe("unknown");
    expect(existsSync(join(folder, "rumo.db"))).toBe(true);
  });

  it("lists every blocker", async () => {
    const { blockers } = await (await gates()).register({ state: "done" });
    expect(blockers).toEqual(["run-id-missing", "cwd-missing", "files-missing", "state-invalid"]);
  });
});

describe("the outcome", () => {
  const good = {
    runId: "w1",
    touchedFiles: ["./src/expiry.ts"],
    markers: [{ label: "tests", ok: true }],
    outputBytes: 9,
  };

  it.each([
    ["completed", {}, { contractDecision: "pass", rollbackFiles: [] }],
    ["completed", { touchedFiles: undefined }, { contractDecision: "partial", missingFiles: [] }],
    ["completed", { runId: "w9" }, { contractDecision: "fail", processState: "unknown" }],
    ["timed-out", {}, { contractDecision: "fail", processState: "timed-out", rollbackFiles: ["src/expiry.ts"] }],
    ["completed", { outputBytes: 0 }, { contractDecision: "fail", blockers: ["empty-output"] }],
    ["completed", { touchedFiles: [] }, { contractDecision: "fail", missingFiles: ["src/expiry.ts"] }],
    [
      "completed",
      { touchedFiles: ["src\\expiry.ts", "a.ts"] },
      { contractDecision: "fail", unexpectedFiles: ["a.ts"] },
    ],
    ["completed", { markers: [{ label: "tests", ok: false }] }, { contractDecision: "fail", failedMarkers: ["tests"] }],
  ])("of a %s run with %j", async (state, change, expected) => {
    const agents = await gates();
    await agents.register({ ...SPEC, state }, { apply: true });
    expect(await agents.outcome({ ...good, ...change })).toMatchObject({ ...expected, dispatchAllowed: false });
  });

  it("refuses a misspelt field, and lets a report have others", async () => {
    const agents = await gates();
    const misspelt = { runId: "w1", marker: [{ label: "tests", ok: false }] };
    await expect(agents.outcome(misspelt)).rejects.toThrow('Did you mean "markers"?');
    const annotated = { runId: "w1", note: "Seen by the parent." };
    expect((await agents.outcome(annotated)).blockers).toEqual(["run-unknown"]);
  });

  it("refuses a report that it cannot read", async () => {
    await expect((await gates()).outcome({ runId: "w1", markers: [{ ok: "yes" }] } as never)).rejects.toThrow(
      /markers\.0/,
    );
  });
});

describe("calibration", () => {
  const write = { id: "edit", run: { command: ["edit"] }, dryRun: { expr: "true" }, verify: "check" };
  const check = { id: "check", expect: "result", run: { expr: "true" } };
  const sound = { capabilities: [write, check], limits: { maxTokens: 1000 } };
  const unconfirmed = [{ text: 'permit (principal in Role::"ops", action, resource);' }];
  const score = async (catalog: object, options: object = {}) =>
    (await open(catalog, { db: join(tempProject(), "rumo.db"), ...options })).agents.calibrate();

  it("is strong when every check passes", async () => {
    expect(await score(sound)).toMatchObject({ score: 100, recommendationCode: "agents-as-tools-calibration-strong" });
  });

  it.each([
    ["governance", ["budgets"], { limits: {} }, {}],
    ["governance", ["checkpoints"], {}, { db: ":memory:" }],
    ["governance", ["executors-confirmed"], { capabilities: [write, { ...check, timeoutMs: 600_000 }] }, {}],
    ["boundedness", ["dry-runs"], { capabilities: [{ ...write, dryRun: undefined }, check] }, {}],
    ["boundedness", ["few-bypasses"], { policies: unconfirmed }, {}],
    ["observability", ["verified-writes"], { capabilities: [{ ...write, verify: undefined }] }, {}],
    ["observability", ["telemetry"], {}, { estimates: "declared" }],
  ])("needs %s when %j fails, and names the mend", async (dimension, failed, change, options) => {
    const result = await score({ ...sound, ...change }, options);
    expect(result.recommendationCode).toBe(`agents-as-tools-calibration-needs-${dimension}`);
    expect(result.dimensions).toMatchObject({ [dimension]: 67 });
    expect(result.checks.filter((each) => !each.passed && each.mend).map((each) => each.id)).toEqual(failed);
  });

  it("finds workers that share a folder and a log", async () => {
    const { runId: _runId, state: _state, ...spec } = SPEC;
    const workers = ["a", "b"].map((id) => ({
      id,
      run: { worker: { ...spec, command: ["work"] } },
      dryRun: { expr: "true" },
    }));
    const { checks } = await score({ ...sound, capabilities: workers, policies: unconfirmed });
    expect(checks.filter((each) => !each.passed).map((each) => each.id)).toEqual([
      "isolated-workers",
      "worker-records",
    ]);
  });

  it("goes by no name", async () => {
    expect((await score({ ...sound, capabilities: [{ ...write, id: "agent.spawn.long_run" }, check] })).score).toBe(
      100,
    );
  });
});

describe("the line budget", () => {
  const lines = (count: number, end = "\n") => `x${end}`.repeat(count);

  it("counts a file only when it exceeds a threshold, cumulatively", async () => {
    const files = {
      "a.ts": lines(1000),
      "b.ts": `${lines(1000)}x`,
      "sub/c.ts": lines(1401, "\r\n"),
      "d.ts": lines(2001),
    };
    const folder = tempProject({ ...files, "e.bin": "\0\n".repeat(3000), "node_modules/f.js": lines(3000) });
    const budget = await (await gates()).lineBudget([folder, join(folder, "d.ts")]);
    expect(budget).toMatchObject({
      recommendation: "extract",
      totals: { scanned: 4, aboveWatch: 3, aboveExtract: 2, aboveCritical: 1 },
      blockers: ["files-above-critical"],
    });
    expect(budget.rows.map(({ phase, overBy }) => [phase, overBy])).toEqual([
      ["critical", 1001],
      ["extract", 401],
      ["watch", 1],
    ]);
  });

  it("takes other thresholds, and refuses what it cannot use", async () => {
    const agents = await gates();
    const folder = tempProject({ "a.ts": lines(11) });
    expect((await agents.lineBudget([folder])).recommendation).toBe("ok");
    expect((await agents.lineBudget([folder], { watch: 10 })).recommendation).toBe("watch");
    await expect(agents.lineBudget([folder], { extract: 10 })).rejects.toThrow(/must rise/);
    await expect(agents.lineBudget([join(folder, "absent")])).rejects.toMatchObject({ code: "FILE_NOT_READ" });
  });
});
