import { request } from "node:http";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { describe, expect, it, onTestFinished } from "vitest";
import { bearer, Plant, serve, statusOf } from "./harness.js";

async function connect(url: string, key: string, mode?: "auto", query = ""): Promise<Client> {
  const client = new Client({ name: "test", version: "1" }, mode && { versionNegotiation: { mode } });
  await client.connect(
    new StreamableHTTPClientTransport(new URL(`${url}/v1/mcp${query}`), { requestInit: { headers: bearer(key) } }),
  );
  onTestFinished(() => client.close());
  return client;
}

describe("MCP over HTTP", () => {
  it.each([undefined, "auto" as const])(
    "runs as an agent, within the tenant's quota (negotiation: %s)",
    async (mode) => {
      const plant = new Plant();
      const site = await serve({ catalog: plant.catalog({ limits: { quota: { runs: 1, periodMs: 2 ** 42 } } }) });
      const ana = await site.as("ana", ["technician"]);
      const client = await connect(site.url, ana.key, mode);
      const call = { name: "run", arguments: { goal: "release", input: { id: "p1" } } };
      const answer = JSON.stringify((await client.callTool(call)).structuredContent);
      const runId = (await ana.runs()).runs[0]?.runId ?? "";
      expect(answer).toContain(`${site.url}/#/runs/${runId}`);
      expect((await ana.events(runId)).events[0]).toMatchObject({
        principal: { agent: true, credentialId: ana.keyId },
      });
      const another = { ...call, arguments: { ...call.arguments, key: "another" } };
      expect(await client.callTool(another)).toMatchObject({
        structuredContent: { error: { code: "QUOTA_EXCEEDED" } },
      });
      expect(plant.writes).toEqual([]);
    },
  );

  it("gives a viewer no tool that calls anything", async () => {
    const site = await serve({ catalog: new Plant().catalog() });
    const { tools } = await (await connect(site.url, (await site.as("vic", ["viewer"])).key)).listTools();
    const names = tools.map((tool) => tool.name);
    expect(names).toContain("plan");
    expect(names.filter((name) => name === "run" || name === "simulate")).toEqual([]);
  });

  it("offers plan mode on request, and only the agent's own user accepts its plan", async () => {
    const plant = new Plant();
    const site = await serve({ catalog: plant.catalog() });
    const [ana, bia, agent] = [await site.as("ana"), await site.as("bia"), await site.as("ana", [], { agent: true })];
    const { tools } = await (await connect(site.url, agent.key)).listTools();
    expect(tools.map((tool) => tool.name)).not.toContain("enter_plan_mode");

    const client = await connect(site.url, agent.key, undefined, "?planMode=true");
    const ask = async (name: string, input: Record<string, unknown>) =>
      (await client.callTool({ name, arguments: input })).structuredContent;
    const send = () => ask("run", { goal: "send", input: { id: "p1" } });
    await ask("enter_plan_mode", { task: "Send it" });
    expect(await send()).toMatchObject({ error: { code: "WRITE_WHILE_PLANNING" } });
    await ask("submit_plan", { summary: "Send", steps: ["Send p1"] });

    const fingerprint = (await ana.planMode.show())?.fingerprint ?? "none";
    expect(await statusOf(agent.planMode.accept({ fingerprint }))).toBe(403);
    expect(await statusOf(bia.planMode.accept({ fingerprint }))).toBe(404);
    expect(plant.writes).toEqual([]);
    await ana.planMode.accept({ fingerprint });
    await ask("create_task_list", { tasks: ["Send p1"] });
    expect(await send()).toMatchObject({ status: "COMPLETED" });
    expect(plant.writes).toEqual(["p1"]);
  });

  it("refuses another site's Host or Origin", async () => {
    const site = await serve({ catalog: new Plant().catalog(), publicUrl: "https://rumo.example" });
    const { key } = await site.as("ana");
    const usual = { ...bearer(key), "content-type": "application/json", accept: "application/json, text/event-stream" };
    const statusWith = (headers: Record<string, string>): Promise<number | undefined> =>
      new Promise((resolve) => {
        const options = { method: "POST", headers: { ...usual, ...headers } };
        const sent = request(`${site.url}/v1/mcp`, options, (reply) => resolve(reply.resume().statusCode));
        sent.end('{"jsonrpc":"2.0","id":1,"method":"tools/list"}');
      });
    expect(await statusWith({ host: "other.example" })).toBe(403);
    expect(await statusWith({ origin: "https://other.example" })).toBe(403);
    expect(await statusWith({ host: "rumo.example", origin: "https://rumo.example" })).toBe(200);
  });
});
