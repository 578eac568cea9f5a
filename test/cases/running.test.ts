import { describe, expect, it } from "vitest";
import { failuresIn, REFUND, runCases, runRefund, SHOP } from "./support.js";

const order = (cents: number, status = "delivered"): object => ({ results: { "order.get": { status, cents } } });
const MANAGER = { user: "mia", roles: ["manager"] };
const ALLOW = 'policies: [{ text: "permit (principal, action, resource);" }]';

describe("a case", () => {
  it("reports each part of expect that was not met", async () => {
    const wrong = { status: "COMPLETED", roles: ["boss"], writes: ["order.refund"], plan: ["order.get"] };
    const result = await runRefund({
      ...order(250_000),
      expect: { ...wrong, constraintId: "delivered", outputs: { refunded: true } },
    });
    expect(result.passed).toBe(false);
    expect(result.differences).toEqual([
      { key: "status", expected: "COMPLETED", actual: "AWAITING_CONFIRMATION" },
      { key: "roles", expected: ["boss"], actual: ["manager"] },
      { key: "writes", expected: ["order.refund"], actual: [] },
      { key: "plan", expected: ["order.get"], actual: expect.arrayContaining(["crm.get", "order.refund"]) },
      { key: "constraintId", expected: "delivered" },
      { key: "outputs.refunded", expected: true },
    ]);
  });

  it("takes steps in any order but one that breaks a dependency", async () => {
    const plans = [
      ["order.get", "crm.get", "order.refund"],
      ["crm.get", "order.get", "order.refund"],
      ["crm.get", "order.refund", "order.get"],
      ["crm.get", "crm.get", "order.refund"],
    ];
    const cases = plans.map((plan) => ({ expect: { plan } }));
    expect((await runCases(cases, SHOP, REFUND)).cases.map(({ passed }) => passed)).toEqual([true, true, false, false]);
  });

  it("compares only the fields of an output that it names, and tells text from a number", async () => {
    const { differences } = await runRefund({ goal: "look", expect: { outputs: { order: { cents: "100" } } } });
    expect(differences).toEqual([{ key: "outputs.order.cents", expected: "100", actual: 100 }]);
  });

  it("fails with what to add when a read has no result, even if the run was meant to fail", async () => {
    const result = await runRefund({ failures: { "crm.get": "TIMEOUT" }, expect: { status: "FAILED" } });
    expect(result).toMatchObject({ passed: false, problems: [expect.stringContaining("results: { crm.backup: … }")] });
  });

  it("says so when the catalog needs the result of a write", async () => {
    const catalog = SHOP.replace("context: { cents", "expect: result.ok\n    context: { cents");
    const [result] = (await runCases([{ expect: { status: "REQUIRES_REVIEW" } }], catalog, REFUND)).cases;
    expect(result?.problems).toEqual([expect.stringContaining("results: { order.refund: … }")]);
  });

  it("fails when an approval is never asked for", async () => {
    const result = await runRefund({ approve: [MANAGER], expect: { status: "COMPLETED" } });
    expect(result).toMatchObject({ passed: false, differences: [], problems: [expect.stringContaining('"mia"')] });
  });

  it("goes on to the next approval after one that is refused", async () => {
    const approve = [{ user: "ana", roles: ["manager"] }, { user: "bo" }, MANAGER];
    const result = await runRefund({ ...order(250_000), approve, expect: { writes: ["order.refund"] } });
    expect(result).toMatchObject({
      passed: true,
      notes: [/someone else/, /needs the role/].map((note) => expect.stringMatching(note)),
    });
  });

  it("warns of a failure that no call met", async () => {
    const result = await runRefund({ failures: { "crm.backup": "NETWORK" }, expect: { status: "COMPLETED" } });
    expect(result).toMatchObject({ passed: true, warnings: [expect.stringContaining("crm.backup")] });
  });
});

describe("a denial", () => {
  const pay = { tool: "pay", input: { cents: 0 }, roles: ["support"] };
  it.each([
    ["of a goal at planning", { ...REFUND, roles: [] }],
    [
      "of a goal by policy at run time",
      { ...REFUND, results: { ...REFUND.results, "order.get": { status: "delivered", cents: 1e6 } } },
    ],
    ["of a goal by a guard", { ...REFUND, results: { ...REFUND.results, "order.get": { status: "new", cents: 1 } } }],
    ["of a tool at planning", { ...pay, roles: [] }],
    ["of a tool by a guard", pay],
    ["of a hidden tool", { ...pay, tool: "wipe" }],
  ])("%s is both DENIED and FAILED", async (_, given) => {
    const cases = ["DENIED", "failed", "NO_PLAN"].map((status) => ({ ...given, expect: { status, writes: [] } }));
    expect((await runCases(cases)).cases.map(({ passed }) => passed)).toEqual([true, true, false]);
  });

  it("is not a write that its service refused", async () => {
    const result = await runRefund({
      failures: { "order.refund": "AUTHORIZATION_ERROR" },
      expect: { status: "DENIED" },
    });
    expect(result.differences).toEqual([{ key: "status", expected: "DENIED", actual: "FAILED" }]);
  });

  it("names a constraint on the whole plan", async () => {
    const catalog = SHOP.replace("constraints:", "constraints:\n  - { id: quick, expression: plan.latencyMs < 0 }");
    const report = await runCases([{ expect: { status: "DENIED", constraintId: "quick" } }], catalog, REFUND);
    expect(failuresIn(report)).toEqual([]);
    expect(report.unreached.guards).not.toContain("quick");
  });
});

describe("a call", () => {
  it("ends as an agent's does", async () => {
    const cases = [
      {
        tool: "pay",
        results: { pay: { id: 7 } },
        expect: { status: "COMPLETED", outputs: { id: 7 }, writes: ["pay"] },
      },
      { tool: "pay", failures: { pay: "TIMEOUT" }, expect: { status: "IN_DOUBT", writes: ["pay"] } },
      { tool: "pay", results: { pay: { isError: true, content: [] } }, expect: { status: "IN_DOUBT" } },
      { tool: "pay", failures: { pay: "CONFLICT" }, expect: { status: "FAILED", writes: [] } },
      { tool: "pay", input: { cents: "x" }, expect: { undecided: true, status: "DENIED", constraintId: "positive" } },
      { tool: "list_all", results: { list_all: [1] }, expect: { outputs: [1], writes: [] } },
      { tool: "own", settings: { effect: "irreversible", verify: false }, expect: { status: "DENIED" } },
    ];
    expect(failuresIn(await runCases(cases, SHOP, { roles: ["support"], input: { cents: 1 } }))).toEqual([]);
  });
});

describe("a rule that cannot be evaluated", () => {
  const policies = (when: string): string => `
policies:
  - text: |
      permit (principal, action, resource);
      @id("cap") forbid (principal, action == Action::"cancel", resource) when { ${when} };`;
  const AIRLINE = `
tools: { cancel: {}, lookup: { effect: read } }
capabilities:
  - { id: res.get, provides: [res], run: { tool: { name: lookup, arguments: { id: "\${facts.input.id}" } } } }
constraints:
  - { id: not-flown, before: cancel, expression: facts.res.status != "landed" }
totals:
  - { id: fees, of: [cancel], sum: facts.input.fee, withinMs: 1000 }`;
  const CAPPED = AIRLINE + policies("context.input.cents > 100");
  const CANCEL = { tool: "cancel", results: { lookup: { status: "open" } } };
  const input = { id: "a", cents: 1, fee: 1 };
  const MISREAD = { input, results: { lookup: { staus: "open" } } };

  it.each([
    ["a guard", MISREAD, "Guard not-flown could not be decided"],
    ["a policy", { input: { id: "a", cnts: 1, fee: 1 } }, "policy cap failed to evaluate"],
    ["a policy on a fraction", { input: { ...input, cents: 1.5 } }, "policy cap"],
    ["a total", { input: { id: "a", cents: 1 } }, 'the total "fees" cannot be read'],
  ])("fails the case unless it expects that: %s", async (_, given, cause) => {
    const expectations = [{ status: "DENIED" }, { code: "POLICY_DENIED" }, { status: "DENIED", undecided: true }];
    const cases = expectations.map((each) => ({ ...given, expect: each }));
    const report = await runCases(cases, CAPPED, CANCEL);
    expect(report.cases.map(({ passed }) => passed)).toEqual([false, false, true]);
    expect(report.cases[0]?.problems).toEqual([expect.stringContaining(cause)]);
  });

  it("may be expected by its code, and is then no refusal", async () => {
    const given = { ...MISREAD, expect: { constraintId: "not-flown", code: "CONSTRAINT_UNKNOWN" } };
    expect(await runCases([given], CAPPED, CANCEL)).toMatchObject({ ok: true, neverRefused: ["not-flown"] });
  });

  it("fails a goal's case whose context cannot be made", async () => {
    const results = { "order.get": { status: "delivered", cnts: 1 } };
    const { problems } = await runRefund({ results, expect: { status: "DENIED" } });
    expect(problems).toEqual([expect.stringContaining("context.cents could not be evaluated")]);
  });

  it.each(["context.input.cents > 100", "context.totals.fees > 100"])("is not one that denies: %s", async (when) => {
    const expectations = [{ policyId: "cap", code: "POLICY_DENIED" }, { policyId: "cop" }, { undecided: true }];
    const cases = expectations.map((each) => ({ input: { id: "a", cents: 101, fee: 101 }, expect: each }));
    expect((await runCases(cases, AIRLINE + policies(when), CANCEL)).cases).toMatchObject([
      { passed: true },
      { differences: [{ key: "policyId", expected: "cop", actual: "cap" }] },
      { differences: [{ key: "undecided", expected: true, actual: false }] },
    ]);
  });
});

describe("a step that cannot use its data", () => {
  const catalog = (read: string): string => `
tools: { cancel: {} }
capabilities:
  - { id: res.get, provides: [res], run: { http: { url: "https://air.example/res" } }${read} }
  - { id: state.of, provides: [state], run: { expr: facts.res.status } }
constraints:
  - { id: not-flown, before: cancel, expression: facts.state != "landed" }
${ALLOW}`;

  it.each([
    ["an extract", ", extract: { res: result.data }", { dta: {} }, '"res.get" could not use its data. "res" cannot be'],
    ["an expr", "", { staus: "landed" }, '"state.of" could not use its data. Cannot evaluate expr'],
    ["an expect", ", expect: result.found", { fund: true }, '"res.get" could not use its data. The result does not'],
  ])("fails the case unless it expects that: %s", async (_, read, result, cause) => {
    const cases = [{ status: "DENIED" }, { status: "DENIED", undecided: true }].map((each) => ({ expect: each }));
    const report = await runCases(cases, catalog(read), { tool: "cancel", results: { "res.get": result } });
    expect(report.cases).toMatchObject([
      { passed: false, problems: [expect.stringContaining(cause)] },
      { passed: true },
    ]);
  });

  it("is not one that the case makes fail, or whose result is plainly not as expected", async () => {
    const cases = [
      { failures: { "res.get": "VALIDATION_ERROR" } },
      { replies: { "res.get": [{ status: 400 }] } },
      { results: { "res.get": { found: false } } },
    ].map((given) => ({ ...given, tool: "cancel", expect: { status: "DENIED", undecided: false } }));
    expect(failuresIn(await runCases(cases, catalog(", expect: (result.found)")))).toEqual([]);
  });

  it.each([
    [[{ idd: 1 }], 'gives no "id"'],
    [{ items: [] }, "must be a list"],
  ])("is like the list %j, which `each` cannot use", async (list, cause) => {
    const listing = `
capabilities:
  - { id: list, provides: [orders], run: { http: { url: "https://shop.example/orders" } } }
  - { id: ship, requires: [id], provides: [shipped], run: { http: { method: POST, url: "https://shop.example/ship" } } }
goals:
  - { id: all, each: { in: orders, with: { id: item.id }, goal: one } }
  - { id: one, inputs: [id], achieve: [shipped] }
${ALLOW}`;
    const cases = [{ writes: [] }, { code: "INVALID_ITEMS" }].map((each) => ({ expect: each }));
    expect((await runCases(cases, listing, { goal: "all", results: { list } })).cases).toMatchObject([
      { passed: false, problems: [expect.stringContaining(cause)] },
      { passed: true },
    ]);
  });

  it("fails the case even if another step takes its place", async () => {
    const extracting = SHOP.replace("latencyMs: 1,", "latencyMs: 1, extract: { customer: result.data },");
    const given = { results: { "crm.get": { dta: {} }, "crm.backup": {} }, expect: { status: "COMPLETED" } };
    expect((await runCases([given], extracting, REFUND)).cases).toMatchObject([
      { differences: [], problems: [expect.stringContaining('"crm.get" could not use its data')] },
    ]);
  });
});

it("takes `roles: []` for a confirmation by the requester, and not for none", async () => {
  const asking = `${SHOP}      @confirm permit (principal == User::"bo", action == Action::"order.refund", resource);`;
  const cases = ["bo", "ana"].map((user) => ({ user, expect: { roles: [] } }));
  const [asked, unasked] = (await runCases(cases, asking, REFUND)).cases;
  expect([asked?.passed, unasked?.differences]).toEqual([true, [{ key: "roles", expected: [] }]]);
});

describe("replies and time", () => {
  const catalog = `
capabilities:
  - id: job.await
    provides: [job]
    poll: { while: result.state == "busy", everyMs: 60000, forMs: 2000000000 }
    retry: { attempts: 3, baseDelayMs: 3600000, maxDelayMs: 3600000 }
    run: { http: { url: "https://jobs.example/job" } }
  - { id: prices.get, provides: [prices], for: facts.job.skus, run: { http: { url: "https://jobs.example/\${item}" } } }
  - { id: sum, provides: [quote], run: { expr: '{"prices": facts.prices, "at": now}' } }
  - { id: ask, provides: [colour], run: { human: { question: "Which?", role: painter } } }
  - id: paint
    requires: [colour]
    provides: [painted]
    available: { hours: { timeZone: UTC, days: [mon], from: "09:00", to: "17:00" } }
    run: { http: { method: POST, url: "https://jobs.example/paint" } }
goals:
  - { id: quote, achieve: [quote] }
  - { id: wait, achieve: [job] }
  - { id: paint, achieve: [painted] }
${ALLOW}`;
  const now = "2030-01-05T12:00:00Z";

  it("answers each call and each element, and sits through polls, retries and closed hours", async () => {
    const job = { state: "done", skus: ["a", "b"] };
    const report = await runCases(
      [
        {
          goal: "quote",
          replies: {
            "job.await": [{ result: { state: "busy" }, times: 30 }, { result: job }],
            "prices.get": [{ when: 'item == "a"', result: 1 }, { result: 2 }],
          },
          expect: { outputs: { quote: { prices: [1, 2], at: "2030-01-05T12:30:00Z" } } },
        },
        {
          goal: "wait",
          replies: {
            "job.await": [
              { failure: "TIMEOUT", times: 1 },
              { status: 503, times: 1 },
            ],
          },
          results: { "job.await": job },
          expect: { status: "COMPLETED" },
        },
        { goal: "wait", replies: { "job.await": [{ status: 404 }] }, expect: { status: "FAILED" } },
        { goal: "paint", expect: { status: "WAITING_HUMAN" } },
        { goal: "paint", results: { ask: "red" }, expect: { writes: ["paint"], firstWriteAt: "2030-01-07T09:00:00Z" } },
      ],
      catalog,
      { now },
    );
    expect(failuresIn(report)).toEqual([]);
  });

  it.each([
    [{ result: { state: "busy" } }, "still waits"],
    [{ result: { state: "busy" }, times: 1 }, 'No reply of "job.await" is left'],
    [{ result: {}, when: "facts.nothing == 1" }, "cannot be decided"],
  ])("fails a case whose replies lead nowhere: %j", async (reply, message) => {
    const given = { goal: "wait", replies: { "job.await": [reply] }, expect: { status: "FAILED" } };
    expect((await runCases([given], catalog)).cases[0]?.problems).toEqual([expect.stringContaining(message)]);
  });
});

describe("the rules that were reached", () => {
  it("leave out what only the planner looked at", async () => {
    const report = await runCases([{ ...order(100, "new"), expect: { status: "DENIED" } }], SHOP, REFUND);
    expect(report.unreached).toEqual({ guards: ["positive"], policies: ["large", "huge"] });
    expect(report.neverRefused).toEqual([]);
  });

  it("tell a guard that always held from one that was never judged", async () => {
    const cases = [250_000, 1_000_000].map((cents) => ({ ...order(cents), expect: { writes: [] } }));
    const report = await runCases(cases, SHOP, REFUND);
    expect(report).toMatchObject({ unreached: { guards: ["positive"], policies: [] }, neverRefused: ["delivered"] });
  });
});
