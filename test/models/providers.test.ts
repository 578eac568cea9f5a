import { tool } from "ai";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { complete } from "../../src/handlers/models/complete.js";
import { Models } from "../../src/handlers/models/configuration.js";
import { Decimal } from "../../src/model/decimal.js";
import { scripted } from "../asking/support.js";
import { open } from "../runs/harness.js";
import type { Script } from "../support/scripted-model.js";
import { AMOUNT, ANTHROPIC, anthropic, ID, openAi, refusing, reply } from "./wire.js";

async function endpoint(script: Script, more = {}) {
  const { url, requests } = await scripted(script);
  const env = { RUMO_MODEL: "main", RUMO_MODEL_URL: url, ...more };
  const model = new Models(undefined, env, { tenant: "t", user: "u", roles: [] }).require("default");
  const prompt = { messages: [{ role: "user" as const, text: "Hello" }] };
  const call = () => complete(model, prompt, { maxOutputTokens: 50, signal: new AbortController().signal });
  return { env, url, requests, call };
}

const limitsOf = (requests: { body: string }[]) => requests.map(({ body }) => body.match(/max\w+":\d+/g)?.join());

describe("the output limit", () => {
  const NEWER = 'max_completion_tokens":50';
  const OLDER = 'max_tokens":50';
  const strict: Script = ({ body }) =>
    body.includes('"max_tokens"') ? refusing("Unsupported parameter: 'max_tokens' is not supported.") : "Hi";

  test.each(["o3", "o4-mini", "gpt-5.1"])("goes to %s under its newer name", async (RUMO_MODEL) => {
    const { call, requests } = await endpoint(strict, { RUMO_MODEL });
    expect((await call()).ok).toBe(true);
    expect(limitsOf(requests)).toEqual([NEWER]);
  });

  test("is learned for a deployment of any name, from one refusal", async () => {
    const { call, requests } = await endpoint(strict, { RUMO_MODEL: "prod-eu" });
    expect([await call(), await call()]).toMatchObject([{ text: "Hi", usage: { modelCalls: 1 } }, { text: "Hi" }]);
    expect(limitsOf(requests)).toEqual([OLDER, NEWER, NEWER]);
  });

  test.each(["gpt-oss:20b", "gpt-35-turbo", "olmo2"])(
    "keeps its name for %s, even if too large",
    async (RUMO_MODEL) => {
      const tooLarge = refusing("'max_tokens' or 'max_completion_tokens' is too large: 50.");
      const { call, requests } = await endpoint(() => tooLarge, { RUMO_MODEL });
      expect((await call()).ok).toBe(false);
      expect(limitsOf(requests)).toEqual([OLDER]);
    },
  );

  test("a refusal that comes again is final", async () => {
    const { call, requests } = await endpoint(() => refusing("Use 'max_completion_tokens' instead."));
    expect(await call()).toMatchObject({ failure: { class: "VALIDATION_ERROR" } });
    expect(requests).toHaveLength(2);
  });
});

describe("an answer that is not whole", () => {
  const half = { content: "We will refund" };
  const text = [{ type: "text", text: half.content }];

  test.each([
    ["content_filter", false, openAi(half, "content_filter"), {}],
    ["RECITATION", false, openAi(undefined, "content_filter: RECITATION"), {}],
    ["SAFETY", false, openAi(half, "stop", { native_finish_reason: "SAFETY" }), {}],
    ["I cannot", false, openAi({ ...half, refusal: "I cannot" }, "tool_calls"), {}],
    ["No way", false, openAi({ content: [...text, { type: "refusal", refusal: "No way" }] }), {}],
    ["OTHER", false, openAi(half, "OTHER"), {}],
    ["MALFORMED", true, openAi(half, "function_call_filter: MALFORMED_FUNCTION_CALL"), {}],
    ["insufficient_system_resource", true, openAi(half, "insufficient_system_resource"), {}],
    ["Upstream died", true, openAi(half, null, { error: { message: "Upstream died" } }), {}],
    ["refusal", false, anthropic(text, "refusal"), ANTHROPIC],
    ["pause_turn", true, anthropic(text, "pause_turn"), ANTHROPIC],
  ])("fails with %s, and its tokens count", async (cause, transient, turn, env) => {
    const failure = { transient, message: expect.stringContaining(cause) };
    expect(await (await endpoint([turn], env)).call()).toMatchObject({ failure, usage: { outputTokens: 5 } });
  });

  test.each([
    [openAi(half, "model_length"), {}],
    [anthropic(text, "model_context_window_exceeded"), ANTHROPIC],
  ])("is cut off by the context window (%#)", async (turn, env) => {
    expect(await (await endpoint([turn], env)).call()).toMatchObject({ truncated: true });
  });
});

test.each([
  [openAi({ content: "Hi", refusal: null }, null), "Hi"],
  [openAi({ content: "Hi", reasoning_content: "Hm" }, "eos"), "Hi"],
  [
    openAi({
      content: [
        { type: "thinking", thinking: [{ type: "text", text: "Hm" }] },
        { type: "text", text: "Hi" },
      ],
    }),
    "Hi",
  ],
  [openAi({ content: "<think>Hm, so" }), ""],
])("an answer's text holds no reasoning (%#)", async (turn, text) => {
  expect(await (await endpoint([turn])).call()).toMatchObject({ text, truncated: false });
});

test("reasoning that is only in the total counts as output", async () => {
  const usage = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 115 };
  const { call } = await endpoint([reply({ choices: [{ message: { content: "Hi" } }], usage })]);
  expect((await call()).usage).toMatchObject({ inputTokens: 10, outputTokens: 105 });
});

test.each([
  [reply({ error: { message: "Pay", code: "insufficient_quota" } }, 429), { class: "BUSINESS_RULE", transient: false }],
  [reply({}, 429, { "retry-after-ms": "1500", "retry-after": "2" }), { transient: true, retryAfterMs: 1500 }],
  [reply([{ error: { message: "Quota", details: [{ retryDelay: "34s" }] } }], 429), { retryAfterMs: 34_000 }],
  [reply({ type: "error", error: { type: "overloaded_error", message: "Busy" } }, 529), { transient: true }],
  [reply({}, 500, { "x-should-retry": "false" }), { transient: false }],
  [reply({ error: { code: 429, message: "Slow" } }), { transient: true, status: 429 }],
  [
    reply({ error: { code: 403, message: "Flagged" } }),
    { transient: false, message: expect.stringMatching(/Flagged$/) },
  ],
  [reply({ error: "no model sk-secret" }, 404), { message: expect.stringMatching(/404: no model (?!sk-secret)/) }],
])("an error is classified as its provider means it (%#)", async (turn, failure) => {
  expect(await (await endpoint([turn], { RUMO_MODEL_KEY: "sk-secret" })).call()).toMatchObject({ failure });
});

test("a call goes through HTTP_PROXY", async () => {
  const [direct, proxy] = [await endpoint(["Direct"]), await scripted(["Proxied"])];
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of ["http_proxy", "HTTP_PROXY"]) vi.stubEnv(name, new URL(proxy.url).origin);
  for (const name of ["no_proxy", "NO_PROXY"]) vi.stubEnv(name, "");
  expect(await direct.call()).toMatchObject({ text: "Proxied" });
  vi.stubEnv("NO_PROXY", "127.0.0.1");
  expect(await direct.call()).toMatchObject({ text: "Direct" });
});

describe("long numbers", () => {
  const exact = { id: BigInt(ID), amount: new Decimal(AMOUNT) };
  const json = `{"id":${ID},"amount":${AMOUNT}}`;
  const asTool = { type: "tool_use", id: "t", name: "json", input: { id: `#${ID}`, amount: `#${AMOUNT}` } };

  test.each([
    [json, {}],
    [json, { ...ANTHROPIC, RUMO_MODEL: "claude-sonnet-4-5" }],
    [anthropic([asTool], "tool_use"), ANTHROPIC],
  ])("keep their digits in an llm step's prompt and answer (%#)", async (turn, more) => {
    const { env, requests } = await endpoint([turn], more);
    const schema = { type: "object", properties: { id: { type: "integer" } } };
    const capabilities = [{ id: "copy", provides: ["copy"], run: { llm: { prompt: "Copy ${facts.it}", schema } } }];
    const rumo = await open({ capabilities, goals: [{ id: "g", inputs: ["it"], achieve: ["copy"] }] }, { env });
    expect((await rumo.run("g", { input: { it: exact } })).outputs).toEqual({ copy: exact });
    expect(requests[0]?.body).toMatch(new RegExp(`${ID}.*${AMOUNT}`));
  });

  test.each([`{"goal":"g","input":${json}}`, `{"steps":[{"id":"a","capabilityId":"pay","input":${json}}]}`])(
    "reach a write from a request in words, as the user's own: %s",
    async (answer) => {
      const paid: unknown[] = [];
      const catalog = {
        capabilities: [
          { id: "pay", requires: ["id", "amount"], provides: ["paid"], run: (it: object) => paid.push({ ...it }) },
        ],
        goals: [{ id: "g", inputs: ["id", "amount"], achieve: ["paid"] }],
        policies: [{ text: "permit (principal, action, resource) unless { context.untrusted };" }],
      };
      await (await open(catalog, { env: (await endpoint([answer])).env })).ask(`pay ${AMOUNT} to ${ID}`);
      expect(paid).toEqual([exact]);
    },
  );

  test("are refused where the AI SDK has rounded them", async () => {
    const paid: unknown[] = [];
    const rumo = await open({ policies: [{ text: "permit (principal, action, resource);" }] });
    const { pay } = rumo.govern({ pay: tool({ inputSchema: z.any(), execute: (input) => paid.push(input) }) });
    const rounded = { to: [{ id: -Number(ID) }] };
    await expect(pay.execute(rounded)).rejects.toThrow(/input\.to\.0\.id.*in a string/);
    const options = { toolCallId: "a", messages: [] };
    await expect(rumo.planningTools().rumo_run?.execute?.({ input: rounded }, options)).rejects.toThrow(/in a string/);
    await pay.execute({ id: ID, most: Number.MAX_SAFE_INTEGER });
    expect(paid).toEqual([{ id: ID, most: Number.MAX_SAFE_INTEGER }]);
  });
});
