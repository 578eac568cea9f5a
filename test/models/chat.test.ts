import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Decimal } from "../../src/model/decimal.js";
import { scriptedEnv, startChat, submit, write } from "../plan-mode/harness.js";
import { runCli, tempProject } from "../support/cli.js";
import { contextOf } from "../support/context.js";
import type { RecordedRequest } from "../support/loopback.js";
import { AMOUNT, ANTHROPIC, anthropic, ID, openAi, refusing } from "./wire.js";

const calling = (name: string, given: unknown, more = {}) => ({
  id: "theirs",
  type: "function",
  function: { name, arguments: given },
  ...more,
});
const WRITE = { path: "a", content: "x" };
const writing = calling("workspace_write", JSON.stringify(WRITE));
const SIGNED = { extra_content: { google: { thought_signature: "SIG" } } };
const THINKING = { type: "thinking", thinking: "Hm", signature: "SIG" };
const listing = { type: "tool_use", id: "toolu_1", name: "workspace_list", input: {} };

type Sent = { role: string; content: unknown; tool_calls?: { id: string }[]; tool_call_id?: string };
const messagesIn = (request: RecordedRequest | undefined, role: string): Sent[] =>
  ((request?.json ?? {}) as { messages: Sent[] }).messages.filter((message) => message.role === role);

const gemini = {
  content: null,
  tool_calls: [
    { ...writing, ...SIGNED },
    { ...calling("workspace_list", "{}"), id: "b" },
  ],
};
const deepSeek = { content: "Writing", reasoning_content: "", tool_calls: [writing] };
const openRouter = {
  content: null,
  reasoning_details: [{ type: "reasoning.encrypted", data: "S" }],
  tool_calls: [writing],
};
const claude = [
  THINKING,
  { type: "text", text: "First" },
  listing,
  { type: "redacted_thinking", data: "R" },
  { type: "tool_use", id: "toolu_2", name: "workspace_write", input: WRITE },
];

test.each([
  ["Gemini", openAi(gemini), gemini, {}],
  ["DeepSeek", openAi(deepSeek), deepSeek, {}],
  ["OpenRouter", openAi(openRouter), openRouter, {}],
  ["Anthropic", anthropic(claude, "tool_use"), { content: claude }, ANTHROPIC],
])("%s gets its answer back as it was, after a wait, compaction and a restart", async (_, answer, message, env) => {
  const folder = tempProject({});
  const first = await startChat(folder, [answer], { env, confirm: async () => "later" });
  expect((await first.say("Write")).reason).toBe("waiting");
  expect(await first.chat.compact()).toBe(1);
  await first.rumo.close();

  const second = await startChat(folder, ["Done"], { env });
  expect((await second.chat.advance()).reason).toBe("answered");
  expect(messagesIn(second.requests[0], "assistant")).toEqual([{ role: "assistant", ...message }]);
});

test.each([
  ["gemini-3-flash", true],
  ["mistral-large", false],
])("whether %s gets the signature of another Gemini model: %s", async (executor, isSent) => {
  const signed = openAi({ tool_calls: [calling("submit_plan", submit("Look").input, SIGNED)] });
  const env = { RUMO_PLANNER_MODEL: "google/gemini-3-pro", RUMO_EXECUTOR_MODEL: executor };
  const { carryOut, requests } = await startChat(tempProject({}), [signed], { env, maxModelCalls: 1 });
  await expect(carryOut("Look")).rejects.toThrow(/script has ended/);
  expect(requests[1]?.body.includes("SIG")).toBe(isSent);
});

test.each([
  ["Function call is missing a thought_signature in functionCall parts.", /skip_thought_signature_validator/],
  ["Missing `reasoning_content` field in the assistant message", /"reasoning_content":" "/],
  ["To use function tools, use /v1/responses or set reasoning_effort to 'none'.", /"reasoning_effort":"none"/],
  ["Unexpected role 'user' after role 'tool'", /"tool".*"assistant".*"user"/],
])("a conversation in format 1 goes on where the endpoint says: %s", async (message, wanted) => {
  const folder = tempProject({});
  const first = await startChat(folder, []);
  const calls = [{ id: "call_1_0", name: "workspace_write", input: WRITE }];
  const entries = [
    { role: "user", text: "Write" },
    { role: "assistant", text: "", calls },
  ];
  const stored = { format: 1, id: "c", revision: 2, folder: first.chat.folder, entries, earlier: [], working: true };
  const { store } = await contextOf(first.rumo).storage.memory();
  await first.chat.say("Replaced");
  const [record] = await store.listRecords("default", "conversation");
  await store.putRecord("default", "conversation", record?.id ?? "", stored);
  await first.rumo.close();

  const { say, requests } = await startChat(folder, ({ body }) => (wanted.test(body) ? "Done" : refusing(message)));
  expect((await say("Go on")).reason).toBe("answered");
  const tool_calls = [{ id: expect.stringMatching(/^[a-z\d]{9}$/), function: writing.function }];
  expect(messagesIn(requests[1], "assistant")[0]).toMatchObject({ tool_calls });
});

test.each([
  ["The block is bound to a different conversation. Set `thinking.block_binding.prefix_mismatch_behavior`", true],
  ["Invalid `signature` in `thinking` block", false],
])("thinking that Anthropic refuses does not end the conversation: %s", async (message, isKept) => {
  const script = [anthropic([THINKING, listing], "tool_use"), refusing(message), "Done"];
  const { say, requests } = await startChat(tempProject({}), script, { env: ANTHROPIC });
  expect((await say("Look")).reason).toBe("answered");
  const { body = "", headers } = requests[2] ?? {};
  const isBeta = String(headers?.["anthropic-beta"]).includes("thinking-binding");
  expect([body.includes("SIG"), body.includes("drop_block"), isBeta]).toEqual([isKept, isKept, isKept]);
});

test("calls with no id, a repeated id or no arguments are each made and answered", async () => {
  const tool_calls = [
    ["", ""],
    [undefined, undefined],
    ["a", "null"],
    ["a", {}],
  ].map(([id, given]) => calling("workspace_list", given, { id }));
  const { say, requests, answers } = await startChat(tempProject({ a: "" }), [openAi({ tool_calls }), "Done"]);
  await say("Look");
  expect(answers.map(({ body }) => body)).toEqual(Array(4).fill({ entries: ["a"] }));
  const ids = messagesIn(requests[1], "assistant")[0]?.tool_calls?.map(({ id }) => id);
  expect(new Set(ids?.filter(Boolean)).size).toBe(4);
  expect(messagesIn(requests[1], "tool").map((result) => result.tool_call_id)).toEqual(ids);
});

const long = { id: `#${ID}`, amount: `#${AMOUNT}` };

test.each([
  [openAi({ tool_calls: [calling("pay", `{"id":${ID},"amount":${AMOUNT}}`)] }), {}],
  [openAi({ tool_calls: [calling("pay", long)] }), {}],
  [anthropic([{ type: "tool_use", id: "t", name: "pay", input: long }], "tool_use"), ANTHROPIC],
])("long numbers in a call keep their digits, stored and sent back (%#)", async (answer, env) => {
  const paid: unknown[] = [];
  const run = (input: object) => paid.push({ ...input }) && { receipt: BigInt(ID) + 1n };
  const catalog = { capabilities: [{ id: "pay", requires: ["id", "amount"], provides: ["paid"], run }] };
  const folder = tempProject({});
  const first = await startChat(folder, [answer], { env, catalog, confirm: async () => "later" });
  expect((await first.say("Pay")).reason).toBe("waiting");
  await first.rumo.close();

  const { chat, requests } = await startChat(folder, ["Done"], { env, catalog });
  await chat.advance();
  expect(paid).toEqual([{ id: BigInt(ID), amount: new Decimal(AMOUNT) }]);
  const body = requests[0]?.body.replaceAll("\\", "");
  for (const part of [`{"id":${ID},"amount":${AMOUNT}}`, "1234567890123456790"]) {
    expect(body).toContain(part);
  }
  expect(await chat.compact()).toBe(2);
});

test.each([
  [openAi({ tool_calls: [writing] }, "content_filter"), 1, /MODEL_FAILED.*filtered/s],
  [openAi({ tool_calls: [writing], refusal: "Not that" }, "tool_calls"), 1, /MODEL_FAILED.*Not that/s],
  [{ toolCalls: [write("a")], truncated: true }, 0, /"warnings".*cut off/s],
])("no call of an answer that is not whole is made, and the user is told (%#)", async (answer, status, told) => {
  const cwd = tempProject({});
  const { env } = await scriptedEnv([answer, "Done"]);
  const result = await runCli(["chat", "Write", "--yes", "--json"], { cwd, env });
  expect([result.status, existsSync(join(cwd, "a"))]).toEqual([status, false]);
  expect(result.stdout).toMatch(told);
});
