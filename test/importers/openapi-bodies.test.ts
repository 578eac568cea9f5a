import { describe, expect, it } from "vitest";
import { byId, importApi, operation, send } from "./harness.js";

const taking = (content: Record<string, object>, method = "post", required: boolean | undefined = true) =>
  operation("/things", method, { requestBody: { required, content } });
const JSON_PATCH = "application/json-patch+json";
const MERGE_PATCH = "application/merge-patch+json";
const STRATEGIC = "application/strategic-merge-patch+json";
const FILE = { type: "string", format: "binary" };
const STEPS = [{ op: "remove", path: "/a" }];

describe("a patch", () => {
  it.each([
    [[JSON_PATCH, STRATEGIC], { type: "object" }, { a: 1 }, STRATEGIC],
    [[JSON_PATCH, MERGE_PATCH], {}, { a: 1 }, MERGE_PATCH],
    [[MERGE_PATCH, JSON_PATCH], { type: "array" }, STEPS, JSON_PATCH],
    [[JSON_PATCH], { type: "object" }, STEPS, JSON_PATCH],
    [[JSON_PATCH], { properties: { op: {}, path: {} } }, STEPS, JSON_PATCH],
  ])("offered as %j with the schema %j sends %j as %s", async (types, schema, json, type) => {
    const imported = await taking(Object.fromEntries(types.map((each) => [each, { schema }])), "patch");
    expect(await send(imported, { "op.body": json })).toMatchObject({ json, headers: { "content-type": type } });
    await expect(send(imported, { "op.body": Array.isArray(json) ? { a: 1 } : STEPS })).rejects.toThrow("invalid");
  });

  it("removes a field of a merge patch with null", async () => {
    const imported = await taking({ [MERGE_PATCH]: { schema: { properties: { a: { type: "integer" } } } } }, "patch");
    expect((await send(imported, { "op.a": null })).json).toEqual({ a: null });
  });
});

describe("values", () => {
  it("take a number or text for int-or-string, and a BigInt for int64", async () => {
    const properties = {
      port: { type: "string", format: "int-or-string" },
      surge: { type: "array", items: { "x-kubernetes-int-or-string": true } },
      id: { type: "integer", format: "int64" },
    };
    const imported = await taking({ "application/json": { schema: { properties } } });
    const { body } = await send(imported, { "op.port": 80, "op.surge": [1, "25%"], "op.id": 9223372036854775807n });
    expect(String(body)).toBe('{"port":80,"surge":[1,"25%"],"id":9223372036854775807}');
    await expect(send(imported, { "op.surge": [true] })).rejects.toThrow("invalid");
  });

  it("take bytes for a file, and no other object", async () => {
    const imported = await taking({ "image/png": { schema: FILE } });
    for (const body of [new Uint8Array([80, 75]), { base64: "UEs=" }, "PK"]) {
      expect(String((await send(imported, { "op.body": body })).body)).toBe("PK");
    }
    await expect(send(imported, { "op.body": { path: "a.png" } })).rejects.toThrow("base64");
    await expect(send(imported, { "op.body": { base64: "UEs=", name: "a" } })).rejects.toThrow("invalid");
  });

  it("refuse an empty list for a required parameter, which would not be sent", async () => {
    const parameters = [{ name: "ids", in: "query", required: true, schema: { type: "array" } }];
    const imported = await operation("/things", "post", { parameters });
    expect((await send(imported, { "op.ids": [1] })).url).toBe("/v1/things?ids=1");
    await expect(send(imported, { "op.ids": [] })).rejects.toThrow("invalid");
  });

  it("index a deepObject list, in a form with fixed fields or open ones, and in parts", async () => {
    const encoding = { tags: { style: "deepObject", explode: true } };
    const schema = { properties: { tags: { anyOf: [{ type: "array" }, { type: "string", enum: [""] }] } } };
    const form = "application/x-www-form-urlencoded";
    const fixed = await send(await taking({ [form]: { schema, encoding } }), { "op.tags": ["a", "b"] });
    const open = await taking({ [form]: { schema: { ...schema, additionalProperties: true }, encoding } });
    expect(decodeURIComponent(String(fixed.body))).toBe("tags[0]=a&tags[1]=b");
    expect((await send(open, { "op.body": { tags: ["a", "b"] } })).body).toEqual(fixed.body);
    const parts = await send(await taking({ "multipart/form-data": { schema, encoding } }), { "op.tags": ["a", "b"] });
    expect(String(parts.body)).toContain('name="tags[1]"\r\n\r\nb');
  });

  it.each([
    ["application/x-www-form-urlencoded", /^tags=$/],
    ["multipart/form-data", /name="tags"\r\n\r\n\r\n/],
  ])("clear a deepObject list in %s by its name alone", async (type, sent) => {
    const media = { schema: { properties: { tags: { type: "array" } } }, encoding: { tags: { style: "deepObject" } } };
    expect(String((await send(await taking({ [type]: media }), { "op.tags": [] })).body)).toMatch(sent);
  });
});

describe("an optional body", () => {
  const schema = { required: ["amount"], properties: { amount: {}, note: {} } };

  it.each(["application/json", "multipart/form-data"])("of %s is sent whole or not at all", async (type) => {
    const imported = await taking({ [type]: { schema } }, "post", false);
    const empty = await send(imported, {});
    expect([empty.body.length, empty.headers["content-type"]]).toEqual([0, undefined]);
    expect(String((await send(imported, { "op.amount": 0 })).body)).toContain("amount");
    await expect(send(imported, { "op.note": "x" })).rejects.toThrow(/^0 sent.*also needs amount/);
  });

  it("is one that Swagger marks so, and not one that is unmarked", async () => {
    const post = (required?: boolean) => ({ post: { parameters: [{ name: "b", in: "body", required, schema }] } });
    const imported = await importApi({ swagger: "2.0", paths: { "/a": post(false), "/b": post() } });
    expect(byId(imported, "post_a").requires).toBeUndefined();
    expect(byId(imported, "post_b").requires).toEqual(["post_b.amount"]);
  });
});

describe("an upload", () => {
  const file = { filename: "a.txt", base64: "aGk=" };
  const sent = async (schema: object, input: Record<string, unknown>) =>
    String((await send(await taking({ "multipart/form-data": { schema } }), input)).body);

  it.each([
    [{ anyOf: [FILE, { type: "null" }] }, file],
    [{ allOf: [FILE] }, file],
    [{ oneOf: [FILE, { type: "array", items: FILE }] }, [file]],
    [{ anyOf: [{ type: "array", items: { anyOf: [FILE] } }, { type: "null" }] }, [file]],
    [{ anyOf: [FILE, { type: "string" }] }, file],
  ])("under %j is a file", async (doc, value) => {
    expect(await sent({ properties: { doc } }, { "op.doc": value })).toMatch(/filename="a.txt"\r\n.*\r\n\r\nhi\r\n/);
  });

  it("is found in a choice of whole bodies", async () => {
    const schema = { oneOf: [{ properties: { url: { type: "string" } } }, { properties: { doc: FILE } }] };
    expect(await sent(schema, { "op.body": { doc: { filename: "a.txt", text: "hi" } } })).toContain('filename="a.txt"');
  });

  it("does not make a file of text that may be a link", async () => {
    const doc = { anyOf: [FILE, { type: "string" }] };
    expect(await sent({ properties: { doc } }, { "op.doc": "file-7" })).toContain('name="doc"\r\n\r\nfile-7');
  });
});
