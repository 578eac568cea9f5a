import { existsSync, linkSync, mkdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { answerOf } from "../../src/agent-tools/answer.js";
import { MOST_LOG_BYTES } from "../../src/handlers/worker/log.js";
import { check } from "../../src/index.js";
import { WORKER_GATE_TOOLS } from "../../src/worker-gates/agent-tools.js";
import { ALLOW_ALL, approve, open } from "../runs/harness.js";
import { runCli, tempProject } from "../support/cli.js";
import { contextOf } from "../support/context.js";
import { SPEC } from "./spec.js";

const { runId: _runId, state: _state, ...DECLARED } = SPEC;
const writes = (file: string) => `mkdir -p src; cat > ${file}; echo done`;

async function worker(script: string, change: object = {}, capability: object = {}) {
  const spec = {
    ...DECLARED,
    command: ["sh", "-c", script],
    files: "${facts.file}",
    validation: ["test", "-s", "src/expiry.ts"],
  };
  const folder = tempProject({
    "work/w1/README.md": "Untouched.",
    "rumo.json": {
      capabilities: [{ id: "slice", provides: ["done"], run: { worker: { ...spec, ...change } }, ...capability }],
      goals: [{ id: "main", inputs: ["file"], achieve: ["done"] }],
      policies: ALLOW_ALL,
    },
  });
  const catalog = join(folder, "rumo.json");
  const run = async (file = "src/expiry.ts") =>
    (await open(catalog as never)).run("main", { input: { file }, yes: true });
  return { folder, catalog, run };
}

describe("a worker", () => {
  it("starts only when an operator has confirmed, whatever policy says, and gets one slice", async () => {
    const { folder, catalog } = await worker(writes("src/expiry.ts"));
    const rumo = await open(catalog as never);
    const waiting = await rumo.run("main", { input: { file: "src/expiry.ts" } });
    expect(waiting.confirmation?.writes).toMatchObject([{ summary: SPEC.goal, resources: ["worker/work/w1"] }]);
    expect(existsSync(join(folder, "work/w1.log"))).toBe(false);

    const { outputs } = await approve(rumo, waiting);
    expect(outputs.done).toMatchObject({ contractDecision: "pass", touchedFiles: ["src/expiry.ts"] });
    expect(JSON.parse(readFileSync(join(folder, "work/w1/src/expiry.ts"), "utf8"))).toMatchObject({
      singleSliceOnly: true,
    });
    expect(readFileSync(join(folder, "work/w1.log"), "utf8")).toBe("done\n");
  });

  it("that exits 0 after writing to the wrong path goes to a person, with its rollback", async () => {
    const run = await (await worker(`${writes("expiry.ts")}; rm README.md`)).run();
    expect(run).toMatchObject({
      status: "REQUIRES_REVIEW",
      steps: [{ attempts: 1 }],
      writes: [{ outcome: "inDoubt" }],
    });
    expect(run.steps[0]?.error?.details).toMatchObject({
      processState: "completed",
      contractDecision: "fail",
      missingFiles: ["src/expiry.ts"],
      rollbackFiles: ["README.md", "expiry.ts"],
    });
    expect(run.error?.message).toContain("Roll back: README.md, expiry.ts");
  });

  it.each([
    ["fails its validation", writes("src/expiry.ts"), { validation: ["false"] }, { failedMarkers: ["validation"] }],
    ["exits 1", `${writes("src/expiry.ts")}; exit 1`, {}, { processState: "failed" }],
    ["prints nothing", "mkdir src; cat > src/expiry.ts", {}, { blockers: ["empty-output"] }],
    [
      "outstays its time and ignores its signal",
      "trap '' TERM; sleep 600",
      { timeoutMs: 5000 },
      { processState: "timed-out" },
    ],
  ])("that %s fails its contract", async (_what, script, change, details) => {
    const run = await (await worker(script, change)).run();
    expect(run.steps[0]?.error?.details).toMatchObject({ contractDecision: "fail", ...details });
  });

  it("has a bounded log, and leaves nothing running", async () => {
    const { folder, run } = await worker(`${writes("src/expiry.ts")}; head -c 3000000 /dev/zero; sleep 600 &`);
    expect((await run()).status).toBe("COMPLETED");
    expect(statSync(join(folder, "work/w1.log")).size).toBeLessThan(MOST_LOG_BYTES + 100);
  });

  it.each([
    ["../../rumo.json", {}, "file-outside-cwd"],
    ["link/a.ts", {}, "file-outside-cwd"],
    ["link/../a.ts", {}, "file-outside-cwd"],
    ["dangling", {}, "file-outside-cwd"],
    ["hard", {}, "file-outside-cwd"],
    ["rumo.json", { cwd: "." }, "file-protected"],
    ["check.sh", { validation: ["sh", "check.sh"] }, "file-protected"],
    ["agent", { command: ["./agent"] }, "file-protected"],
    ["src/expiry.ts", { logPath: "rumo.json" }, "logPath, rumo.json, is protected"],
    ["src/expiry.ts", { logPath: "work/w1/home/rumo.json" }, "is protected"],
    ["src/expiry.ts", { reloadConfirmed: false }, "reload-not-confirmed"],
  ])("does not start for %s %j", async (file, change, blocker) => {
    const { folder, run } = await worker("echo started", change);
    mkdirSync(join(folder, "elsewhere"));
    symlinkSync(join(folder, "elsewhere"), join(folder, "work/w1/link"));
    symlinkSync(join(folder, "elsewhere/new"), join(folder, "work/w1/dangling"));
    symlinkSync(folder, join(folder, "work/w1/home"));
    linkSync(join(folder, "work/w1/README.md"), join(folder, "work/w1/hard"));
    expect((await run(file)).error?.message).toContain(blocker);
    expect(readFileSync(join(folder, "rumo.json"), "utf8")).toContain("capabilities");
    expect(existsSync(join(folder, "work/w1.log"))).toBe(false);
  });

  it("is neither handed the store in its folder, nor blamed for what is written to it meanwhile", async () => {
    const { folder, catalog } = await worker(`${writes("src/expiry.ts")}; : > state.db-journal`);
    const rumo = await open(catalog as never, { db: join(folder, "work/w1/state.db") });
    const run = (file: string) => rumo.run("main", { input: { file }, yes: true });
    expect((await run("state.db-wal")).error?.message).toContain("file-protected");
    expect((await run("src/expiry.ts")).outputs.done).toMatchObject({ touchedFiles: ["src/expiry.ts"] });
  });

  it("locks its folder under one name, however that is spelt", async () => {
    const rumo = await open((await worker("true", { cwd: "./work//w1/" })).catalog as never);
    const { confirmation } = await rumo.run("main", { input: { file: "a" } });
    expect(confirmation?.writes[0]?.resources).toEqual(["worker/work/w1"]);
  });

  it("that its gates will block is a warning of the catalog's check", async () => {
    const blockersOf = async (change: object) =>
      (await check((await worker("true", change)).catalog)).diagnostics.filter(({ code }) => code === "WORKER_BLOCKED");
    expect(await blockersOf({})).toEqual([]);
    expect(await blockersOf({ timeoutMs: 1000 })).toMatchObject([{ hint: expect.stringContaining("5000 to 180000") }]);
  });

  it.each([{ effect: "read" }, { idempotent: true }])("cannot be declared %j", async (capability) => {
    expect((await check((await worker("true", {}, capability)).catalog)).valid).toBe(false);
  });
});

describe("the gates", () => {
  it("are commands that exit 0 whatever they decide, and 2 for a file that they cannot read", async () => {
    const cwd = tempProject({
      "w1.yaml": "\uFEFFrunId: w1\r\ncwd: w\r\nfiles: [a]\r\n",
      "seen.json": { runId: "w1" },
      "cut.json": '{"runId',
    });
    const agents = (...args: string[]) => runCli(["agents", ...args, "--json"], { cwd });
    expect((await agents("register", "w1.yaml", "--apply")).json()).toMatchObject({ decision: "written" });
    const outcome = await agents("outcome", "seen.json");
    expect([outcome.status, outcome.json()]).toMatchObject([0, { processState: "planned", contractDecision: "fail" }]);
    expect((await agents("plan", "cut.json")).status).toBe(2);
  });

  it("are tools, which see only the project", async () => {
    const rumo = await open((await worker("true")).catalog as never);
    const context = {
      context: contextOf(rumo),
      principal: { tenant: "default", user: "bot", roles: [] },
      handoff: {},
    };
    const call = async (name: string, input: object) => {
      const [tool] = WORKER_GATE_TOOLS.filter((each) => each.name === name);
      return (await answerOf(tool, tool.input.parse(input), context)).body;
    };
    for (const name of ["agent_spawn_readiness_gate", "agent_run_plan", "agent_run_registry_upsert"]) {
      expect(await call(name, SPEC)).toMatchObject({ blockers: [], dispatchAllowed: false });
    }
    expect(await call("agent_run_outcome_packet", { runId: "w1" })).toMatchObject({ processState: "unknown" });
    for (const [flags, decision] of [
      [{ apply: true, dry_run: true }, "dry-run"],
      [{ apply: false, dry_run: false }, "dry-run"],
      [{ apply: true }, "written"],
      [{ dry_run: false }, "written"],
    ] as const) {
      expect(await call("agent_run_registry_upsert", { ...SPEC, ...flags })).toMatchObject({ decision });
    }
    expect(await call("agents_as_tools_calibration_score", {})).toHaveProperty("dimensions.governance");
    expect(await call("line_budget_snapshot", { paths: ["work"], watch: 0 })).toMatchObject({
      rows: [{ path: "work/w1/README.md" }],
    });
    expect(await call("line_budget_snapshot", { paths: [".."] })).toMatchObject({ error: { code: "OUTSIDE_PROJECT" } });
  });
});
