import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, it } from "vitest";
import { ALLOW, callsOf, newClient, noticeIn, Shop, textIn } from "../gateway/harness.js";
import {
  bearer,
  eventually,
  type Holder,
  PATIENTLY,
  Plant,
  type Site,
  serve,
  start,
  statusOf,
} from "../server/harness.js";
import { describeStores } from "../store/databases.js";
import { runCli, tempProject } from "../support/cli.js";
import { ALL } from "./office.js";

async function connect({ url }: Site, path: string, { key }: Holder) {
  const client = newClient({});
  await client.connect(
    new StreamableHTTPClientTransport(new URL(url + path), { requestInit: { headers: bearer(key) } }),
  );
  return callsOf(client).call;
}

it("is open to a person who is an admin, and an agent's repeats are then answered", async () => {
  const plant = new Plant();
  const site = await serve({ catalog: plant.catalog() });
  const [root, agent] = [await site.as("root", ["admin"]), await site.as("ana", ["admin"], { agent: true })];
  const mcp = await connect(site, "/v1/mcp", agent);
  const send = { goal: "send", input: { id: "b" } };
  const keyed = () => agent.run("send", { input: { id: "a" }, key: "k", ...PATIENTLY });
  await Promise.all([keyed(), mcp("run", { goal: "send", input: { id: "c" }, key: "k" })]);
  const { runId } = (await mcp("run", send, "chat")).structuredContent as { runId: string };
  for (const other of [agent, await site.as("bia")]) expect(await statusOf(other.prune(ALL))).toBe(403);
  expect(await statusOf(root.prune({} as never))).toBe(400);
  expect((await root.prune(ALL)).pruned).toBe(3);
  expect((await root.auditVerify()).prunings).toMatchObject([{ by: "root", tenant: "acme", runs: 3 }]);

  const done = { status: "COMPLETED", pruned: true };
  expect(await keyed()).toMatchObject(done);
  expect((await mcp("run", { goal: "send", input: { id: "c" }, key: "k" })).structuredContent).toMatchObject(done);
  expect((await mcp("run", send, "chat")).structuredContent).toMatchObject({ ...done, runId });
  expect((await mcp("inspect", { runId })).structuredContent).toMatchObject(done);
  expect(textIn(await mcp("rumo_repeat", { runId }, "chat"))).toContain("repeatOf");
  expect([await statusOf(root.show(runId)), plant.writes.length]).toEqual([404, 3]);
  await mcp("run", { ...send, repeatOf: runId }, "chat");
  expect(plant.writes).toHaveLength(4);
});

it("tells a caller that runs its own tool not to proceed again", async () => {
  const site = await serve({ catalog: { tools: { pay: {} }, policies: ALLOW } });
  const [root, agent] = [await site.as("root", ["admin"]), await site.as("ana", [], { agent: true })];
  const call = { input: { cents: 5 }, scope: "chat" };
  const { runId = "" } = await agent.call("pay", call);
  await agent.reportOutcome(runId, { result: 1 });
  await root.prune(ALL);
  expect(await agent.call("pay", call)).toMatchObject({ rumo: "ALREADY_DONE", runId });
  await expect(agent.reportOutcome(runId, { result: 1 })).rejects.toThrow("pruned");
  expect((await agent.call("pay", { ...call, repeatOf: runId })).rumo).toBe("PROCEED");
});

it("lets the gateway repeat a pruned call only when it is named, with its input", async () => {
  const shop = new Shop();
  const site = await serve({ catalog: { servers: [shop.entry()], policies: ALLOW } as never });
  const call = await connect(site, "/v1/gateway", await site.as("ana"));
  await call("pay", { cents: 5 }, "chat");
  await (await site.as("root", ["admin"])).prune(ALL);
  const { rumo, runId } = noticeIn(await call("pay", { cents: 5 }, "chat"));
  expect([rumo, noticeIn(await call("rumo_result", { runId })).rumo]).toEqual(["ALREADY_DONE", "ALREADY_DONE"]);
  expect(textIn(await call("rumo_repeat", { runId }, "chat"))).toContain('as "input"');
  expect(textIn(await call("rumo_repeat", { runId, input: { cents: 6 } }, "chat"))).toContain("differs");
  expect(shop.payments).toHaveLength(1);
  for (const _ of [1, 2]) await call("rumo_repeat", { runId, input: { cents: 5 } }, "chat");
  expect(shop.payments).toHaveLength(2);
});

describeStores("a service with a retention", (newDatabase) => {
  it("prunes every tenant by itself", async () => {
    const site = await serve({ catalog: new Plant().catalog(), db: await newDatabase(), retentionMs: 500 });
    for (const tenant of ["acme", "other"]) {
      const admin = await site.as("ana", ["admin"], { tenant });
      await Promise.all([start(admin, "send"), start(admin, "note")]);
      const audit = { ok: true, runs: 1, prunings: [{ by: "(retention)", runs: 1 }] };
      await eventually(async () => expect(await admin.auditVerify()).toMatchObject(audit));
    }
  });
});

it("refuses a retention or an age that is none", async () => {
  await expect(serve({ catalog: {}, retentionMs: 0 })).rejects.toMatchObject({ code: "INVALID_OPTION" });
  const cwd = tempProject();
  const commands = [["prune"], ["prune", "--older-than", "400"], ["serve", "--retention", "400"]];
  for (const { status, stderr } of await Promise.all(commands.map((args) => runCli(args, { cwd })))) {
    expect([status, stderr]).toEqual([2, expect.stringMatching(/such as .*\dd/)]);
  }
});
