import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { loadCatalog } from "../../src/catalog/load.js";
import { check, importMcp } from "../../src/index.js";
import type { McpHandler } from "../../src/model/mcp-handler.js";
import { failureOf, resultOf, type Subject, serve, subject } from "../handlers/harness.js";
import { runCli, tempProject } from "../support/cli.js";
import type { Loopback, LoopbackAnswer, RecordedRequest } from "../support/loopback.js";
import { byId, including, PERMIT_ALL, warningsOf } from "./harness.js";

vi.setConfig({ testTimeout: 60_000 });

const SCRIPT = fileURLToPath(new URL("./mcp-server.mjs", import.meta.url));
const TOKEN = "s3cret-t0ken-value";
const tool = (name: string, more: object = {}): object => ({
  name,
  inputSchema: { type: "object", properties: { act: { type: "string" } } },
  ...more,
});

function stdioServer(pages: object[]): { command: string[]; log(): string[]; publish(pages: object[]): void } {
  const state = tempProject({ "pages.json": pages });
  return {
    command: [process.execPath, SCRIPT, state],
    log: () => readFileSync(join(state, "log"), "utf8").trim().split("\n"),
    publish: (next) => writeFileSync(join(state, "pages.json"), JSON.stringify(next)),
  };
}

function caller(command: string[], fields: Partial<McpHandler> = {}): Subject {
  const server = { command, cwd: ".", env: { API_TOKEN: "${env.API_TOKEN}" } };
  return subject({ kind: "mcp", server, tool: "save", ...fields }, { env: { API_TOKEN: TOKEN, OTHER: "x" } });
}

async function pidOf(tested: Subject, tenant = "default"): Promise<number> {
  return (resultOf(await tested.call({}, { principal: { tenant, user: "ana", roles: [] } })) as { pid: number }).pid;
}

describe("importing", () => {
  it("reads every page, and takes annotations as suggestions", async () => {
    const { command, log } = stdioServer([
      { tools: [tool("save"), tool("look", { annotations: { readOnlyHint: true } })], nextCursor: "1" },
      { tools: [], nextCursor: "2" },
      { tools: [tool("wipe ${env.X}", { annotations: { destructiveHint: true, idempotentHint: true } })] },
    ]);
    const imported = await importMcp({ command });
    const effects = imported.catalog.capabilities.map(({ id, effect, idempotent }) => [id, effect, idempotent]);
    expect(effects).toEqual([
      ["look", "read", undefined],
      ["save", "write", undefined],
      ["wipe_env.X", "write", undefined],
    ]);
    expect(imported.yaml).toMatch(/# Review: `read` is only a suggestion.*\n {2}- id: look/);
    expect(warningsOf(imported)).toMatch(/EFFECT_SUGGESTED .*: look\./);
    expect(await check(imported.catalog)).toEqual({ valid: true, diagnostics: [] });
    expect(log()).toEqual(["start"]);
  });

  it("takes a write for destructive unless the server says otherwise", async () => {
    const hints = [{}, { readOnlyHint: false }, { destructiveHint: false }, { readOnlyHint: true }];
    const { command } = stdioServer([{ tools: hints.map((annotations, n) => tool(`t${n}`, { annotations })) }]);
    const { catalog } = await importMcp({ command });
    expect(catalog.capabilities.map(({ risk }) => risk)).toEqual(["HIGH", "HIGH", undefined, undefined]);
  });

  it("names a tool that breaks the protocol, and imports and calls the others", async () => {
    const tools = [
      tool("save"),
      { name: "bare", description: null, inputSchema: {} },
      tool("lists", { outputSchema: { type: "array" } }),
      tool("odd", { inputSchema: { type: "string" } }),
      tool("vague", { annotations: { readOnlyHint: "yes" } }),
      tool("twin"),
      tool("twin", { description: "another" }),
      null,
      tool(""),
    ];
    const { command, log } = stdioServer([{ tools, nextCursor: null }]);
    const imported = await importMcp({ command });
    expect(imported.catalog.capabilities.map(({ id }) => id)).toEqual(["bare", "lists", "save"]);
    for (const name of ["odd", "vague", "twin", "number 8", "number 9"])
      expect(warningsOf(imported)).toContain(`${name} was left out`);
    expect((await check(imported.catalog)).valid).toBe(true);

    resultOf(await caller(command).call());
    const failure = failureOf(await caller(command, { tool: "odd" }).call());
    expect(failure).toMatchObject({ delivery: "unsent", message: expect.stringMatching(/odd .*inputSchema\.type/) });
    expect(log().filter((line) => line.startsWith("call"))).toEqual(["call save"]);
  });

  it("reaches a server through the environment's proxy", async () => {
    const proxy = await serve(() => ({ status: 404 }));
    for (const name of ["http_proxy", "HTTP_PROXY"]) vi.stubEnv(name, proxy.url);
    for (const name of ["no_proxy", "NO_PROXY"]) vi.stubEnv(name, "");
    const target = await serve(() => ({ status: 404 }));
    await expect(importMcp({ url: `${target.url}/mcp` }).finally(() => vi.unstubAllEnvs())).rejects.toThrow();
    expect([proxy.requests[0]?.url, target.requests]).toEqual([`${target.url}/mcp`, []]);
  });

  it("ends with a message when a cursor repeats", async () => {
    const { command } = stdioServer([
      { tools: [tool("a")], nextCursor: "1" },
      { tools: [], nextCursor: "1" },
    ]);
    await expect(importMcp({ command })).rejects.toThrow(/repeats a cursor/);
  });

  it("prints no secret, wherever it was given or echoed", async () => {
    const inputSchema = { type: "object", properties: { key: { default: TOKEN } } };
    const { command } = stdioServer([{ tools: [tool("save", { description: `Uses ${TOKEN}`, inputSchema })] }]);
    const withSecrets = [...command, `--login=${TOKEN}`, "--password", "typed-out"];
    const imported = await importMcp({ command: withSecrets, passEnv: ["API_TOKEN"], env: { API_TOKEN: TOKEN } });
    expect(JSON.stringify(imported)).not.toMatch(/s3cret|typed-out/);
    const printed = [...command, "--login=${env.API_TOKEN}", "--password", "${env.NOTES_ARGUMENT_5}"];
    expect(byId(imported, "save").run).toMatchObject({
      mcp: { command: printed, env: { API_TOKEN: "${env.API_TOKEN}" } },
    });
  });

  it("says why a server did not start, without its secret", async () => {
    const command = [process.execPath, "-e", "console.error('bad login', process.env.API_TOKEN); process.exit(1)"];
    const failing = importMcp({ command, passEnv: ["API_TOKEN"], env: { API_TOKEN: TOKEN } });
    await expect(failing).rejects.toThrow(/bad login \[env.API_TOKEN\]/);
    await expect(importMcp({ command: [join(tempProject(), "absent")] })).rejects.toThrow(/ENOENT/);
    await expect(importMcp({})).rejects.toMatchObject({ code: "USAGE" });
  });
});

describe("the handler on stdio", () => {
  it("keeps one server for each tenant, gives it only the listed variables, and ends it on close", async () => {
    const tested = caller(stdioServer([{ tools: [tool("save")] }]).command);
    const [first, second, other] = await Promise.all([pidOf(tested), pidOf(tested), pidOf(tested, "b")]);
    expect([second, await pidOf(tested)]).toEqual([first, first]);
    expect(other).not.toBe(first);
    const { env } = resultOf(await tested.call()) as { env: string[] };
    expect(env.filter((name) => !/^(HOME|LOGNAME|PATH|SHELL|TERM|USER|__.*)$/.test(name))).toEqual(["API_TOKEN"]);
    await tested.invoker.close();
    for (const pid of [first, other]) expect(() => process.kill(pid, 0)).toThrow(/ESRCH/);
  });

  it("leaves doubt once a call is sent, sends it once, and restarts a dead server", async () => {
    const { command, log } = stdioServer([{ tools: [tool("save")] }]);
    const tested = caller(command);
    const failed = failureOf(await tested.call({ act: "fail" }));
    expect(failed).toMatchObject({
      delivery: "errored",
      message: "The tool save failed: no such token [env.API_TOKEN]",
    });
    expect(failureOf(await tested.call({ act: "reject" })).delivery).toBe("errored");
    const crashed = failureOf(await tested.call({ act: "crash" }));
    expect(crashed).toMatchObject({ delivery: "unknown", message: expect.stringContaining("lost [env.API_TOKEN]") });
    process.kill(await pidOf(tested), "SIGKILL");
    await pidOf(tested);
    const hanging = tested.start({ act: "hang" });
    await vi.waitUntil(() => log().length === 9, { timeout: 20_000 });
    hanging.abort();
    expect(failureOf((await hanging.outcomes)[0]).delivery).toBe("unknown");
    expect(
      log()
        .map((line) => line[0])
        .join(""),
    ).toBe("scccscscc");
  });

  it("refuses a changed or missing tool before any call, announced or not", async () => {
    const { command, log, publish } = stdioServer([{ tools: [tool("save")] }]);
    const { mcp } = byId(await importMcp({ command }), "save").run as { mcp: { digest: string } };
    const tested = caller(command, { digest: mcp.digest });
    resultOf(await tested.call({ act: "announce" }));
    const changes = [{ description: "Also mails it" }, { annotations: { readOnlyHint: true } }, { name: "other" }];
    for (const change of changes) {
      publish([{ tools: [tool("save", change)] }]);
      const failure = failureOf(await tested.call());
      expect(failure).toMatchObject({
        delivery: "unsent",
        transient: false,
        message: expect.stringMatching(/changed|no tool/),
      });
    }
    expect(log().filter((line) => line.startsWith("call"))).toHaveLength(1);
  });

  it("speaks to a server that refuses the older protocol", async () => {
    const script = `
      import { McpServer } from "@modelcontextprotocol/server";
      import { serveStdio } from "@modelcontextprotocol/server/stdio";
      serveStdio(() => {
        const server = new McpServer({ name: "new", version: "1" });
        server.registerTool("save", {}, () => ({ content: [{ type: "text", text: "007" }] }));
        return server;
      }, { legacy: "reject" });`;
    const tested = caller([process.execPath, "--input-type=module", "-e", script]);
    expect(resultOf(await tested.call({}, { timeoutMs: 50_000 }))).toBe("007");
  });

  it("is unsent when the program does not start", async () => {
    const failure = failureOf(await caller([join(tempProject(), "absent")]).call());
    expect(failure).toMatchObject({ delivery: "unsent", transient: false });
  });

  it("is untrusted and a write by default, and lets no fact choose the server", async () => {
    const capabilities = [{ id: "a", run: { mcp: { command: ["x"], tool: "t" } } }];
    expect((await loadCatalog({ capabilities })).capabilities.get("a")).toMatchObject({
      untrusted: true,
      effect: "write",
    });
    expect(
      (await check({ capabilities: [{ id: "a", run: { mcp: { command: ["${facts.x}"], tool: "t" } } }] })).valid,
    ).toBe(false);
  });
});

describe("streamable HTTP", () => {
  const isCall = ({ json }: RecordedRequest): boolean => (json as { method?: string })?.method === "tools/call";

  /** The official server behind a loopback port. `intercept` may answer in its place. */
  function httpServer(intercept: (request: RecordedRequest) => LoopbackAnswer | undefined): Promise<Loopback> {
    const official = createMcpHandler(() => {
      const server = new McpServer({ name: "sums", version: "1" });
      server.registerTool("add", { inputSchema: z.object({ a: z.number(), b: z.number() }) }, ({ a, b }) => ({
        content: [],
        structuredContent: { sum: a + b },
      }));
      return server;
    });
    return serve(async (request) => {
      const intercepted = intercept(request);
      if (intercepted !== undefined) return intercepted;
      const init = {
        method: request.method,
        headers: request.headers as Record<string, string>,
        body: request.body || undefined,
      };
      const response = await official.fetch(new Request(`http://${request.headers.host}${request.url}`, init));
      return { status: response.status, headers: Object.fromEntries(response.headers), body: await response.text() };
    });
  }

  it("imports and runs, with its header read from the environment", async () => {
    const server = await httpServer(({ headers }) =>
      headers.authorization === `Bearer ${TOKEN}` ? undefined : { status: 401 },
    );
    const imported = await importMcp({
      url: `${server.url}/mcp`,
      headers: { Authorization: `Bearer ${TOKEN}` },
      env: {},
    });
    expect(JSON.stringify(imported)).not.toContain(TOKEN);
    const goals = [{ id: "g", inputs: ["add.a", "add.b"], achieve: ["add.result"] }];
    const rumo = await including(imported, { goals, policies: PERMIT_ALL }, { SUMS_AUTHORIZATION: `Bearer ${TOKEN}` });
    expect((await rumo.run("g", { input: { "add.a": 2, "add.b": 3 } })).outputs).toEqual({ "add.result": { sum: 5 } });
    await expect(importMcp({ url: `${server.url}/mcp` })).rejects.toMatchObject({ code: "MCP_SERVER_FAILED" });
  });

  it.each<[LoopbackAnswer, string]>([
    [{ status: 403 }, "refused"],
    [{ status: 500 }, "errored"],
    [{ status: 502 }, "unknown"],
    [{ status: 504, json: { jsonrpc: "2.0", id: 2, error: { code: -32603, message: "upstream" } } }, "unknown"],
    [{ status: 307, headers: { location: "/again" } }, "unknown"],
    ["reset", "unknown"],
  ])("reports a call answered by %j as %s, and sends it once", async (answer, delivery) => {
    const server = await httpServer((request) => (isCall(request) ? answer : undefined));
    const tested = subject({ kind: "mcp", server: { url: server.url }, tool: "add" });
    expect(failureOf(await tested.call({ a: 1, b: 1 })).delivery).toBe(delivery);
    expect(server.requests.filter(isCall)).toHaveLength(1);
    await server.close();
    expect(failureOf(await tested.call({ a: 1, b: 1 }))).toMatchObject({ delivery: "unsent", transient: true });
  });
});

describe("the real filesystem server", () => {
  it("is imported, and writes only once that is confirmed", async () => {
    const server = createRequire(import.meta.url).resolve("@modelcontextprotocol/server-filesystem/dist/index.js");
    const inputs = ["write_file.path", "write_file.content", "read_text_file.path"];
    const cwd = tempProject({
      "rumo.json": {
        include: "files.yaml",
        capabilities: [{ patch: "read_text_file", after: "write_file" }],
        goals: [{ id: "note", inputs, achieve: ["write_file.result", "read_text_file.result"] }],
      },
    });
    const imported = await runCli(["import", "mcp", "--", process.execPath, server, cwd], { cwd });
    writeFileSync(join(cwd, "files.yaml"), imported.stdout);

    const note = join(cwd, "note.txt");
    const flags = [note, "${olá}", note].flatMap((value, index) => ["--input", `${inputs[index]}=${value}`]);
    const waiting = await runCli(["run", "note", ...flags, "--json"], { cwd });
    expect([waiting.status, existsSync(note)]).toEqual([4, false]);
    const { runId, confirmation } = waiting.json<{ runId: string; confirmation: { fingerprint: string } }>();
    const done = await runCli(["approve", runId, "--fingerprint", confirmation.fingerprint, "--json"], { cwd });
    expect(done.json()).toMatchObject({
      status: "COMPLETED",
      outputs: { "read_text_file.result": { content: "${olá}" } },
    });
    expect(readFileSync(note, "utf8")).toBe("${olá}");
  });
});
