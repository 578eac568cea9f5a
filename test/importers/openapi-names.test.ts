import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { check, importOpenApi } from "../../src/index.js";
import { serve } from "../handlers/harness.js";
import { tempProject } from "../support/cli.js";
import { byId, importApi, including, warningsOf } from "./harness.js";

const LONG = "listEveryRepositoryOfAnOrganisationThatTheSignedInUserIsAllowedToSee";
const query = (name: string) => ({ name, in: "query" });
const API = {
  servers: [{ url: "https://api.shop.example" }],
  security: [{ main: [] }],
  components: { securitySchemes: { main: { type: "http", scheme: "bearer" } } },
  paths: {
    "/orgs/{org}/repos": { get: { operationId: LONG, parameters: ["$top", "top", "a+b", "a b"].map(query) } },
    "/org/{org}": { get: { operationId: "twin" } },
    "/files": { get: { operationId: "twin", servers: [{ url: "https://uploads.shop.example" }] } },
  },
};

describe("a name with a hash", () => {
  it("has a readable spelling of its own, which --only matches", async () => {
    const { catalog, environment } = await importApi(API);
    const akas = Object.values(catalog).flatMap((entries) => entries.flatMap(({ aka }) => aka ?? []));
    expect(akas.toSorted()).toEqual(
      [
        ...["shop", "shop-uploads", LONG, "get_org_by_org", "get_files", "orgs.org", "get_org_by_org.path.org"],
        ...["dollar_top", "top", "a_b_1", "a_b_2"].map((name) => `${LONG}.query.${name}`),
      ].toSorted(),
    );
    expect(environment.map(({ name }) => name)).toContain("SHOP_UPLOADS_URL");
    expect((await importApi(API, { only: ["get_files"] })).catalog.capabilities).toHaveLength(1);
  });

  it("goes by that spelling in a catalog that writes it, its inputs and its outputs", async () => {
    const server = await serve(() => ({ json: 7 }));
    const own = {
      capabilities: [{ id: "ping", provides: ["pong"], run: { http: { service: "shop", path: "/ping" } } }],
      constraints: [{ id: "c", before: LONG, expression: 'facts["orgs.org"] != "x"' }],
      goals: [{ id: "g", inputs: ["orgs.org"], achieve: [`${LONG}.result`, "pong", "get_files.result"] }],
    };
    const env = { SHOP_URL: server.url, SHOP_UPLOADS_URL: `${server.url}/up`, SHOP_MAIN_TOKEN: "a-secret" };
    const rumo = await including(await importApi(API), own, env);
    expect((await rumo.run("g", { input: { "orgs.org": "acme" } })).outputs).toMatchObject({ [`${LONG}.result`]: 7 });
    expect(server.requests.map(({ url }) => url).sort()).toEqual(["/orgs/acme/repos", "/ping", "/up/files"]);
    expect((await rumo.run("g", { input: { "orgs.org": "x" } })).error?.constraintId).toBe("c");
  });

  it("stays in a catalog that writes the hash, as does the variable of its server", async () => {
    const imported = await importApi(API);
    const ids = imported.catalog.capabilities.map(({ id }) => `${id}.result`);
    const inputs = imported.catalog.facts.map(({ id }) => id).filter((id) => id.startsWith("org.org_"));
    const [variable = ""] = /SHOP_\w*\d\w*_URL/.exec(imported.yaml) ?? [];
    const server = await serve(() => ({ json: 7 }));
    const env = { SHOP_URL: server.url, [variable]: server.url, SHOP_MAIN_TOKEN: "a-secret" };
    const rumo = await including(imported, { goals: [{ id: "g", inputs, achieve: ids }] }, env);
    const { outputs } = await rumo.run("g", { input: Object.fromEntries(inputs.map((id) => [id, "a"])) });
    expect(outputs).toEqual(Object.fromEntries(ids.map((id) => [id, 7])));
  });

  it("is offered by that spelling in a hint", async () => {
    const folder = tempProject({
      "rumo.json": { include: "api.yaml", goals: [{ id: "g", achieve: [`${LONG}.result`] }] },
    });
    writeFileSync(join(folder, "api.yaml"), (await importApi(API)).yaml);
    const { diagnostics } = await check(join(folder, "rumo.json"));
    expect(diagnostics.find(({ code }) => code === "UNREACHABLE_GOAL")?.hint).toContain('"orgs.org"');
  });

  it("is refused where a policy file has one spelling and the catalog the other", async () => {
    const imported = await importApi(API);
    const folder = tempProject({
      "rumo.json": { include: "api.yaml", policies: [{ file: "p.cedar" }], capabilities: [{ patch: LONG, cost: 1 }] },
      "p.cedar": `forbid(principal, action == Action::"${imported.catalog.capabilities[0]?.id}", resource);`,
    });
    writeFileSync(join(folder, "api.yaml"), imported.yaml);
    expect((await check(join(folder, "rumo.json"))).diagnostics.map(({ code }) => code)).toContain("TWO_SPELLINGS");
    expect((await check({ facts: [{ id: "order", aka: "o" }] })).diagnostics[0]?.code).toBe("INVALID_AKA");
  });
});

describe("an operation written as a reference", () => {
  const importWith = (post: string, files: Record<string, string> = {}) =>
    importOpenApi(
      join(
        tempProject({ "api.yaml": `openapi: 3.0.0\npaths: { /notes: { post: { $ref: "${post}" } } }`, ...files }),
        "api.yaml",
      ),
    );

  it("has the parameters, body and reply that its own file refers to", async () => {
    const imported = await importWith("notes/add.yaml", {
      "notes/add.yaml": "$ref: more/add.yaml",
      "notes/more/add.yaml": `
        operationId: addNote
        parameters: { $ref: "../parts.yaml#/all" }
        requestBody: { $ref: "../parts.yaml#/body" }
        responses: { $ref: "../parts.yaml#/replies" }`,
      "notes/parts.yaml": `
        all: [{ $ref: "#/dry" }]
        dry: { name: dry, in: query }
        body: { required: true, content: { application/json: { schema: { $ref: more/note.yaml } } } }
        replies: { 200: { $ref: "#/body" } }`,
      "notes/more/note.yaml": "{ required: [ok], properties: { ok: { const: true } } }",
    });
    expect(byId(imported, "addNote")).toMatchObject({
      requires: ["addNote.ok"],
      optional: ["addNote.dry"],
      expect: "result.ok == true",
    });
  });

  it("is reported, and never imported empty, if it cannot be had", async () => {
    await expect(importWith("gone.yaml")).rejects.toMatchObject({ code: "FILE_NOT_FOUND" });
    await expect(importWith("#/openapi")).rejects.toMatchObject({ code: "BROKEN_REFERENCE" });
    for (const target of ["https://shop.example/add.yaml", "#/paths"]) {
      const imported = await importWith(target);
      expect(imported.catalog.capabilities).toEqual([]);
      expect(warningsOf(imported)).toContain("NOT_IMPORTED POST /notes");
    }
  });
});
