import { readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { describe, expect, it } from "vitest";
import { check, importOpenApi } from "../../src/index.js";
import { serve } from "../handlers/harness.js";
import { runCli, tempProject } from "../support/cli.js";
import { contextOf } from "../support/context.js";
import { sharedPath } from "../support/shared-data.js";
import { byId, importApi, including, PERMIT_ALL, warningsOf } from "./harness.js";

const folder = sharedPath("data/openapi");
type Expected = Record<string, { operations: number; byMethod: Record<string, number> }>;
const expected: Expected = folder ? JSON.parse(readFileSync(join(folder, "expected.json"), "utf8")) : {};

describe.skipIf(folder === undefined)("public documents", () => {
  it.each(Object.entries(expected))(
    "%s imports whole, and passes the check",
    async (name, counts) => {
      const imported = await importOpenApi(join(folder ?? "", name));
      expect(JSON.stringify(load(imported.yaml))).toBe(JSON.stringify(imported.catalog));
      const byMethod: Record<string, number> = {};
      for (const { id, run, effect } of imported.catalog.capabilities) {
        const { method } = (run as { http: { method: string } }).http;
        byMethod[method] = (byMethod[method] ?? 0) + 1;
        expect(id).toMatch(/^[\w.-]{1,64}$/);
        expect(effect).toBe({ GET: "read", DELETE: "irreversible" }[method] ?? "write");
      }
      expect({ operations: imported.catalog.capabilities.length, byMethod }).toEqual(counts);
      const { diagnostics } = await check(imported.catalog);
      expect(diagnostics.filter(({ code }) => code !== "NO_VERIFY")).toEqual([]);

      const provided = new Set(imported.catalog.capabilities.flatMap(({ provides = [] }) => provides));
      const writes = imported.catalog.capabilities.filter(({ effect }) => effect !== "read");
      const targets = writes.flatMap(({ requires = [], optional = [] }) => [...requires, ...optional]);
      expect(targets.filter((fact) => provided.has(fact))).toEqual([]);
    },
    60_000,
  );

  it("sends Twilio's form, with basic authentication", async () => {
    const server = await serve(() => ({ status: 201, json: { sid: "SM1" } }));
    const imported = await importOpenApi(join(folder ?? "", "twilio-api-v2010.json"));
    const account = `AC${"a".repeat(32)}`;
    const input = { "account.sid": account, "CreateMessage.To": "+15550100", "CreateMessage.MediaUrl": ["a:b", "c:d"] };
    const goals = [{ id: "g", inputs: Object.keys(input), achieve: ["CreateMessage.result"] }];
    const values = [server.url, "u", "p"];
    const env = Object.fromEntries(imported.environment.map(({ name }, index) => [name, values[index] ?? ""]));
    const rumo = await including(imported, { goals, policies: PERMIT_ALL }, env);
    expect((await rumo.run("g", { input })).status).toBe("COMPLETED");
    const body = "To=%2B15550100&MediaUrl=a%3Ab&MediaUrl=c%3Ad";
    const url = `/2010-04-01/Accounts/${account}/Messages.json`;
    expect(server.requests).toMatchObject([{ method: "POST", url, body, headers: { authorization: "Basic dTpw" } }]);
  }, 60_000);

  it("follows the link example's link in one goal", async () => {
    const server = await serve(({ path }) => ({ json: path.includes("users") ? { username: "a/b" } : [] }));
    const imported = await importOpenApi(join(folder ?? "", "oai-link-example.yaml"));
    const goals = [{ id: "g", inputs: ["user.username"], achieve: ["getRepositoriesByOwner.result"] }];
    const rumo = await including(imported, { goals }, { LINK_EXAMPLE_URL: server.url });
    expect((await rumo.run("g", { input: { "user.username": "ana" } })).status).toBe("COMPLETED");
    expect(server.requests.map(({ url }) => url)).toEqual(["/2.0/users/ana", "/2.0/repositories/a%2Fb"]);
  });
});

describe("reading", () => {
  const post = (schema: object): object => ({
    operationId: "add",
    requestBody: { content: { "application/json": { schema } } },
  });

  it("follows local and circular references, each from its own file", async () => {
    const project = tempProject({
      "api.yaml": "openapi: 3.0\npaths:\n  /trees: { $ref: 'parts/the%20path.json' }\n",
      "parts/the path.json": { post: post({ properties: { tree: { $ref: "node.yaml" } } }) },
      "parts/node.yaml": `type: object
properties:
  size: { type: integer, minimum: 0, exclusiveMinimum: true, nullable: true }
  kids: { type: array, items: { $ref: '#' } }
`,
    });
    const imported = await importOpenApi(join(project, "api.yaml"));
    const { catalog } = contextOf(await including(imported, {})).catalogs.inForce;
    expect(catalog.checkFact("add.tree", { kids: [{ kids: [{ size: 1 }, { size: null }] }] })).toBeUndefined();
    expect(catalog.checkFact("add.tree", { kids: [{ kids: [{ size: 0 }] }] })).toMatch(/kids.0.kids.0.size/);
  });

  it("accepts a child that extends the parent that lists it", async () => {
    const pet = { $ref: "#/components/schemas/Pet" };
    const schemas = {
      Pet: { type: "object", oneOf: [{ $ref: "#/components/schemas/Cat" }] },
      Cat: { allOf: [pet, { required: ["purrs"] }] },
    };
    const imported = await importApi({ paths: { "/pets": { post: post(pet) } }, components: { schemas } });
    const { catalog } = contextOf(await including(imported, {})).catalogs.inForce;
    expect(catalog.checkFact("add.body", { purrs: true })).toBeUndefined();
    expect(catalog.checkFact("add.body", {})).toBeDefined();
  });

  it("bounds schemas that double at every level, and says so", async () => {
    const schemas: Record<string, object> = { S40: { type: "string" } };
    for (let level = 0; level < 40; level++) {
      const next = { $ref: `#/components/schemas/S${level + 1}` };
      schemas[`S${level}`] = { properties: { a: next, b: next }, anyOf: [next, next] };
    }
    const paths = { "/x": { post: post({ $ref: "#/components/schemas/S0" }) } };
    const imported = await importApi({ paths, components: { schemas } });
    expect(imported.yaml.length).toBeLessThan(20_000);
    expect(warningsOf(imported)).toMatch(/SCHEMA_LOOSENED add.body/);
  });

  it("fetches nothing, and gives no handler to an operation whose parameter is remote", async () => {
    const server = await serve();
    const remote = { $ref: `${server.url}/parts.json#/x` };
    const paths = { "/a": { delete: { operationId: "wipe", parameters: [remote] }, post: post(remote) } };
    const imported = await importApi({ servers: [{ url: server.url }], paths, webhooks: { ping: {} } });
    expect(server.requests).toEqual([]);
    expect(byId(imported, "wipe").run).toBeUndefined();
    expect(byId(imported, "add").run).toBeDefined();
    expect(JSON.stringify(imported.catalog)).not.toContain(server.url);
    for (const words of ["REMOTE_REFERENCE", "NOT_RUNNABLE wipe", '"ping"'])
      expect(warningsOf(imported)).toContain(words);
  });

  it.each([
    ["NOT_OPENAPI", "name: x"],
    ["NOT_OPENAPI", ""],
    ["SYNTAX", "```yaml\nopenapi: 3.0.0\n```"],
    ["NOT_OPENAPI", "[1]"],
    ["UNSUPPORTED_VERSION", "openapi: 4.0.0"],
    ["SYNTAX", '{"openapi": "3.0.0", "paths": {'],
    ["BROKEN_REFERENCE", "openapi: 3.0.0\npaths: { /a: { $ref: '#/nowhere' } }"],
    ["BROKEN_REFERENCE", "openapi: 3.0.0\npaths: { /a: { $ref: '#/paths/~1a' } }"],
    ["FILE_NOT_FOUND", "openapi: 3.0.0\npaths: { /a: { $ref: gone.yaml } }"],
  ])("refuses with %s: %s", async (code, text) => {
    await expect(importOpenApi(join(tempProject({ api: text }), "api"))).rejects.toMatchObject({
      kind: "invalid",
      code,
    });
  });
});

describe("ids", () => {
  it("are unique, short, and the same in any order", async () => {
    const long = "x".repeat(70);
    const given = ["same", "same", `${long}a`, `${long}b`, "reuse:ação já", "取得"];
    const entries = given.map((operationId, index) => [`/p${index}/{id}`, { get: { operationId } }]);
    const idsOf = async (paths: typeof entries): Promise<unknown[]> =>
      (await importApi({ paths: Object.fromEntries(paths) })).catalog.capabilities.map(({ id }) => id);
    const ids = await idsOf(entries);
    expect(new Set(ids).size).toBe(6);
    for (const id of ids) expect(id).toMatch(/^[\w.-]{1,64}$/);
    expect(ids).not.toContain("same");
    expect(ids.slice(4)).toEqual(["reuse_acao_ja", "get_p5_by_id"]);
    expect((await idsOf(entries.toReversed())).toReversed()).toEqual(ids);
  });

  it("take a prefix, with their facts", async () => {
    const imported = await importApi(
      { paths: { "/pets/{petId}": { get: { operationId: "get" } } } },
      { prefix: "zoo" },
    );
    expect(byId(imported, "zoo.get")).toMatchObject({ requires: ["zoo.pet.id"], provides: ["zoo.get.result"] });
  });
});

describe("rumo import openapi", () => {
  it("prints the catalog alone, and warnings apart", async () => {
    const api = {
      openapi: "3.2.0",
      paths: { "/a": { query: {}, additionalOperations: { COPY: {} } } },
      webhooks: { w: {} },
    };
    const cwd = tempProject({ "api.json": api, "other.json": { name: "x" } });
    const [yaml, json, other] = await Promise.all([
      runCli(["import", "openapi", "api.json"], { cwd }),
      runCli(["import", "openapi", "api.json", "--json"], { cwd }),
      runCli(["import", "openapi", "other.json", "--json"], { cwd }),
    ]);
    expect(load(yaml.stdout)).toEqual(json.json());
    expect(json.json()).toMatchObject({ capabilities: [{ id: "query_a" }, { id: "copy_a", effect: "write" }] });
    expect(yaml.stdout).toMatch(/^(#.*\n)+# +API_URL/);
    expect(json.stderr).toContain("NOT_IMPORTED");
    expect([yaml.status, json.status, other.status]).toEqual([0, 0, 2]);
    expect(other.json()).toMatchObject({ error: { code: "NOT_OPENAPI" } });
  }, 60_000);
});
