import { describe, expect, it } from "vitest";
import { type HandlerContext, Refused } from "../../src/index.js";
import { startLoopback } from "../support/loopback.js";
import {
  ALLOW_ALL,
  AT_ONCE,
  approve,
  deferred,
  fail,
  logged,
  open,
  outcomes,
  REQUESTER,
  reset,
  SUPERVISED,
} from "./harness.js";

const refuse = (): never => {
  throw new Refused("No.");
};

describe("replanning", () => {
  it("replaces a failed read, and keeps what is done and what is in flight", async () => {
    const { read, count } = logged();
    const replaced = deferred();
    const rumo = await open({
      capabilities: [
        read("first", { provides: ["a"] }),
        read("slow", { requires: ["a"], provides: ["b"] }, () => replaced.promise),
        read("primary", { requires: ["a"], provides: ["c"], latencyMs: 1 }, () => fail("down")),
        read("backup", { requires: ["a"], provides: ["c"], latencyMs: 900 }, () => replaced.resolve()),
      ],
      goals: [{ id: "main", achieve: ["b", "c"] }],
    });
    const run = await rumo.run("main");
    expect(run).toMatchObject({ status: "COMPLETED", replans: 1, health: "DEGRADED" });
    expect(["first", "slow", "primary", "backup"].map(count)).toEqual([1, 1, 1, 1]);
    expect((await rumo.explain(run.runId)).replans).toMatchObject([
      { changedSteps: { removed: ["primary"], added: ["backup"] } },
    ]);
  });

  it("ends in review at its limit, and a person can have it try again", async () => {
    const { read, calls } = logged();
    let up = false;
    const sources = [1, 2, 3, 4, 5].map((n) =>
      read(`source${n}`, { provides: ["a"], latencyMs: n }, () => up || fail("down")),
    );
    const rumo = await open({
      capabilities: sources,
      goals: [{ id: "main", achieve: ["a"] }],
      limits: { maxReplansPerStep: 2 },
    });
    const run = await rumo.run("main");
    expect(run).toMatchObject({ status: "REQUIRES_REVIEW", replans: 2, error: { code: "REPLAN_LIMIT" } });
    expect(calls).toHaveLength(3);
    up = true;
    expect((await rumo.settle(run.runId, { decision: "retry", reason: "It is back." })).status).toBe("COMPLETED");
  });

  it.each([
    [[], "FAILED", 0],
    [["card"], "COMPLETED", 1],
  ])("replaces a write only through fallbackFor (%j)", async (fallbackFor, status, calls) => {
    const { write, count } = logged();
    const rumo = await open({
      capabilities: [
        write("card", { provides: ["paid"], latencyMs: 1 }, refuse),
        write("wire", { provides: ["paid"], fallbackFor }),
      ],
      goals: [{ id: "main", achieve: ["paid"] }],
      policies: ALLOW_ALL,
    });
    expect((await rumo.run("main")).status).toBe(status);
    expect(count("wire")).toBe(calls);
  });

  it("reads afresh after a 412, and sends the new etag", async () => {
    let version = 1;
    const service = await startLoopback(({ method, headers }) => {
      if (method === "GET") return { json: { etag: `"v${version === 1 ? version++ : version}"` } };
      return { status: headers["if-match"] === `"v${version}"` ? 200 : 412, json: {} };
    });
    const rumo = await open({
      capabilities: [
        { id: "get", provides: ["doc"], run: { http: { url: service.url } } },
        {
          id: "put",
          provides: ["saved"],
          run: { http: { method: "PUT", url: service.url, etag: "${facts.doc.etag}" } },
        },
      ],
      goals: [{ id: "main", achieve: ["saved"] }],
      policies: ALLOW_ALL,
    });
    expect(await rumo.run("main")).toMatchObject({ status: "COMPLETED", replans: 1 });
    expect(service.requests.map((sent) => sent.headers["if-match"] ?? sent.method)).toEqual([
      "GET",
      '"v1"',
      "GET",
      '"v2"',
    ]);
    await service.close();
  });

  it("plans around a capability whose circuit is open", async () => {
    const { read, count } = logged();
    const rumo = await open({
      capabilities: [
        read("flaky", { provides: ["a"], latencyMs: 1, retry: { attempts: 1 } }, reset),
        read("steady", { provides: ["a"] }),
      ],
      goals: [{ id: "main", achieve: ["a"] }],
      limits: { circuitFailures: 2 },
    });
    const replans = [];
    for (let run = 0; run < 4; run++) replans.push((await rumo.run("main")).replans);
    expect(replans).toEqual([1, 1, 0, 0]);
    expect(count("flaky")).toBe(2);
    expect((await rumo.plan("main", { tenant: "other" })).selectedPlan?.steps[0]?.capabilityId).toBe("flaky");
  });
});

describe("retries", () => {
  it("are for transient failures only, and count the first call", async () => {
    const { read, count } = logged();
    const rumo = await open({
      capabilities: [
        read("lost", { provides: ["a"], retry: AT_ONCE }, reset),
        read("broken", { provides: ["a"], retry: AT_ONCE }, () => fail("bug")),
      ],
      goals: [{ id: "main", achieve: ["a"] }],
    });
    expect((await rumo.run("main")).status).toBe("FAILED");
    expect([count("lost"), count("broken")]).toEqual([3, 1]);
  });

  it("wait as long as Retry-After says, with no process", async () => {
    const service = await startLoopback(() => ({ status: 429, headers: { "retry-after": "120" } }));
    const rumo = await open({
      capabilities: [{ id: "get", provides: ["a"], run: { http: { url: service.url } } }],
      goals: [{ id: "main", achieve: ["a"] }],
    });
    const run = await rumo.run("main", { until: "idle" });
    expect(Date.parse(run.wakeAt ?? "") - Date.parse(run.createdAt)).toBeGreaterThanOrEqual(120_000);
    expect((await rumo.cancel(run.runId)).status).toBe("CANCELLED");
    await service.close();
  });

  it("stop at the deadline, which aborts reads", async () => {
    const { read } = logged();
    let signal: AbortSignal | undefined;
    const hang = (_input: never, context: HandlerContext) => {
      signal = context.signal;
      return new Promise(() => undefined);
    };
    const rumo = await open({
      capabilities: [read("hang", { provides: ["a"], latencyMs: 1 }, hang)],
      goals: [{ id: "main", achieve: ["a"], deadlineMs: 300 }],
    });
    expect(await rumo.run("main")).toMatchObject({ status: "FAILED", error: { code: "DEADLINE_EXCEEDED" } });
    expect(signal?.aborted).toBe(true);
  });
});

describe("a failure with no plan left", () => {
  function saga(goal: object, second: object = {}, undoFirst?: () => unknown) {
    const log = logged();
    const { write } = log;
    const catalog = {
      capabilities: [
        write("one", { provides: ["a"], compensation: "undoOne" }, () => ({ id: 1 })),
        write("two", { requires: ["a"], provides: ["b"], compensation: "undoTwo", ...second }),
        write("three", { requires: ["b"], provides: ["c"] }, refuse),
        write("aside", { requires: ["b"], provides: ["d"], after: "onFailure" in goal ? [] : ["three"] }),
        write("undoOne", { requires: ["a"] }, undoFirst),
        write("undoTwo", {}),
      ],
      goals: [{ id: "main", achieve: ["c", "d"], ...goal }],
      policies: [...ALLOW_ALL, { text: 'permit (principal, action == Action::"two", resource);' }],
    };
    return { ...log, catalog };
  }

  it("compensates in reverse, each with its write's output", async () => {
    const { catalog, calls, inputs } = saga({});
    const run = await (await open(catalog)).run("main");
    expect(calls).toEqual(["one", "two", "three", "undoTwo", "undoOne"]);
    expect(inputs.undoOne).toEqual([{ a: { id: 1 } }]);
    expect([run.status, outcomes(run)]).toEqual(["FAILED", { one: "compensated", two: "compensated" }]);
  });

  it("never compensates across an irreversible step", async () => {
    const { catalog, calls } = saga({}, { effect: "irreversible", verify: false, compensation: undefined });
    const run = await (await open(catalog)).run("main", { yes: true });
    expect(calls).toEqual(["one", "two", "three"]);
    expect([run.status, outcomes(run)]).toEqual(["FAILED", { one: "applied", two: "applied" }]);
  });

  it("sends a failed compensation to review", async () => {
    const rumo = await open(saga({}, {}, refuse).catalog);
    const run = await rumo.run("main");
    expect(run).toMatchObject({ status: "REQUIRES_REVIEW", error: { code: "COMPENSATION_FAILED" } });
    const settled = await rumo.settle(run.runId, { decision: "applied", reason: "Undone by hand." });
    expect([settled.status, outcomes(settled).one]).toEqual(["FAILED", "compensated"]);
  });

  it.each([
    ["continue", "FAILED"],
    ["review", "REQUIRES_REVIEW"],
  ])("undoes nothing under onFailure: %s", async (onFailure, status) => {
    const run = await (await open(saga({ onFailure }).catalog)).run("main");
    expect([run.status, outcomes(run)]).toEqual([status, { one: "applied", two: "applied", aside: "applied" }]);
  });
});

describe("a signal", () => {
  async function waiting() {
    const log = logged();
    const prices: Record<string, number> = { a: 10, b: 20 };
    const rumo = await open({
      capabilities: [
        log.read(
          "quote",
          { requires: ["sku"], provides: ["price"], resource: "sku/${facts.sku}" },
          ({ sku }) => prices[sku],
        ),
        log.read("account", { provides: ["account"] }),
        log.write("pay", { requires: ["price", "account"], provides: ["paid"], latencyMs: 1 }),
        log.write("payByWire", { requires: ["price"], provides: ["paid"], latencyMs: 900, fallbackFor: "pay" }),
      ],
      goals: [{ id: "main", inputs: ["sku"], achieve: ["paid"] }],
      policies: SUPERVISED,
    });
    return { ...log, rumo, prices, run: await rumo.run("main", { input: { sku: "a" }, ...REQUESTER }) };
  }

  it("withdraws only what it refutes, voids the confirmation and shows the difference", async () => {
    const { rumo, run, prices, count, inputs } = await waiting();
    prices.a = 11;
    const again = await rumo.signal(run.runId, "RESOURCE_STATE_CHANGED", { resource: "sku/a" });
    expect(again.confirmation?.changes).toContain("pay: price was 10, and is 11.");
    expect([count("quote"), count("account")]).toEqual([2, 1]);
    await expect(approve(rumo, run)).rejects.toMatchObject({ code: "STALE_CONFIRMATION" });
    await approve(rumo, again);
    expect(inputs.pay).toMatchObject([{ price: 11 }]);
  });

  it.each([
    "POLICY_CHANGED",
    "KNOWLEDGE_CHANGED",
    "NEW_EVIDENCE",
    "WORKFLOW_CHANGED",
    "TIMEOUT",
    "EXTERNAL_FAILURE",
  ] as const)("%s replans, and keeps a confirmation that nothing material has touched", async (trigger) => {
    const { rumo, run } = await waiting();
    const again = await rumo.signal(run.runId, trigger);
    expect([again.replans, again.confirmation?.fingerprint]).toEqual([1, run.confirmation?.fingerprint]);
    expect((await approve(rumo, run)).status).toBe("COMPLETED");
  });

  it("takes an unavailable capability out of the plan", async () => {
    const { rumo, run } = await waiting();
    const again = await rumo.signal(run.runId, "CAPABILITY_UNAVAILABLE", { capability: "pay" });
    expect(again.confirmation?.writes.map((write) => write.capabilityId)).toEqual(["payByWire"]);
  });

  it("lets the requester, and nobody else, correct an input", async () => {
    const { rumo, run } = await waiting();
    const correction = { input: { sku: "b" } };
    await expect(rumo.signal(run.runId, "USER_CORRECTION", { ...correction, user: "bia" })).rejects.toMatchObject({
      kind: "forbidden",
    });
    const again = await rumo.signal(run.runId, "USER_CORRECTION", { ...correction, ...REQUESTER });
    expect(again.confirmation?.writes[0]?.input.price).toBe(20);
  });

  it("stops a run whose requester has lost the role", async () => {
    const { rumo, run } = await waiting();
    const ended = await rumo.signal(run.runId, "AUTHORITY_CHANGED", { revoke: ["technician"] });
    expect(ended).toMatchObject({ status: "FAILED", error: { code: "POLICY_DENIED" } });
  });
});
