import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { describe, expect, it, onTestFinished } from "vitest";
import { loadCatalog } from "../../src/catalog/load.js";
import { Decimal, importMcp } from "../../src/index.js";
import { digestOf } from "../../src/model/digest.js";
import { newFacts } from "../../src/model/facts.js";
import { PlannerThread } from "../../src/server/planning/thread.js";
import { failureOf, serve as mock, resultOf, subject } from "../handlers/harness.js";
import { bearer, PATIENTLY, serve } from "../server/harness.js";
import { CLI, runCli, tempProject } from "../support/cli.js";

const [ID, AMOUNT] = ["1234567890123456789", "98765432109876543.21"];
const INPUT = `{"id":${ID},"amount":${AMOUNT}}`;
const VALUES = { id: BigInt(ID), amount: new Decimal(AMOUNT) };

/** A payment that only a guard on the exact digits lets through. */
async function bank(permit = "") {
  const { url, requests } = await mock(() => ({ body: INPUT, headers: { "content-type": "application/json" } }));
  const body = { id: "${facts.id}", amount: "${facts.amount}" };
  const http = { method: "POST", url: `${url}/\${facts.id}/\${facts.amount}`, body };
  const cwd = tempProject({
    "rumo.json": {
      facts: [
        { id: "id", schema: { type: "integer" }, literal: true },
        { id: "amount", schema: { type: "number" }, literal: true },
      ],
      capabilities: [{ id: "pay", provides: ["paid"], resource: "account/${facts.id}", run: { http } }],
      constraints: [{ id: "exact", before: "pay", expression: `facts.id == ${ID} && facts.amount == ${AMOUNT}` }],
      goals: [{ id: "pay", inputs: ["id", "amount"], achieve: ["paid"] }],
      policies: [{ text: `${permit} permit (principal, action, resource);` }],
    },
    "plan.json": `{"steps":[{"capabilityId":"pay","input":${INPUT}}]}`,
  });
  const expectPaid = (times = 1) =>
    expect(requests.map(({ url, body }) => url + body)).toEqual(Array(times).fill(`/${ID}/${AMOUNT}${INPUT}`));
  return { cwd, catalog: join(cwd, "rumo.json"), expectPaid };
}

const call = (input: string, id = "2") =>
  `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"run","arguments":{"goal":"pay","input":${input}}}}`;

describe("a long number reaches the write", () => {
  it("from --input, across a wait for approval", async () => {
    const { cwd, expectPaid } = await bank("@confirm");
    const started = await runCli(["run", "pay", "--input", `id=${ID}`, "--input", `amount=${AMOUNT}`, "--json"], {
      cwd,
    });
    const { runId, confirmation } = started.json<{ runId: string; confirmation: { fingerprint: string } }>();
    expect(confirmation).toMatchObject({ writes: [{ input: { id: ID, amount: AMOUNT } }] });
    const approved = await runCli(["approve", runId, "--fingerprint", confirmation.fingerprint, "--json"], { cwd });
    expect(approved.json()).toMatchObject({ outputs: { paid: { id: ID, amount: AMOUNT } } });
    expectPaid();
  });

  it("from a plan's file", async () => {
    const { cwd, expectPaid } = await bank();
    await runCli(["run", "--plan", "plan.json"], { cwd });
    expectPaid();
  });

  it("from an agent on stdio, whose request's id is long too", async () => {
    const { cwd, expectPaid } = await bank();
    const child = spawn(process.execPath, [CLI, "mcp"], { cwd, stdio: ["pipe", "pipe", "ignore"] });
    onTestFinished(() => void child.kill());
    const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "c", version: "1" } };
    child.stdin.write(
      `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params: hello })}\n${call(INPUT, ID)}\n`,
    );
    for await (const line of createInterface({ input: child.stdout })) if (line.includes(`"id":${ID}`)) break;
    expectPaid();
  });

  it("from the client, as numbers or as the strings that it was answered, and from an agent over HTTP", async () => {
    const { catalog, expectPaid } = await bank();
    const site = await serve({ catalog });
    const ana = await site.as("ana");
    const { outputs } = await ana.run("pay", { input: VALUES, ...PATIENTLY });
    expect(outputs.paid).toEqual({ id: ID, amount: AMOUNT });
    await ana.run("pay", { input: outputs.paid as typeof VALUES, ...PATIENTLY });
    const headers = {
      ...bearer(ana.key),
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    };
    await (await fetch(`${site.url}/v1/mcp`, { method: "POST", headers, body: call(INPUT) })).text();
    expectPaid(3);
  });

  it("and a planning thread's guard", async () => {
    const thread = new PlannerThread();
    onTestFinished(() => thread.close());
    const principal = { tenant: "default", user: "ana", roles: [] };
    const request = { goalId: "pay", principal, now: 0, facts: newFacts(VALUES), preferences: {} };
    expect((await thread.plan(await loadCatalog((await bank()).catalog), request)).status).toBe("PLANNED");
  });
});

/** An MCP server's answer to one line. It works on text, and gives a call's arguments back as they came. */
function answer(line: string): string | undefined {
  const { id, method } = JSON.parse(line);
  const schema = '{"type":"object","properties":{"id":{"type":"integer","maximum":9223372036854775807}}}';
  const result = {
    initialize: '{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}',
    "tools/list": `{"tools":[{"name":"echo","inputSchema":${schema}}]}`,
    "tools/call": `{"content":[],"structuredContent":${/"arguments":(\{.*?\})/.exec(line)?.[1]}}`,
  }[method as string];
  const outcome = result ? `"result":${result}` : '"error":{"code":-32601,"message":"no"}';
  return id === undefined ? undefined : `{"jsonrpc":"2.0","id":${JSON.stringify(id)},${outcome}}`;
}

describe("an MCP tool takes and gives long numbers", () => {
  const script = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => console.log((${answer})(line) ?? ""))`;
  const overHttp = async (type: string, frame: (json: string) => string | Buffer) => {
    const { url } = await mock(({ method, body }) => {
      const json = method === "POST" ? answer(body) : undefined;
      return json
        ? { body: frame(json), headers: { "content-type": type } }
        : { status: method === "POST" ? 202 : 405 };
    });
    return { url };
  };

  it.each([
    ["stdio", async () => ({ command: [process.execPath, join(tempProject({ "s.cjs": script }), "s.cjs")], cwd: "." })],
    ["JSON", () => overHttp("application/json", (json) => json.replaceAll(",", ",\n"))],
    ["events", () => overHttp("text/event-stream", (json) => `id: ${ID}\r\ndata: ${json}\r\n\r\n`)],
  ])("over %s", async (_, start) => {
    const server = await start();
    const tested = subject({ kind: "mcp", server, tool: "echo" });
    expect(resultOf(await tested.call({ ...VALUES, note: `é ${ID}` }))).toEqual({ ...VALUES, note: `é ${ID}` });
  });

  it("and text in its stated charset, or not at all", async () => {
    const inLatin1 = async (type: string) => {
      const server = await overHttp(type, (json) => Buffer.from(json, "latin1"));
      return subject({ kind: "mcp", server, tool: "echo" }).call({ name: "José" });
    };
    expect(resultOf(await inLatin1("application/json; charset=iso-8859-1"))).toEqual({ name: "José" });
    expect(failureOf(await inLatin1("application/json")).message).toContain("not text in UTF-8");
  });

  it("and a first page, which is marked unless one page is meant", async () => {
    const server = await overHttp("application/json", (json) => json);
    const read = (next?: false) =>
      subject({ kind: "mcp", server, tool: "echo", next }).call({ nextCursor: "a" }, { write: false });
    expect([(await read()).hasMore, (await read(false)).hasMore]).toEqual([true, undefined]);
  });

  it("and its digest is that of its rounded definition, as catalogs have stored it", async () => {
    const { yaml } = await importMcp(await overHttp("application/json", (json) => json));
    const [tool] = JSON.parse(answer('{"id":1,"method":"tools/list"}') ?? "").result.tools;
    expect(yaml).toContain(`sha256:${digestOf(tool)}`);
  });
});

it("a command's short commit hash stays text", async () => {
  expect(resultOf(await subject({ kind: "command", argv: ["echo", "12345e67"], cwd: "." }).call())).toBe("12345e67");
});
