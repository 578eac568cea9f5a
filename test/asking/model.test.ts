import { describe, expect, test } from "vitest";
import { approve, open, tempDb } from "../runs/harness.js";
import { CAPABILITIES, CLERK, codesOf, INJECTION, openShop, plan, refundSteps, shopCatalog, step } from "./support.js";

const REFUND = { json: { goal: "refund", input: { orderId: "O-1" } } };
const WORDS = "give the money back for O-1";
const JUDGED = { env: { RUMO_JUDGE_MODEL: "judge" } };

describe("a model reads the request", () => {
  test.each(["openai-compatible", "anthropic"])("through %s it picks a goal, on the record", async (provider) => {
    const models = [
      {
        id: "m",
        provider,
        model: "scripted",
        url: "${env.RUMO_MODEL_URL}",
        apiKey: "${env.KEY}",
        price: { input: 2, output: 10 },
      },
    ];
    const turn = { ...REFUND, usage: { input: 1000, output: 100 } };
    const { rumo, model, writes } = await openShop([turn], {
      catalog: shopCatalog({ models }),
      env: { KEY: "sk-secret" },
    });
    const run = await rumo.ask(WORDS, CLERK);
    expect(run).toMatchObject({ status: "COMPLETED", goalId: "refund" });
    expect(run.usage).toEqual({ modelCalls: 1, inputTokens: 1000, outputTokens: 100, cost: 0.003 });
    expect(writes()).toHaveLength(1);
    expect(JSON.stringify(model.requests[0]?.headers)).toContain("sk-secret");
  });

  test("it hears of nothing that policy rules out, and of no given value", async () => {
    const { rumo, prompts } = await openShop([{ json: { goal: "refund", input: { orderId: "O-2" } } }]);
    const run = await rumo.ask("refund it", { ...CLERK, input: { orderId: "O-SECRET" } });
    expect(prompts()).toContain("order.refund");
    expect(prompts()).not.toMatch(/order\.delete|purge|O-SECRET|SHOP_URL/);
    expect((await rumo.explain(run.runId, CLERK)).context).toEqual({ ask: "refund it" });
    expect(run.status).toBe("COMPLETED");
  });

  test("from a large catalog it is offered what is relevant, and may use nothing else", async () => {
    const filler = Array.from({ length: 200 }, (_, index) => ({ id: `weather.city${index}`, provides: [`w${index}`] }));
    const catalog = shopCatalog({ capabilities: [...filler, ...CAPABILITIES] });
    const { rumo, model } = await openShop(() => plan(step("a", "weather.city7")), { catalog });
    const planned = await rumo.planAsk("refund O-1", CLERK);
    expect(model.requests[0]?.body).toMatch(/order\.refund.*order\.get/);
    expect(model.requests[0]?.body).not.toContain("weather");
    expect(planned).toMatchObject({ status: "NO_PLAN", rejectedReasons: [expect.stringContaining("not offered")] });
  });

  test("a rejected plan is repaired from the validator's problems", async () => {
    const unchecked = plan(step("a", "order.refund", { orderId: "O-1" }));
    const fenced = `Here:\n\`\`\`json\n${JSON.stringify({ steps: refundSteps("O-1") })}\n\`\`\``;
    const { rumo, model, writes } = await openShop([{ text: '{"steps": [', truncated: true }, unchecked, fenced]);
    const run = await rumo.ask(WORDS, CLERK);
    expect(model.requests[1]?.body).toContain("TRUNCATED_JSON");
    expect(model.requests[2]?.body).toContain("MISSING_INPUT");
    expect(run).toMatchObject({ status: "COMPLETED", usage: { modelCalls: 3 } });
    expect(writes()).toEqual(["/orders/O-1/refund"]);
  });

  test.each([
    [{ question: "Which\u001b order?" }, { message: "Which order?" }],
    [{ goal: "refund" }, { missing: ["orderId"] }],
  ])("%j is a question", async (json, expected) => {
    const { rumo } = await openShop([{ json }]);
    await expect(rumo.ask("refund", CLERK)).rejects.toMatchObject({ code: "NEEDS_CLARIFICATION", ...expected });
  });

  test("a key returns the earlier run with no second call, and only for the same words", async () => {
    const { rumo, model, writes } = await openShop([plan(...refundSteps("O-1"))]);
    const first = await rumo.ask(WORDS, { ...CLERK, key: "k" });
    expect((await rumo.ask(WORDS, { ...CLERK, key: "k" })).runId).toBe(first.runId);
    expect(await codesOf(rumo.ask("something else", { ...CLERK, key: "k" }))).toEqual(["KEY_REUSED"]);
    expect(await codesOf(rumo.ask(WORDS, { ...CLERK, user: "eve", key: "k" }))).toEqual(["KEY_REUSED"]);
    expect([model.requests.length, writes().length]).toEqual([1, 1]);
  });

  test("an outage is one call, and its error hides the key", async () => {
    const outage = { http: { status: 500, json: { error: { message: "bad key sk-secret" } } } };
    const { rumo, model } = await openShop(() => outage, { env: { RUMO_MODEL_KEY: "sk-secret" } });
    const error = await rumo.ask(WORDS, CLERK).catch((thrown: Error) => thrown);
    expect(error).toMatchObject({ code: "MODEL_FAILED", message: expect.stringMatching(/HTTP 500: bad key \[/) });
    expect(model.requests).toHaveLength(1);
  });

  test("a model that never answers times out", async () => {
    const models = [{ id: "m", model: "scripted", url: "${env.RUMO_MODEL_URL}", timeoutMs: 50 }];
    const { rumo } = await openShop([{ http: "hang" }], { catalog: shopCatalog({ models }) });
    await expect(rumo.ask(WORDS, CLERK)).rejects.toThrow(/Timed out after 50 ms/);
  });

  test("maxTokens caps the answer, and stops a prompt that does not fit", async () => {
    const greedy = { text: "no", usage: { input: 1500, output: 400 } };
    const { rumo, model } = await openShop(() => greedy, { catalog: shopCatalog({ limits: { maxTokens: 2000 } }) });
    expect(await codesOf(rumo.ask(WORDS, CLERK))).toEqual(["INVALID_JSON", "LLM_LIMIT"]);
    expect(model.requests).toHaveLength(1);
    expect(model.requests[0]?.json).toMatchObject({ max_tokens: expect.toSatisfy((most: number) => most < 2000) });
  });
});

describe("the judge", () => {
  test("cannot change a proposal", async () => {
    const meddling = { json: { approve: true, goal: "refund", input: { orderId: "O-666" } } };
    const { rumo, model, writes } = await openShop([REFUND, meddling], JUDGED);
    await rumo.ask(WORDS, CLERK);
    expect(model.requests[1]?.json).toMatchObject({ model: "judge" });
    expect(writes()).toEqual([expect.stringContaining("/O-1/")]);
  });

  test.each(['{"approve": false, "reason": "Too much."}', '{"approve": "true"}', 'No. {"approve": true}'])(
    "rejects with %s",
    async (text) => {
      const { rumo, service } = await openShop((_, index) => (index % 2 === 0 ? REFUND : text), JUDGED);
      expect(await codesOf(rumo.ask(WORDS, CLERK))).toEqual(["JUDGE_REJECTED"]);
      expect(service.requests).toEqual([]);
    },
  );

  test("is not skipped when no call is left for it", async () => {
    const { rumo, service } = await openShop([REFUND], {
      ...JUDGED,
      catalog: shopCatalog({ limits: { maxLLMCalls: 1 } }),
    });
    expect(await codesOf(rumo.ask(WORDS, CLERK))).toEqual(["LLM_LIMIT"]);
    expect(service.requests).toEqual([]);
  });
});

describe("a failed step", () => {
  const mailTo = (source: string): object =>
    step("mail", "mail.send", { to: { $step: "who", path: `${source}.email` } });
  const first = plan(
    ...refundSteps("O-1"),
    step("who", "address.get", { orderId: "O-1" }, ["refund-O-1"]),
    mailTo("address"),
  );
  const detour = (orderId: string): object[] => [step("who", "customer.get", { orderId }), mailTo("customer")];
  const answer = ({ path }: { path: string }) =>
    path.startsWith("/addresses") ? { status: 404, body: INJECTION } : undefined;

  test("gets a new remainder, in which a completed write is never repeated", async () => {
    const repeat = plan(step("again", "order.refund", { orderId: "O-1" }), ...detour("O-1"));
    const { rumo, model, writes } = await openShop([first, repeat, plan(...detour("O-1"))], { answer });
    const run = await rumo.ask(WORDS, CLERK);
    expect(run).toMatchObject({ status: "COMPLETED", replans: 1, usage: { modelCalls: 3 } });
    expect(model.requests[2]?.body).toContain("NEW_WRITE");
    expect(writes()).toEqual(["/orders/O-1/refund", "/mail"]);
    expect(await rumo.auditVerify()).toMatchObject({ ok: true });
  });

  test.each([
    ["a literal", "a@shop.test", "b@shop.test", ["a@shop.test", "b@shop.test"]],
    [
      "a reference",
      { $step: "get", path: "order.email" },
      { $step: "get", path: "order.note" },
      ["bia@shop.test", INJECTION],
    ],
  ])("cannot aim a write that is left at %s that a completed one took", async (_, one, other, sent) => {
    const rest = (read: string, to: unknown): object[] => [
      step("who", read, { orderId: "O-1" }, ["one"]),
      step("two", "mail.send", { to }, ["who"]),
    ];
    const whole = [
      step("get", "order.get", { orderId: "O-1" }),
      step("one", "mail.send", { to: one }),
      ...rest("address.get", other),
    ];
    const script = [whole, rest("customer.get", one), rest("customer.get", other)].map((steps) => ({
      json: { steps, outputs: ["sent"] },
    }));
    const { rumo, model, service } = await openShop(script, { answer });
    expect((await rumo.ask(WORDS, CLERK)).status).toBe("COMPLETED");
    expect(model.requests[2]?.body).toContain("CHANGED_WRITE");
    expect(service.requests.filter(({ path }) => path === "/mail").map(({ json }) => json)).toEqual(
      sent.map((to) => ({ to })),
    );
  });

  test("does so in another process after a wait, with placeholders for given values", async () => {
    const db = tempDb();
    const catalog = shopCatalog({ policy: '@confirm permit (principal, action == Action::"order.refund", resource);' });
    const implicit = plan(
      step("get", "order.get"),
      step("refund", "order.refund"),
      step("who", "address.get", {}, ["refund"]),
      mailTo("address"),
    );
    const { rumo, env, prompts, writes } = await openShop([implicit, plan(...detour("$value1"))], {
      answer,
      catalog,
      db,
    });
    const waiting = await rumo.ask("refund it", { ...CLERK, input: { orderId: "O-SECRET" } });
    await rumo.close();
    const run = await approve(await open(catalog, { db, env }), waiting, CLERK);
    expect(run.status).toBe("COMPLETED");
    expect(writes()).toEqual(["/orders/O-SECRET/refund", "/mail"]);
    expect(prompts()).not.toContain("O-SECRET");
  });

  test("can be cancelled while the model writes", async () => {
    const shop = await openShop(
      async (_, index) => {
        if (index === 0) return first;
        const [{ runId = "" } = {}] = (await shop.rumo.runs(CLERK)).runs;
        void shop.rumo.cancel(runId, CLERK);
        return { http: "hang" };
      },
      { answer },
    );
    expect((await shop.rumo.ask(WORDS, CLERK)).status).toBe("CANCELLED");
    expect(shop.writes()).toEqual(["/orders/O-1/refund"]);
  });

  test("of a plan that no model wrote never goes to one", async () => {
    const { rumo, model } = await openShop([], { answer });
    const run = await rumo.runPlan(JSON.stringify(first.json), { ...CLERK, context: { ask: WORDS } });
    expect(run.status).toBe("FAILED");
    expect(model.requests).toEqual([]);
  });
});
