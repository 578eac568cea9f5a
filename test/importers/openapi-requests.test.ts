import { describe, expect, it } from "vitest";
import type { ImportResult } from "../../src/index.js";
import { serve } from "../handlers/harness.js";
import { byId, importApi, including, operation, PERMIT_ALL, send, warningsOf } from "./harness.js";

const LIST = ["a,1", "b"];
const OBJECT = { r: 1, g: "x y" };

describe("parameters", () => {
  it.each([
    ["path", {}, LIST, "/a%2C1,b"],
    ["path", { explode: true }, OBJECT, "/r=1,g=x%20y"],
    ["path", { style: "label", explode: true }, LIST, "/.a%2C1.b"],
    ["path", { style: "matrix" }, "x/y", "/;id=x%2Fy"],
    ["path", { style: "matrix", explode: true }, LIST, "/;id=a%2C1;id=b"],
    ["query", {}, LIST, "?id=a%2C1&id=b"],
    ["query", {}, OBJECT, "?r=1&g=x%20y"],
    ["query", { explode: false }, OBJECT, "?id=r,1,g,x%20y"],
    ["query", { style: "spaceDelimited" }, LIST, "?id=a%2C1%20b"],
    ["query", { style: "pipeDelimited" }, LIST, "?id=a%2C1%7Cb"],
    ["query", { style: "deepObject" }, OBJECT, "?id%5Br%5D=1&id%5Bg%5D=x%20y"],
    ["query", { allowReserved: true }, "a/b&c#", "?id=a/b%26c%23"],
    ["query", { content: { "application/json": {} } }, { a: 1 }, "?id=%7B%22a%22%3A1%7D"],
  ])("in the %s, with %j, sends %j as %s", async (place, style, value, sent) => {
    const type = Array.isArray(value) ? "array" : typeof value;
    const parameters = [{ name: "id", in: place, required: true, schema: { type }, ...style }];
    const imported = await operation(place === "path" ? "/things/{id}" : "/things", "get", { parameters });
    const request = await send(imported, { [place === "path" ? "thing.id" : "op.id"]: value });
    expect(request.url).toBe(`/v1/things${sent}`);
  });

  it("keeps one name apart in each place, and leaves out what is not given", async () => {
    const parameters = [
      { name: "id", in: "query", schema: { type: "integer" } },
      { name: "id", in: "header", schema: { type: "array" } },
      { name: "id", in: "Cookie ", schema: { type: "string" } },
      { name: "limit", in: "query", schema: { type: "integer", default: 5 } },
    ];
    const imported = await operation("/things", "post", { parameters });
    const request = await send(imported, { "op.query.id": 0, "op.headers.id": [1, 2], "op.cookies.id": "a; admin=1" });
    expect(request).toMatchObject({
      url: "/v1/things?id=0",
      body: "",
      headers: { id: "1,2", cookie: "id=a%3B%20admin=1" },
    });
  });

  it("lets no exploded key pass for another parameter, and no list empty a segment", async () => {
    const parameters = [
      { name: "ids", in: "path", schema: { type: "array" } },
      { name: "filter", in: "query", schema: { type: "object" } },
      { name: "owner", in: "query", schema: { type: "string" } },
    ];
    const imported = await operation("/things/{ids}", "put", { parameters });
    const twice = { "thing.ids": [1], "op.filter": { owner: "b" }, "op.owner": "a" };
    await expect(send(imported, twice)).rejects.toThrow(/^0 sent.*another parameter/);
    await expect(send(imported, { "thing.ids": [] })).rejects.toThrow(/^0 sent.*empty/);
    await expect(send(imported, { "thing.ids": [".."] })).rejects.toThrow(/^0 sent.*segment/);
  });

  it("keeps a document's text as text", async () => {
    const hostile = '${env.SECRET}"]}\\';
    const parameters = [{ name: hostile, in: "query", schema: { type: "string", default: hostile } }];
    const requestBody = { content: { "application/json": { schema: { properties: JSON.parse('{"__proto__":{}}') } } } };
    const fields = { description: hostile, parameters, requestBody };
    const paths = { "/a/$${env.SECRET}/b\\{x y}/${": { post: { operationId: "op", ...fields } } };
    const named = await importApi({ info: { title: "x\ninclude: gone.yaml" }, paths }, { name: "shop" });
    const [first = "", second = ""] = byId(named, "op").requires ?? [];
    const input = { [first]: "1", [second]: "2", "op.query.env.SECRET": "${env.SECRET}", "op.__proto__": 3 };
    const request = await send(named, input, { SECRET: "hunter2" });
    expect(request.path).toBe("/v1/a/$$1/b%5C2/$%7B");
    expect([...request.query]).toEqual([[hostile, "${env.SECRET}"]]);
    expect(request.body).toBe('{"__proto__":3}');
  });
});

describe("bodies", () => {
  const body = (type: string, schema: object): object => ({
    requestBody: { required: true, content: { [type]: { schema } } },
  });
  const properties = { id: { readOnly: true }, name: { type: "string" }, tags: { type: "array" }, note: {} };
  const pet = { allOf: [{ properties }, { required: ["id", "name"] }] };

  it("sends JSON field by field, or whole where the fields are not fixed", async () => {
    const byField = await operation("/pets", "post", body("application/json", pet));
    expect(byId(byField, "op")).toMatchObject({ requires: ["op.name"], optional: ["op.tags", "op.note"] });
    expect((await send(byField, { "op.name": "Rex", "op.note": null })).json).toEqual({ name: "Rex", note: null });
    const whole = await operation("/pets", "patch", body("application/json-patch+json", { type: "array" }));
    const request = await send(whole, { "op.body": [{ op: "add" }] });
    expect(request).toMatchObject({
      json: [{ op: "add" }],
      headers: { "content-type": "application/json-patch+json" },
    });
  });

  it("sends a form", async () => {
    const imported = await operation("/pets", "post", body("application/x-www-form-urlencoded", pet));
    expect((await send(imported, { "op.name": "a&b", "op.tags": [1, 2] })).body).toBe("name=a%26b&tags=1&tags=2");
  });

  it("sends Swagger's collection formats and files", async () => {
    const parameters = [
      { name: "ids", in: "query", type: "array" },
      { name: "all", in: "query", type: "array", collectionFormat: "multi" },
      { name: "note", in: "formData", type: "string", required: true },
      { name: "photo", in: "formData", type: "file" },
    ];
    const imported = await operation("/pets", "post", { parameters }, { swagger: "2.0" });
    const photo = { filename: 'a"\r\n.txt', type: "text/plain", base64: "aGk=" };
    const request = await send(imported, { "op.ids": [1, 2], "op.all": [3, 4], "op.note": "olá", "op.photo": photo });
    expect(request.url).toBe("/v1/pets?ids=1,2&all=3&all=4");
    const form = await new Response(request.body, {
      headers: { "content-type": `${request.headers["content-type"]}` },
    }).formData();
    const file = form.get("photo") as File;
    expect([form.get("note"), file.name, file.type, await file.text()]).toEqual([
      "olá",
      photo.filename,
      "text/plain",
      "hi",
    ]);
  });
});

describe("credentials", () => {
  const securitySchemes = {
    header: { type: "apiKey", in: "header", name: "X-Key" },
    query: { type: "apiKey", in: "query", name: "key" },
    cookie: { type: "apiKey", in: "cookie", name: "sid" },
    basic: { type: "http", scheme: "Basic" },
    jwt: { type: "http", scheme: "bearer" },
    oauth: { type: "oauth2", flows: { clientCredentials: { tokenUrl: "https://example.invalid/token" } } },
  };
  const secured = (security: object[]): Promise<ImportResult> =>
    operation("/a", "get", {}, { security, components: { securitySchemes } });
  const login = { SHOP_BASIC_USERNAME: "u", SHOP_BASIC_PASSWORD: "p" };

  it("sends keys in a header, the query and a cookie", async () => {
    const imported = await secured([{ header: [], query: [], cookie: [] }]);
    expect(imported.environment.map(({ name }) => name)).toEqual([
      "SHOP_URL",
      "SHOP_HEADER",
      "SHOP_QUERY",
      "SHOP_COOKIE",
    ]);
    const request = await send(imported, {}, { SHOP_HEADER: "h", SHOP_QUERY: "q&", SHOP_COOKIE: "c=" });
    expect(request).toMatchObject({ url: "/v1/a?key=q%26", headers: { "x-key": "h", cookie: "sid=c=" } });
    await expect(send(imported, {}, { SHOP_HEADER: "h", SHOP_COOKIE: "c" })).rejects.toThrow(/^0 sent.*SHOP_QUERY/);
  });

  it("names the alternative that it passes over, unless the user chose", async () => {
    const api = {
      paths: { "/a": { get: {} } },
      security: [{ basic: [] }, { jwt: [] }],
      components: { securitySchemes },
    };
    expect(warningsOf(await importApi(api))).toContain("ALTERNATIVE_UNUSED");
    expect(warningsOf(await importApi(api, { auth: "jwt" }))).not.toContain("ALTERNATIVE_UNUSED");
  });

  it.each([
    [[{ basic: [] }], login, "Basic dTpw"],
    [[{}, { basic: [] }], login, "Basic dTpw"],
    [[{ jwt: [] }], { SHOP_JWT_TOKEN: "t" }, "Bearer t"],
    [[{}, { jwt: [] }], { SHOP_JWT_TOKEN: "t" }, "Bearer t"],
    [[{}, { jwt: [] }], {}, undefined],
    [[{ oauth: ["read"] }], { SHOP_OAUTH_CLIENT_ID: "i", SHOP_OAUTH_CLIENT_SECRET: "s" }, "Bearer issued"],
  ])("%j with %j sends %s", async (security, env, authorization) => {
    expect((await send(await secured(security), {}, env)).headers.authorization).toBe(authorization);
  });
});

describe("chains", () => {
  const returning = (operationId: string, properties: object, links?: object): object => ({
    operationId,
    responses: { 200: { content: { "application/json": { schema: { properties } } }, links } },
  });
  const text = { type: "string" };
  const paths = {
    "/orders/{id}": { get: returning("getOrder", { id: text, customer_id: text }) },
    "/orders/{orderId}/cancel": { post: { operationId: "cancelOrder" } },
    "/customers/{id}": { get: returning("getCustomer", { id: text }), delete: { operationId: "deleteCustomer" } },
  };

  it("chains reads, then a guarded and confirmed write, in a catalog that patches the import", async () => {
    const server = await serve(({ path }) => ({
      json: path === "/orders/7" ? { id: "7", customer_id: "c9" } : { vip: false },
    }));
    const own = {
      capabilities: [{ patch: "cancelOrder", risk: "HIGH" }],
      constraints: [{ id: "no-vip", before: "cancelOrder", expression: '!facts["getCustomer.result"].vip' }],
      goals: [{ id: "cancel", inputs: ["order.id"], achieve: ["cancelOrder.result"] }],
    };
    const rumo = await including(await importApi({ paths }), own, { SHOP_URL: server.url });
    const sent = (): string[] => server.requests.map(({ method, url }) => `${method} ${url}`);
    const waiting = await rumo.run("cancel", { input: { "order.id": "7" } });
    expect(sent()).toEqual(["GET /orders/7", "GET /customers/c9"]);
    expect(waiting.confirmation?.writes).toMatchObject([{ summary: "POST /orders/7/cancel" }]);
    const run = await rumo.approve(waiting.runId, { fingerprint: waiting.confirmation?.fingerprint ?? "" });
    expect(run.status).toBe("COMPLETED");
    expect(sent().filter((line) => line.startsWith("POST"))).toEqual(["POST /orders/7/cancel"]);
  });

  it("never lets a read choose a write's target, nor a write serve a read", async () => {
    const links = { made: { operationId: "getOrder", parameters: { id: "$response.body#/id" } } };
    const imported = await importApi({
      paths: { ...paths, "/orders": { post: returning("addOrder", { id: text }, links) } },
    });
    expect(byId(imported, "getOrder").provides).toEqual(["getOrder.result", "customer.id"]);
    expect(byId(imported, "getCustomer").provides).toEqual(["getCustomer.result"]);
    expect(byId(imported, "deleteCustomer").requires).toEqual(["deleteCustomer.id"]);
    expect(byId(imported, "addOrder").provides).toEqual(["addOrder.result"]);
    expect(warningsOf(imported)).toContain('LINK_NOT_FOLLOWED addOrder: the link "made"');
  });

  it("sends a write where an alias binds its target to a read's", async () => {
    const server = await serve(() => ({ json: { customer_id: "c9" } }));
    const imported = await importApi({
      paths: { ...paths, "/customers/{id}/mail": { post: { operationId: "mail" } } },
    });
    expect(imported.yaml).toContain("takes mail.id, not customer.id");
    const capabilities = [
      { id: "mailBuyer", use: "mail", with: { "mail.id": 'facts["customer.id"]' }, as: { "mail.result": "mailed" } },
    ];
    const goals = ["mail.result", "mailed"].map((id) => ({ id, inputs: ["order.id"], achieve: [id] }));
    const rumo = await including(imported, { capabilities, goals, policies: PERMIT_ALL }, { SHOP_URL: server.url });
    const input = { "order.id": "7" };
    expect((await rumo.plan("mail.result", { input })).status).toBe("NO_PLAN");
    await rumo.run("mailed", { input });
    expect(server.requests.map(({ url }) => url)).toEqual(["/orders/7", "/customers/c9/mail"]);
  });

  it.each([[{ id: 7 }], [null], [[]]])(
    "does not fail a read whose reply, %j, lacks the chained field",
    async (json) => {
      const server = await serve(() => ({ json }));
      const goals = [{ id: "g", inputs: ["order.id"], achieve: ["getOrder.result"] }];
      const rumo = await including(await importApi({ paths }), { goals }, { SHOP_URL: server.url });
      expect((await rumo.run("g", { input: { "order.id": "7" } })).outputs).toEqual({ "getOrder.result": json });
    },
  );

  it("follows a link's header, list item, request value and constant", async () => {
    const values = { a: "$response.header.X-A", b: "$response.body#/list/0", c: "$request.path.id", d: "x${y}", e: 1 };
    const parameters = Object.keys(values).map((name) => ({ name, in: "query", required: true }));
    const links = { next: { operationRef: "#/paths/~1next/get", parameters: values } };
    const first = returning("first", { list: { type: "array" } }, links);
    const imported = await importApi({
      paths: { "/as/{id}": { get: first }, "/next": { get: { operationId: "op", parameters } } },
    });
    const server = await serve(() => ({ headers: { "x-a": "A" }, json: { list: ["B"] } }));
    const inputs = byId(imported, "first").requires ?? [];
    const rumo = await including(
      imported,
      { goals: [{ id: "g", inputs, achieve: ["op.result"] }] },
      { SHOP_URL: server.url },
    );
    await rumo.run("g", { input: { [inputs[0] ?? ""]: "C" } });
    expect(server.requests[1]?.url).toBe("/next?a=A&b=B&c=C&d=x%24%7By%7D&e=1");
  });
});
