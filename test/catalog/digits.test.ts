import { join } from "node:path";
import { expect, it } from "vitest";
import { check, importOpenApi } from "../../src/index.js";
import { serve } from "../handlers/harness.js";
import { tempProject } from "../support/cli.js";
import { openForTest } from "../support/context.js";

const REST = `goals: [{ id: go, achieve: [done] }]
policies: [{ text: "permit (principal, action, resource);" }]`;

function catalogWith(capability: string, more = ""): string {
  const text = `capabilities:\n  - { id: it, provides: [done], ${capability} }\n${REST}\n${more}`;
  return join(tempProject({ "rumo.yaml": text }), "rumo.yaml");
}

async function outputOf(catalog: string | object): Promise<unknown> {
  const run = await (await openForTest({ catalog, db: ":memory:" })).run("go");
  expect(run.status).toBe("COMPLETED");
  return run.outputs.done;
}

it("sends digits as they were written", async () => {
  const { url, requests } = await serve(() => ({ json: {} }));
  const catalog =
    catalogWith(`cost: 0.50, run: { http: { method: POST, url: "${url}", query: { zip: 01234, v: &v 1.10, tel: +1555 },
      headers: { X-Version: 2.0 }, body: { id: 1234567890123456789, 007: [*v, 1e3, 0.12345678901234567891, 5] } } }`);
  expect((await check(catalog)).diagnostics).toEqual([]);
  await outputOf(catalog);
  expect(requests).toMatchObject([
    {
      url: "/?zip=01234&v=1.10&tel=%2B1555",
      headers: { "x-version": "2.0" },
      body: '{"id":1234567890123456789,"007":[1.10,1e3,0.12345678901234567891,5]}',
    },
  ]);
});

it("does so from a JSON catalog, and from an object", async () => {
  const { url, requests } = await serve(() => ({ json: {} }));
  const catalog = (http: object) => ({
    capabilities: [{ id: "it", provides: ["done"], run: { http: { method: "POST", url, ...http } } }],
    goals: [{ id: "go", achieve: ["done"] }],
    policies: [{ text: "permit (principal, action, resource);" }],
  });
  const text = JSON.stringify(catalog({ query: { v: "@1.10" }, body: ["@1234567890123456789"] })).replace(
    /"@([^"]+)"/g,
    "$1",
  );
  await outputOf(join(tempProject({ "rumo.json": text }), "rumo.json"));
  await outputOf(catalog({ body: [1234567890123456789n] }));
  expect(requests.map(({ url, body }) => url + body)).toEqual([
    "/?v=1.10[1234567890123456789]",
    "/[1234567890123456789]",
  ]);
});

it("hands a command its arguments and variables as written", async () => {
  const argv = `[${process.execPath}, -p, "process.argv.slice(1) + ' ' + process.env.PIN", 0755, 3.10]`;
  expect(await outputOf(catalogWith(`run: { command: { argv: ${argv}, env: { PIN: 0042 } } }`))).toBe("0755,3.10 0042");
});

it("keeps a long number that stands as an expression", async () => {
  expect(await outputOf(catalogWith("run: { expr: 1234567890123456789 }"))).toBe(1234567890123456789n);
});

it.each([
  ['run: { http: { method: POST, url: "http://127.0.0.1", body: { zip: 01234 } } }', "", "error", 2],
  ["run: { mcp: { command: [x], tool: t, arguments: { tel: +1555 } } }", "", "error", 2],
  ["run: { expr: 01234 }", "", "error", 2],
  ["run: { expr: 1.10 }", "", "warning", 2],
  ["run: { expr: 1 }", "facts: [{ id: done, schema: { enum: [1234567890123456789] } }]", "error", 5],
])("reports %s %s", async (capability, more, severity, line) => {
  expect((await check(catalogWith(capability, more))).diagnostics).toMatchObject([
    { code: "NUMBER_REWRITTEN", severity, line },
  ]);
});

it("keeps or reports the digits of an API description", async () => {
  const text = `openapi: 3.0.3
info: { title: Shop, version: 1.10 }
servers: [{ url: "https://shop.example/v{version}", variables: { version: { default: 1.10 } } }]
paths:
  /a:
    get:
      operationId: 007
      responses: { 200: { description: ok } }
      parameters:
        - { name: zip, in: query, schema: { type: string, enum: [01234, 1.10, 1234567890123456789], default: 01234 } }
        - { name: rate, in: query, schema: { type: number, enum: [1.10], maximum: 9223372036854775807 } }
        - { name: id, in: query, schema: { type: integer, enum: [1234567890123456789] } }`;
  const { catalog, warnings, yaml } = await importOpenApi(join(tempProject({ "api.yaml": text }), "api.yaml"));
  const schemaOf = (name: string) => catalog.facts?.find(({ id }) => id.endsWith(`007.${name}`))?.schema;
  expect(schemaOf("zip")).toMatchObject({ enum: ["01234", "1.10", "1234567890123456789"], default: "01234" });
  expect(schemaOf("rate")).toMatchObject({ enum: [1.1], maximum: 2 ** 63 });
  expect(schemaOf("id")).toEqual({ type: "integer" });
  expect(warnings).toContainEqual(expect.objectContaining({ message: expect.stringMatching(/007\.id.*enum/) }));
  expect(yaml).toContain("shop.example/v1.10");
  expect((await check(join(tempProject({ "rumo.yaml": yaml }), "rumo.yaml"))).valid).toBe(true);
});
