import { describe, expect, it } from "vitest";
import { serve } from "../handlers/harness.js";
import { ALLOW_ALL, logged, open } from "./harness.js";

const ADVICE = /"list" read only the first page.*`next`.*`next: false`/;
const NONE_FAILED = "facts.checks.all(each, each.ok)";

/** Two pages of checks, of which only the second has a failure. */
async function withChecks(http: object, capabilities: (log: ReturnType<typeof logged>) => object[], rest: object = {}) {
  const { url } = await serve(({ query }) =>
    query.has("page")
      ? { json: [{ id: 2, ok: false }] }
      : { json: [{ id: 1, ok: true }], headers: { link: "<?page=2>; rel=next" } },
  );
  const log = logged();
  const rumo = await open({
    capabilities: [{ id: "list", provides: ["checks"], run: { http: { url, ...http } } }, ...capabilities(log)],
    goals: [
      { id: "show", achieve: ["checks"] },
      { id: "main", achieve: ["merged"] },
    ],
    policies: ALLOW_ALL,
    ...rest,
  });
  return { rumo, calls: log.calls };
}

const merge = (log: ReturnType<typeof logged>, fields: object = {}) =>
  log.write("merge", { provides: ["merged"], ...fields });
const guarded = (expression = NONE_FAILED) => ({ constraints: [{ id: "green", before: "merge", expression }] });

describe("a guard", () => {
  it.each([
    [{}, "REQUIRES_REVIEW", 0],
    [{ items: "result" }, "REQUIRES_REVIEW", 0],
    [{ next: "response.headers.misspelt" }, "REQUIRES_REVIEW", 0],
    [{ next: "link" }, "FAILED", 0],
    [{ next: false }, "COMPLETED", 1],
    [{ next: false, items: "result" }, "COMPLETED", 1],
  ])("over a read with %j ends %s", async (http, status, writes) => {
    const { rumo, calls } = await withChecks(http, (log) => [merge(log)], guarded());
    const run = await rumo.run("main", { yes: true });
    expect([run.status, calls.length]).toEqual([status, writes]);
    expect(ADVICE.test(run.error?.message ?? "")).toBe(status === "REQUIRES_REVIEW");
  });

  it("sees through an expr step", async () => {
    const count = { id: "count", provides: ["failures"], run: { expr: "size(facts.checks.filter(each, !each.ok))" } };
    const { rumo, calls } = await withChecks({}, (log) => [count, merge(log)], guarded("facts.failures == 0"));
    expect([(await rumo.run("main", { yes: true })).error?.message, calls]).toEqual([
      expect.stringMatching(ADVICE),
      [],
    ]);
  });

  it("sees through aliases", async () => {
    const aliases = [
      { id: "list2", use: "list", as: { checks: "others" } },
      { id: "merge2", use: "merge", with: { checks: "facts.others" }, as: { merged: "merged2" } },
    ];
    const goals = [{ id: "main", achieve: ["merged2"] }];
    const { rumo, calls } = await withChecks({}, (log) => [merge(log), ...aliases], { ...guarded(), goals });
    expect([(await rumo.run("main", { yes: true })).error?.message, calls]).toEqual([
      expect.stringMatching(ADVICE),
      [],
    ]);
  });

  it("holds in a submitted plan", async () => {
    const { rumo, calls } = await withChecks({}, (log) => [merge(log)], guarded());
    const run = await rumo.runPlan({ steps: [{ capabilityId: "list" }, { capabilityId: "merge" }] }, { yes: true });
    expect([run.error?.message, calls]).toEqual([expect.stringMatching(ADVICE), []]);
  });

  it("is not passed on a page that an earlier run showed", async () => {
    const facts = [{ id: "checks", maxAgeMs: 600_000 }];
    const { rumo, calls } = await withChecks({}, (log) => [merge(log)], { ...guarded(), facts });
    expect((await rumo.run("show")).outputs).toEqual({ checks: [{ id: 1, ok: true }] });
    expect([(await rumo.run("main", { yes: true })).error?.message, calls]).toEqual([
      expect.stringMatching(ADVICE),
      [],
    ]);
  });

  it("on another fact lets a write take a first page", async () => {
    const { rumo } = await withChecks(
      {},
      (log) => [merge(log, { requires: ["checks"] })],
      guarded("principal.user != ''"),
    );
    expect((await rumo.run("main", { yes: true })).status).toBe("COMPLETED");
  });
});

it("skipWhen does not take a first page for proof that a write is still to do", async () => {
  const skipWhen = "facts.checks.exists(each, each.id == 2)";
  const { rumo, calls } = await withChecks({}, (log) => [merge(log, { skipWhen })]);
  expect([(await rumo.run("main", { yes: true })).error?.message, calls]).toEqual([expect.stringMatching(ADVICE), []]);
});

it.each([
  [{}, 0],
  [{ next: false }, 1],
  [{ next: "link" }, 2],
])("each over a read with %j makes %i writes", async (http, writes) => {
  const goals = [
    { id: "one", inputs: ["id"], achieve: ["merged"] },
    { id: "all", each: { in: "checks", with: { id: "item.id" }, goal: "one" } },
  ];
  const { rumo, calls } = await withChecks(http, (log) => [merge(log, { requires: ["id"] })], { goals });
  const run = await rumo.run("all", { yes: true });
  expect([calls.length, ADVICE.test(run.error?.message ?? "")]).toEqual([writes, writes === 0]);
});

it.each([{ when: NONE_FAILED }, { context: { green: NONE_FAILED } }])(
  "a write with %j is not judged on a first page",
  async (fields) => {
    const { rumo, calls } = await withChecks({}, (log) => [merge(log, fields)]);
    expect([(await rumo.run("main", { yes: true })).error?.message, calls]).toEqual([
      expect.stringMatching(ADVICE),
      [],
    ]);
  },
);
