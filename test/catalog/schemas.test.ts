import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Ajv } from "ajv";
import { load } from "js-yaml";
import { describe, expect, it } from "vitest";
import { checkGoalInputs, coerceInput, goalOf } from "../../src/catalog/inputs.js";
import { compileSchema } from "../../src/catalog/json-schema.js";
import { loadCatalog } from "../../src/catalog/load.js";
import { publishedSchema } from "../../src/catalog/schema/published.js";
import { sharedPath } from "../support/shared-data.js";
import { capabilityOf, loadYaml } from "./fixtures.js";
import { getPermit } from "./typed-capability.js";

describe("input and output schemas", () => {
  it("give the facts from zod's keys, and check values without quoting them", async () => {
    const loaded = capabilityOf(await loadCatalog({ capabilities: [getPermit] }), "permit.get");
    expect(loaded).toMatchObject({ needs: ["permitId"], optional: ["note", "copies"], provides: ["permit"] });
    expect(loaded.checkInput?.({ permitId: "a", other: 1 })).toEqual({
      ok: true,
      value: { permitId: "a", copies: 1, other: 1 },
    });
    expect(loaded.checkOutput?.({ permit: { id: 12345 } })).toEqual({
      ok: false,
      problem: expect.stringMatching(/^permit\.id: \D+$/),
    });
  });

  it("give the facts from a JSON Schema's properties", async () => {
    const catalog = await loadYaml(`
capabilities:
  - id: a
    input: { properties: { n: { type: integer }, o: {} }, required: [n] }
    output: { type: object, properties: { p: {} } }`);
    const loaded = capabilityOf(catalog, "a");
    expect(loaded).toMatchObject({ needs: ["n"], optional: ["o"], provides: ["p"] });
    expect(loaded.checkInput?.({ n: "secret" })).toEqual({ ok: false, problem: "n must be integer" });
  });

  it("type the handler", () => {
    const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
    const file = fileURLToPath(new URL("typed-capability.ts", import.meta.url));
    const flags = [
      "--ignoreConfig",
      "--noEmit",
      "--strict",
      "--skipLibCheck",
      "--module",
      "nodenext",
      "--target",
      "es2023",
      "--types",
      "node",
    ];
    expect(spawnSync(process.execPath, [tsc, ...flags, file], { encoding: "utf8" })).toMatchObject({
      stdout: "",
      status: 0,
    });
  }, 120_000);

  it("never take an asynchronous schema's promise for a yes", () => {
    expect(compileSchema({ $async: true, type: "string" })(1).ok).toBe(false);
  });
});

describe("a goal's inputs", () => {
  const catalog = loadCatalog({
    capabilities: [getPermit],
    facts: [
      { id: "cents", schema: { type: "integer" } },
      { id: "urgent", schema: { type: "boolean" } },
      { id: "tags", schema: { type: "array" } },
      { id: "code", schema: { type: "string", minLength: 5 } },
      { id: "files", schema: { anyOf: [{ type: ["string", "object"] }, { type: "array" }] } },
      { id: "port", schema: { type: ["string", "integer"], format: "int-or-string" } },
      { id: "key", schema: { type: ["string", "integer"] } },
    ],
    goals: [{ id: "release", inputs: ["cents"], optional: ["__proto__"], achieve: [] }],
  });

  it.each([
    ["permitId", "007", "007"],
    ["undeclared", "12", "12"],
    ["code", "12", "12"],
    ["cents", "12", 12],
    ["cents", "1,200", "1,200"],
    ["cents", "", ""],
    ["copies", "2", 2],
    ["urgent", "False", false],
    ["tags", '["a"]', ["a"]],
    ["files", '{"base64":"UEs="}', { base64: "UEs=" }],
    ["files", '[{"text":"a"}]', [{ text: "a" }]],
    ["files", '"{}"', "{}"],
    ["files", '"quoted"', '"quoted"'],
    ["files", "12", "12"],
    ["undeclared", "{}", "{}"],
    ["port", "8080", 8080],
    ["port", '"8080"', "8080"],
    ["port", "25%", "25%"],
    ["port", "080", "080"],
    ["key", "7", "7"],
  ])("reads %s=%s", async (name, text, value) => {
    expect(coerceInput(await catalog, name, text)).toEqual(value);
  });

  it("refuses a file whose JSON has lost its quotes, rather than upload that text", async () => {
    const loaded = await catalog;
    expect(() => coerceInput(loaded, "files", "{base64:UEs=}")).toThrow("starts like JSON");
  });

  it("keeps the digits of a long number", async () => {
    const loaded = await catalog;
    expect(coerceInput(loaded, "cents", "9007199254740993")).toBe(9007199254740993n);
  });

  it("are checked all at once", async () => {
    const loaded = await catalog;
    const check = (input: Record<string, unknown>, partial = false): unknown =>
      checkGoalInputs(loaded, goalOf(loaded, "release"), input, { partial });
    expect(() => check({ cent: 1 })).toThrow(/no input "cent".*needs the input "cents"/);
    expect(() => check({ cents: "x" })).toThrow(/must be integer/);
    expect(Object.keys(check(JSON.parse('{ "__proto__": 1 }'), true) as object)).toEqual(["__proto__"]);
    expect(() => goalOf(loaded, "relase")).toThrow(/Did you mean "release"/);
  });
});

describe("the published schema", () => {
  const text = readFileSync(new URL("../../schema/rumo.schema.json", import.meta.url), "utf8");
  const accepts = new Ajv({ strict: false }).compile(JSON.parse(text));
  const example = sharedPath("examples/work-permit.yaml");

  it("is current (run scripts/write-schema.mjs if not)", () => {
    expect(text).toBe(publishedSchema());
  });

  it.skipIf(example === undefined)("accepts the work permit", () => {
    expect(accepts(load(readFileSync(example ?? "", "utf8")))).toBe(true);
  });

  it.each([
    ["{ id: a, risk: Low, uses: { p: 1 }, run: { human: Why } }", true],
    ["{ patch: a, version: 2, resource: [x] }", true],
    ["{ merge: a, verify: null, run: { http: { next: link } } }", true],
    ["{ merge: a, rnu: {} }", false],
    ["{ merge: a, patch: a }", false],
    ["{ id: a, risk: slight }", false],
    ["{ id: a, uses: { p: many } }", false],
    ["{ id: a, run: { http: { methd: GET } } }", false],
    ["{ id: a, run: text }", false],
    ["{ cost: 1 }", false],
  ])("judges %s as %s", (written, verdict) => {
    expect(accepts(load(`capabilities: [${written}]`))).toBe(verdict);
  });
});

it("an integer too large for a double is still an integer, and is kept whole", () => {
  const check = compileSchema({ properties: { ids: { items: { type: "integer", minimum: 0 } } } });
  const value = { ids: [1, 2n ** 60n + 1n] };
  expect(check(value)).toEqual({ ok: true, value });
  expect(check({ ids: [-(2n ** 60n)] }).ok).toBe(false);
});
