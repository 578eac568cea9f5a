import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import type { Run } from "../../src/index.js";
import { runCli, startCli, tempProject } from "../support/cli.js";
import { type LoopbackAnswer, startLoopback } from "../support/loopback.js";
import { ALLOW_ALL, deferred, SUPERVISED } from "./harness.js";

const REQUESTER = ["--user", "ana", "--role", "technician"];
const SUPERVISOR = ["--user", "bia", "--role", "supervisor"];

/** A service whose first request to `stalled` takes effect, and is then answered only when the test says. */
async function stage(pay: object, policies: object, stalled?: string) {
  const [arrived, reply] = [deferred(), deferred<LoopbackAnswer>()];
  const count = (path: string) => service.requests.filter((request) => request.path === path).length;
  const service = await startLoopback(({ path }) => {
    if (path !== stalled || count(path) > 1) return { json: { paid: count("/pay") > 0 } };
    arrived.resolve();
    return reply.promise;
  });
  onTestFinished(() => service.close());
  const http = (method: string, path: string) => ({ http: { method, url: `\${env.API}${path}` } });
  const cwd = tempProject({
    "rumo.json": {
      capabilities: [
        { id: "pay", provides: ["paid"], compensation: "refund", run: http("POST", "/pay"), ...pay },
        { id: "refund", run: http("POST", "/refund") },
        { id: "check", expect: "result.paid", run: http("GET", "/check") },
        { id: "receipt", requires: ["paid"], provides: ["receipt"], run: http("GET", "/receipt") },
        { id: "mail", requires: ["receipt"], provides: ["mailed"], run: http("POST", "/mail") },
      ],
      goals: [{ id: "main", achieve: ["mailed"] }],
      policies,
    },
  });
  const options = (env: object = {}) => ({ cwd, env: { API: service.url, ...env } });
  const rumo = (...args: string[]) => runCli([...args, "--json"], options());
  const start = (env?: object) => startCli(["run", "main", "--json", ...REQUESTER], options(env));
  const runId = async () => (await rumo("runs")).json<{ runs: Run[] }>().runs[0]?.runId ?? "none";
  return { service, count, arrived: arrived.promise, reply: reply.resolve, rumo, start, runId };
}

describe("kill -9 during a write", () => {
  it.each([
    ["with nothing to tell, leaves it to a person", {}, "REQUIRES_REVIEW", 1],
    ["with a check, finds that it is done", { verify: "check" }, "COMPLETED", 1],
    ["if it is idempotent, sends it again under its key", { idempotent: true }, "COMPLETED", 2],
  ])("%s", async (_what, pay, status, sent) => {
    const { service, arrived, rumo, start, runId, count } = await stage(pay, ALLOW_ALL, "/pay");
    const owner = start();
    await arrived;
    owner.child.kill("SIGKILL");
    await owner.result;

    expect((await rumo("resume", await runId())).json<Run>().status).toBe(status);
    const keys = service.requests
      .filter(({ path }) => path === "/pay")
      .map(({ headers }) => headers["idempotency-key"]);
    expect([keys.length, new Set(keys).size, count("/mail")]).toEqual([sent, 1, status === "COMPLETED" ? 1 : 0]);
  });
});

describe("kill -9 the moment after a write", () => {
  it("leaves no doubt, since the outcome is on disk before the next call", async () => {
    const cwd = tempProject({
      "handlers.mjs": `import { appendFileSync } from "node:fs";
        export const pay = () => appendFileSync("paid.txt", "paid");
        export const look = () => process.env.DIE && process.kill(process.pid, "SIGKILL");`,
      "rumo.json": {
        capabilities: [
          { id: "pay", provides: ["paid"], run: { module: "./handlers.mjs#pay" } },
          {
            id: "look",
            effect: "read",
            requires: ["paid"],
            provides: ["seen"],
            run: { module: "./handlers.mjs#look" },
          },
        ],
        goals: [{ id: "main", achieve: ["seen"] }],
      },
    });
    const command = ["run", "main", "--yes", "--key", "once", "--json"];
    expect((await runCli(command, { cwd, env: { DIE: "1" } })).signal).toBe("SIGKILL");
    expect((await runCli(command, { cwd })).json<Run>().status).toBe("COMPLETED");
    expect(readFileSync(join(cwd, "paid.txt"), "utf8")).toBe("paid");
  });
});

describe("approvals from several processes", () => {
  it("let one through, and a late one never opens the next gate", async () => {
    const { rumo, count } = await stage({}, SUPERVISED);
    const run = (await rumo("run", "main", ...REQUESTER)).json<Run>();
    const approval = ["approve", run.runId, "--fingerprint", run.confirmation?.fingerprint ?? "", ...SUPERVISOR];

    const racing = await Promise.all([rumo(...approval), rumo(...approval), rumo(...approval)]);
    expect(racing.map(({ status }) => status).sort()).toEqual([1, 1, 4]);
    expect((await rumo(...approval)).json()).toMatchObject({ error: { code: "STALE_CONFIRMATION" } });
    expect((await rumo("show", run.runId)).json<Run>().confirmation).toMatchObject({
      gate: 2,
      writes: [{ capabilityId: "mail" }],
    });
    expect([count("/pay"), count("/mail")]).toEqual([1, 0]);
  });
});

describe("an owner", () => {
  it("that was frozen and replaced records nothing more, and its write is in doubt", async () => {
    const { arrived, reply, rumo, start, runId, count } = await stage({}, ALLOW_ALL, "/pay");
    const owner = start({ RUMO_LEASE_MS: "500" });
    await arrived;
    owner.child.kill("SIGSTOP");
    const id = await runId();
    await expect.poll(async () => (await rumo("resume", id)).status, { timeout: 60_000 }).toBe(4);
    const before = (await rumo("events", id)).stdout;

    reply({ json: {} });
    owner.child.kill("SIGCONT");
    expect((await owner.result).json()).toMatchObject({ error: { code: "RUN_TAKEN_OVER" } });
    expect((await rumo("events", id)).stdout).toBe(before);
    expect((await rumo("show", id)).json<Run>().writes).toMatchObject([{ capabilityId: "pay", outcome: "inDoubt" }]);
    expect([count("/pay"), count("/mail")]).toEqual([1, 0]);
  });

  it("that lives keeps its run, but takes a cancel from another process", async () => {
    const { arrived, rumo, start, runId, count } = await stage({}, ALLOW_ALL, "/receipt");
    const owner = start();
    await arrived;
    const id = await runId();
    expect((await rumo("resume", id)).json()).toMatchObject({ error: { code: "RUN_OWNED" } });

    expect((await rumo("cancel", id)).json<Run>()).toMatchObject({
      status: "CANCELLED",
      writes: [{ outcome: "compensated" }],
    });
    expect((await owner.result).status).toBe(1);
    expect([count("/refund"), count("/mail")]).toEqual([1, 0]);
  });

  it("that gets Ctrl-C leaves its run resumable", async () => {
    const { arrived, rumo, start, runId, count } = await stage({}, ALLOW_ALL, "/receipt");
    const owner = start();
    await arrived;
    owner.child.kill("SIGINT");
    await owner.result;
    expect((await rumo("resume", await runId())).json<Run>().status).toBe("COMPLETED");
    expect([count("/pay"), count("/mail")]).toEqual([1, 1]);
  });
});
