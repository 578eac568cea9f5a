import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { describe, expect, it } from "vitest";
import { createClient } from "../../src/client/index.js";
import { approve, bearer, type Holder, type Site, serve } from "../server/harness.js";
import { runCli, startCli, tempProject } from "../support/cli.js";
import {
  ALLOW,
  type ClientOptions,
  callsOf,
  gatewayIn,
  newClient,
  noticeIn,
  PATIENTLY,
  project,
  REVISIONS,
  SHOP,
  Shop,
  textIn,
} from "./harness.js";

async function connect({ url }: Site, { key }: Holder, options: ClientOptions = {}) {
  const client = newClient(options);
  await client.connect(
    new StreamableHTTPClientTransport(new URL(`${url}/v1/gateway`), { requestInit: { headers: bearer(key) } }),
  );
  return { client, ...callsOf(client) };
}

describe.each(REVISIONS)("over HTTP, a client of %i", (revision) => {
  it("calls tools, hears progress and list changes, and is never asked to confirm", async () => {
    const shop = new Shop();
    const site = await serve({ catalog: { servers: [shop.entry()] } as never });
    const ana = await site.as("ana");
    const gateway = await connect(site, ana, { revision, capabilities: { elicitation: {} } });
    const progress: unknown[] = [];
    await gateway.client.callTool({ name: "look" }, { onprogress: (each) => progress.push(each) });
    expect(progress).toEqual([{ progress: 1, total: 2 }]);

    const waiting = await gateway.call("pay", { cents: 5 });
    const { runId } = noticeIn(waiting);
    expect(JSON.stringify(waiting)).not.toMatch(/http|fingerprint/);
    expect(textIn(await (await connect(site, await site.as("eve"))).call("rumo_result", { runId }))).toMatch(/no run/i);
    await approve(ana, await ana.show(runId));
    expect(textIn(await gateway.call("rumo_result", { runId }))).toBe("Paid.");
    expect(noticeIn(await gateway.call("pay", { cents: 5 })).rumo).toBe("ALREADY_DONE");
    expect(shop.payments).toHaveLength(1);

    const before = gateway.client.changes;
    shop.set("tools.json", [{ name: "fresh", inputSchema: { type: "object" } }]);
    await expect.poll(() => gateway.client.changes, PATIENTLY).toBeGreaterThan(before);
    expect(await gateway.names()).toEqual(["fresh", "rumo_result", "rumo_repeat"]);

    await (await site.as("root", ["admin"])).revokeKey(ana.keyId);
    await expect.poll(() => site.service.openStreams.get("acme"), PATIENTLY).toBe(1);
  });
});

it("lets a viewer read and not write", async () => {
  const shop = new Shop();
  const site = await serve({ catalog: { servers: [shop.entry()], policies: ALLOW } as never });
  const ana = await connect(site, await site.as("ana"));
  await ana.call("pay");
  const { runId } = noticeIn(await ana.call("pay"));
  const viewer = await connect(site, await site.as("ana", ["viewer"]));
  expect(await viewer.names()).toEqual(["look", "environment", "rumo_result"]);
  expect(textIn(await viewer.call("look"))).toBe("look in shop");
  expect(textIn(await viewer.call("pay", { cents: 1 }))).toContain("read-only");
  expect(textIn(await viewer.call("rumo_repeat", { runId }))).toContain("read-only");
  expect(shop.payments).toHaveLength(1);
});

it("gives each tenant its own connection, and after a restart carries an approved call out with that tenant's credential", async () => {
  const shop = new Shop();
  const tenants = ["acme", "zeta"].map((id) => ({ id, env: { TOKEN: `token-of-${id}` } }));
  const servers = [{ id: "shop", url: await shop.listen(), headers: { authorization: "${env.TOKEN}" } }];
  const catalog = { servers, tenants } as never;
  const first = await serve({ catalog });
  const runIds: string[] = [];
  for (const { id: tenant } of tenants) {
    const gateway = await connect(first, await first.as("ana", [], { tenant }));
    runIds.push(noticeIn(await gateway.call("pay")).runId);
    await gateway.client.close();
  }
  expect(shop.logged("initialize")).toHaveLength(2);
  await expect(connect(first, await first.as("ana", [], { tenant: "unlisted" }))).rejects.toThrow();
  await first.close();

  const second = await serve({ catalog, db: first.db });
  for (const [index, { id: tenant }] of tenants.entries()) {
    const ana = await second.as("ana", [], { tenant });
    await approve(ana, await ana.show(runIds[index] ?? ""));
    await expect.poll(() => shop.payments, PATIENTLY).toHaveLength(index + 1);
  }
  expect(shop.logged("as ")).toEqual(["as token-of-acme", "as token-of-zeta"]);
  expect(second.logged.join()).not.toContain("token-of");
});

it("refuses with the cause while a rule matches no tool, and opens once that is mended", async () => {
  const catalog = { servers: [new Shop().entry()], tools: { pya: { risk: "HIGH" } } };
  const file = join(project(catalog), "rumo.json");
  const site = await serve({ catalog: file });
  const ana = await site.as("ana");
  await expect(connect(site, ana)).rejects.toThrow(/closed until its catalog is mended.*pya/);
  writeFileSync(file, JSON.stringify({ ...catalog, tools: { pay: { risk: "HIGH" } } }));
  await expect.poll(async () => (await connect(site, ana)).names(), PATIENTLY).toContain("pay");
});

it("tells an MCP client where to sign in, if there is an issuer", async () => {
  const oidc = { issuer: "http://127.0.0.1:9/issuer", audience: "rumo" };
  const site = await serve({ catalog: {}, oidc, publicUrl: "https://rumo.invalid/base" });
  for (const path of ["/v1/gateway", "/v1/mcp"]) {
    const wellKnown = `/.well-known/oauth-protected-resource${path}`;
    const refusal = await fetch(site.url + path, { method: "POST" });
    expect(refusal.headers.get("www-authenticate")).toBe(
      `Bearer realm="rumo", resource_metadata="https://rumo.invalid/base${wellKnown}"`,
    );
    expect(await (await fetch(site.url + wellKnown)).json()).toMatchObject({
      resource: `https://rumo.invalid/base${path}`,
      authorization_servers: [oidc.issuer],
    });
  }
  const keysOnly = await serve({ catalog: {} });
  expect((await fetch(`${keysOnly.url}/.well-known/oauth-protected-resource`)).status).toBe(404);
  expect((await fetch(`${keysOnly.url}/v1/gateway`)).headers.get("www-authenticate")).toBe('Bearer realm="rumo"');
});

it("serves the store of a gateway that has no catalog, so that its calls can be approved there", async () => {
  const shop = new Shop();
  const options = { cwd: tempProject(), env: { XDG_DATA_HOME: tempProject(), SHOP_DIR: shop.folder } };
  expect((await runCli(["serve", "--json"], options)).json()).toMatchObject({ error: { code: "NO_CATALOG" } });
  const gateway = await gatewayIn(options.cwd, options, "--", process.execPath, SHOP);
  const { runId } = noticeIn(await gateway.call("pay"));

  const { key } = (await runCli(["keys", "create", "--user", "local", "--json"], options)).json<{ key: string }>();
  const { child } = startCli(["serve", "--port", "0", "--json"], options);
  const { url } = JSON.parse((await once(child.stdout as never, "data"))[0]);
  const person = createClient({ url, key });
  await approve(person, await person.show(runId));
  expect(textIn(await gateway.call("rumo_result", { runId }))).toBe("Paid.");
});
