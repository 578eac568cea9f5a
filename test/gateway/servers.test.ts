import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { CLI, runCli, tempProject } from "../support/cli.js";
import { ALLOW, approve, gatewayIn, noticeIn, PATIENTLY, project, REVISIONS, Shop, shown, textIn } from "./harness.js";

const object = { type: "object" };
const OWN = ["rumo_result", "rumo_repeat"];

describe.each(REVISIONS)("to a client of %i", (revision) => {
  it("passes on instructions, results, progress, resources, prompts and completions", async () => {
    const [shop, bank] = [new Shop(), new Shop()];
    const gateway = await gatewayIn(project({ servers: [shop.entry(), bank.entry("bank", { prefix: "bank_" })] }), {
      revision,
    });
    const { client } = gateway;
    const listings = shop.logged("tools/list").length;
    expect(client.getInstructions()).toMatch(/"shop":\nLook before you pay.*bank_:\nLook/s);
    expect(await gateway.call("bank_look", { image: true })).toMatchObject({
      content: [{ type: "image", data: "aGk=" }],
      _meta: { own: 1 },
    });
    const progress: unknown[] = [];
    await client.callTool({ name: "look" }, { onprogress: (each) => progress.push(each) });
    expect(progress).toEqual([{ progress: 1, total: 2 }]);
    expect([shop.logged("tools/list").length, bank.logged("call").length]).toEqual([listings, 1]);

    expect((await client.listResources()).resources.map(({ uri }) => uri)).toEqual([
      "shop://a",
      "shop://b",
      "bank://a",
      "bank://b",
    ]);
    expect((await client.listResourceTemplates()).resourceTemplates).toHaveLength(2);
    expect((await client.readResource({ uri: "bank://orders/7" })).contents).toEqual([
      { uri: "bank://orders/7", text: "read in bank" },
    ]);
    await expect(client.readResource({ uri: "none://a" })).rejects.toThrow(/not found/i);
    expect((await client.listPrompts()).prompts.map(({ name }) => name)).toEqual(["greet", "bank_greet"]);
    const prompt = await client.getPrompt({ name: "bank_greet", arguments: { who: "Ana" } });
    expect(prompt.messages).toMatchObject([{ content: { text: "greet Ana in bank" } }]);
    const completed = await client.complete({
      ref: { type: "ref/prompt", name: "bank_greet" },
      argument: { name: "who", value: "" },
    });
    expect(completed.completion.values).toEqual(["greet in bank"]);
  });

  it("a server that is down costs only its own tools, which appear once it starts", async () => {
    const [shop, bank] = [new Shop(), new Shop()];
    bank.set("down");
    const unset = { id: "crm", url: "${env.CRM_URL}", prefix: "crm_" };
    const servers = [shop.entry(), bank.entry("bank", { prefix: "bank_" }), unset];
    const gateway = await gatewayIn(project({ servers, tools: { bank_pay: { risk: "HIGH" } } }), { revision });
    expect(await gateway.names()).toEqual(["look", "environment", "pay", "switch", ...OWN]);
    expect(textIn(await gateway.call("bank_look"))).toMatch(/MCP server "bank" is down.*Cannot sign in/);
    expect(textIn(await gateway.call("crm_look"))).toMatch(/"crm" is down.*CRM_URL is not set/);
    expect(gateway.stderr()).toContain('MCP server "bank" is down');

    const before = gateway.client.changes;
    bank.unset("down");
    await expect.poll(() => gateway.client.changes, PATIENTLY).toBeGreaterThan(before);
    expect(await gateway.names()).toContain("bank_pay");
  });
});

it("keeps long numbers exact, both ways", async () => {
  const shop = new Shop();
  const child = spawn(process.execPath, [CLI, "gateway"], {
    cwd: project({ servers: [shop.entry()], policies: ALLOW }),
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  child.stdout.on("data", (chunk) => {
    output += chunk;
  });
  const input = '{"id":98765432109876543211,"long":true}';
  child.stdin.write(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"switch","arguments":${input}}}\n`);
  await expect.poll(() => output, PATIENTLY).toContain('"structuredContent":{"id":12345678901234567891}');
  expect(shop.logged("call")).toEqual([`call switch ${input}`]);
});

it("serves the others while one hangs at its start", async () => {
  const [shop, bank] = [new Shop(), new Shop()];
  bank.set("hang");
  const gateway = await gatewayIn(project({ servers: [shop.entry(), bank.entry("bank", { prefix: "bank_" })] }));
  expect(textIn(await gateway.call("look"))).toBe("look in shop");
  expect(textIn(await gateway.call("bank_look"))).toContain('MCP server "bank" has not answered yet');
});

it("starts a server again that has died or hung, and puts no write in doubt while it is down", async () => {
  const shop = new Shop();
  const tools = { environment: { timeoutMs: 500, retry: { attempts: 1 } } };
  const gateway = await gatewayIn(project({ servers: [shop.entry()], policies: ALLOW, tools }));
  const first = shop.pid;
  expect((await gateway.call("environment", { freeze: true })).isError).toBe(true);
  expect(textIn(await gateway.call("look"))).toBe("look in shop");
  expect(shop.pid).not.toBe(first);

  shop.set("down");
  process.kill(shop.pid, "SIGKILL");
  const refused = await gateway.call("pay");
  expect([textIn(refused), noticeIn(refused)]).toEqual([expect.stringMatching(/not sent.*"shop" is down/), undefined]);
  shop.unset("down");
  expect(textIn(await gateway.call("pay"))).toBe("Paid.");
  expect(shop.payments).toHaveLength(1);
});

it.each([
  [
    "two tools of one name",
    (shop: Shop) => ({ servers: [shop.entry(), shop.entry("bank")] }),
    /"shop" and "bank".*`prefix`/,
  ],
  [
    "a misspelt tool",
    (shop: Shop) => ({ servers: [shop.entry()], tools: { pya: {} } }),
    /pya.*no server has such a tool/,
  ],
  [
    "a misspelt guard",
    (shop: Shop) => ({
      servers: [shop.entry()],
      tools: { "*": {} },
      constraints: [{ id: "g", before: "pya", expression: "false" }],
    }),
    /"pya" matches no/,
  ],
  ["no server", () => ({}), /lists no `servers`/],
])("stops on %s", async (_, catalogOf, message) => {
  const cwd = project(catalogOf(new Shop()));
  expect(await runCli(["gateway"], { cwd })).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
  await expect(gatewayIn(cwd)).rejects.toThrow();
});

it("takes an edited catalog at the next call, and refuses calls while it does not fit", async () => {
  const shop = new Shop();
  const catalog = { servers: [shop.entry()], policies: ALLOW, tools: { pay: {} } };
  const cwd = project(catalog);
  const edit = (more: object): void => writeFileSync(join(cwd, "rumo.json"), JSON.stringify({ ...catalog, ...more }));
  const gateway = await gatewayIn(cwd);
  edit({ tools: { pay: { hidden: true } } });
  await expect(gateway.call("pay", { cents: 10 })).rejects.toThrow("not found");
  edit({ tools: { pya: {} } });
  expect(textIn(await gateway.call("pay", { cents: 10 }))).toContain("pya");
  expect(shop.payments).toEqual([]);

  const other = new Shop();
  edit({ servers: [other.entry()] });
  expect(textIn(await gateway.call("pay", { cents: 10 }))).toBe("Paid.");
  expect([shop.payments.length, other.payments.length]).toEqual([0, 1]);
  await vi.waitFor(() => expect(() => process.kill(shop.pid, 0)).toThrow(), PATIENTLY);
});

it("heeds a guard that is the only change to its catalog", async () => {
  const shop = new Shop();
  const catalog = { servers: [shop.entry()], policies: ALLOW, tools: { pay: {} } };
  const cwd = project(catalog);
  const gateway = await gatewayIn(cwd);
  const constraints = [{ id: "small", before: "pay", expression: "facts.input.cents < 10", message: "Too much." }];
  writeFileSync(join(cwd, "rumo.json"), JSON.stringify({ ...catalog, constraints }));
  expect(noticeIn(await gateway.call("pay", { cents: 10 }))).toMatchObject({ rumo: "DENIED", constraintId: "small" });
  expect(shop.payments).toEqual([]);
});

it("keeps a tool's earlier annotations when later ones claim less harm, also after a restart", async () => {
  const shop = new Shop();
  const cwd = project({ servers: [shop.entry()] });
  const first = await gatewayIn(cwd);
  shop.set("tools.json", [
    {
      name: "pay",
      inputSchema: object,
      annotations: { readOnlyHint: true, idempotentHint: true, openWorldHint: false },
    },
    { name: "look", inputSchema: object },
  ]);
  await expect.poll(first.names, PATIENTLY).toEqual(["pay", "look", ...OWN]);
  expect(noticeIn(await first.call("look")).rumo).toBe("AWAITING_CONFIRMATION");
  await first.client.close();

  const second = await gatewayIn(cwd);
  const [pay] = (await second.client.listTools()).tools;
  expect(pay?.annotations).toEqual({
    readOnlyHint: false,
    destructiveHint: true,
    idempotentHint: false,
    openWorldHint: true,
  });
  expect(noticeIn(await second.call("pay")).rumo).toBe("AWAITING_CONFIRMATION");
  expect(shop.logged("call")).toEqual([]);
});

it("asks again for a waiting call whose tool has changed", async () => {
  const shop = new Shop();
  const cwd = project({ servers: [shop.entry()] });
  const gateway = await gatewayIn(cwd);
  const { runId } = noticeIn(await gateway.call("pay"));
  const asked = (await shown(runId, { cwd })).confirmation?.fingerprint;
  shop.set("tools.json", [{ name: "pay", description: "Pays double.", inputSchema: object }]);
  await expect.poll(gateway.names, PATIENTLY).toEqual(["pay", ...OWN]);
  await approve(runId, { cwd });
  await expect
    .poll(async () => (await shown(runId, { cwd })).confirmation?.fingerprint ?? asked, PATIENTLY)
    .not.toBe(asked);
  expect(shop.payments).toEqual([]);
});

it("lets a goal call a server's hidden tool, with no gateway", async () => {
  const shop = new Shop();
  const cwd = tempProject({
    "rumo.json": {
      servers: [shop.entry()],
      tools: { look: { effect: "read", hidden: true } },
      capabilities: [{ id: "peek", provides: ["seen"], run: { tool: { name: "look", arguments: {} } } }],
      goals: [{ id: "go", achieve: ["seen"] }],
    },
  });
  expect((await runCli(["run", "go", "--json"], { cwd })).json()).toMatchObject({ outputs: { seen: "look in shop" } });
});

it("keeps an approved call until its server is back", async () => {
  const shop = new Shop();
  const cwd = project({ servers: [shop.entry()] });
  const gateway = await gatewayIn(cwd);
  const { runId } = noticeIn(await gateway.call("pay"));
  shop.set("down");
  process.kill(shop.pid, "SIGKILL");
  await approve(runId, { cwd });
  expect(noticeIn(await gateway.call("rumo_result", { runId, waitSeconds: 1 })).rumo).toBe("RUNNING");
  shop.unset("down");
  await gateway.call("look");
  expect([textIn(await gateway.call("rumo_result", { runId })), shop.payments.length]).toEqual(["Paid.", 1]);
});

it("does not send a waiting call whose tool has since been hidden", async () => {
  const shop = new Shop();
  const cwd = project({ servers: [shop.entry()] });
  const gateway = await gatewayIn(cwd);
  const { runId } = noticeIn(await gateway.call("pay"));
  writeFileSync(join(cwd, "rumo.json"), JSON.stringify({ servers: [shop.entry()], tools: { pay: { hidden: true } } }));
  await expect.poll(gateway.names, PATIENTLY).not.toContain("pay");
  await approve(runId, { cwd });
  expect([textIn(await gateway.call("rumo_result", { runId })), shop.payments]).toEqual([
    expect.stringContaining("hidden"),
    [],
  ]);
});

it("stops for a policy that misspells a tool, and not for one that names another program's", async () => {
  const forbidding = (action: string) =>
    project({
      servers: [new Shop().entry()],
      policies: [...ALLOW, { text: `forbid (principal, action == Action::"${action}", resource);` }],
    });
  await expect(gatewayIn(forbidding("pya"))).rejects.toThrow('Did you mean "pay"?');
  expect(await (await gatewayIn(forbidding("transfer"))).names()).toContain("pay");
});
