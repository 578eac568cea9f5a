import { readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, expect, it } from "vitest";
import type { RumoError } from "../../src/index.js";
import { publishedTestSchema } from "../../src/oversight/cases/schema.js";
import { openProject, REFUND, SHOP } from "./support.js";

const GOOD = { cases: [{ name: "ok", ...REFUND, expect: { status: "COMPLETED" } }] };

async function errorOf(text: string): Promise<RumoError> {
  const { rumo } = await openProject({ "a.test.yaml": text });
  return rumo.test().then(
    () => expect.unreachable(),
    (error) => error,
  );
}

describe("a mistake in a case", () => {
  const lines = { name: "n", goal: "refund", input: '{ orderId: "8" }', expect: "{ status: COMPLETED }" };

  it.each([
    ["goal", "refnud", "UNKNOWN_GOAL", '"refund"'],
    ["input", "{ orderId: x, orderID: y }", "UNKNOWN_INPUT", '"orderId"'],
    ["input", "{}", "MISSING_INPUT", "`input`"],
    ["input", "{ orderId: 007 }", "NUMBER_REWRITTEN", '"007"'],
    ["result", "{}", "UNKNOWN_KEY", '"results"'],
    ["results", "{ order.gte: {} }", "UNKNOWN_CAPABILITY", '"order.get"'],
    ["failures", "{ crm.gte: TIMEOUT }", "UNKNOWN_CAPABILITY", '"crm.get"'],
    ["failures", "{ crm.get: TIMEOUTS }", "INVALID_VALUE", '"TIMEOUT"'],
    ["replies", "{ crm.get: [{ result: 1 }, { result: 2 }] }", "INVALID_VALUE", "times"],
    ["replies", "{ crm.get: [{ times: 1 }] }", "INVALID_VALUE", "result"],
    ["replies", "{ crm.get: [{ when: fcts.a, result: 1 }] }", "INVALID_EXPRESSION", "facts"],
    ["totals", "{ refunded: 1 }", "UNKNOWN_TOTAL", "None"],
    ["now", "2030-01-31T10:00:00", "INVALID_VALUE", "2030"],
    ["expect", "{ status: COMPLETE }", "INVALID_VALUE", '"COMPLETED"'],
    ["expect", "{ writes: [order.refnud] }", "UNKNOWN_CAPABILITY", '"order.refund"'],
    ["expect", "{ writes: [order.get] }", "INVALID_VALUE", "writes"],
    ["expect", "{ plan: [crm.gte] }", "UNKNOWN_CAPABILITY", '"crm.get"'],
    ["expect", "{ constraintId: deliverd }", "UNKNOWN_CONSTRAINT", '"delivered"'],
    ["expect", "{ outputs: { refund: true } }", "UNKNOWN_OUTPUT", '"refunded"'],
    ["expect", "{}", "EMPTY_EXPECT", "status"],
    ["expect", "{ outputs: {} }", "EMPTY_EXPECT", "status"],
  ])("%s: %s is %s, at its line", async (key, value, code, hint) => {
    const entries = Object.entries({ ...lines, [key]: value });
    const error = await errorOf(`cases:\n  - ${entries.map((entry) => entry.join(": ")).join("\n    ")}\n`);
    const line = entries.findIndex(([name]) => name === key) + 2;
    expect(error).toMatchObject({ kind: "invalid", message: expect.stringContaining(`a.test.yaml:${line}`) });
    expect(error.diagnostics).toMatchObject([{ code, line, hint: expect.stringContaining(hint) }]);
  });

  it("hides none in another case, and one in the defaults is said once", async () => {
    const { diagnostics } = await errorOf(`defaults: { results: { nope: 1 } }
cases:
  - { name: a, tool: pya, expect: { status: DENIED } }
  - { name: b, tool: pay }
  - { name: c, expect: { status: DENIED } }
  - { name: d, tool: order.get, settings: {}, expect: { status: DENIED } }
`);
    expect(diagnostics.map(({ line, code }) => `${line} ${code}`)).toEqual([
      "1 UNKNOWN_CAPABILITY",
      "3 UNKNOWN_TOOL",
      "4 MISSING_KEY",
      "5 INVALID_VALUE",
      "6 DUPLICATE_ID",
    ]);
  });

  it.each(["", "cases: []", "cases:", "- name: a", "cases: [a", "cases: [{}]\ncases: [{}]"])(
    "refuses %j",
    async (text) => {
      expect(await errorOf(text)).toMatchObject({ kind: "invalid", code: "INVALID_CASES" });
    },
  );
});

describe("test files", () => {
  it("are found below the catalog, but not in packages, hidden folders or another catalog's", async () => {
    const paths = [
      "a.test.yaml",
      "deep/er/b.test.yml",
      "node_modules/c.test.yaml",
      ".git/d.test.yaml",
      "own/e.test.yaml",
    ];
    const files = Object.fromEntries(paths.map((path) => [path, GOOD]));
    const { rumo, folder } = await openProject({ ...files, "own/rumo.yaml": SHOP });
    const found = async (...named: string[]): Promise<string[]> =>
      (await rumo.test({ files: named.map((name) => join(folder, name)) })).cases.map(({ file }) =>
        relative(folder, file),
      );
    expect(await found()).toEqual(paths.slice(0, 2));
    expect(await found("deep", "deep/er/b.test.yml", "own")).toEqual([paths[1], paths[4]]);
    expect((await rumo.test()).otherCatalogs).toEqual([join(folder, "own")]);
  });

  it("must exist", async () => {
    const { rumo, folder } = await openProject({});
    await expect(rumo.test()).rejects.toMatchObject({ kind: "invalid", code: "NO_CASES" });
    await expect(rumo.test({ files: [join(folder, "no.test.yaml")] })).rejects.toThrow("does not exist");
  });

  it("are read as Windows saves them", async () => {
    const { rumo, folder } = await openProject({});
    const text = `\uFEFF${JSON.stringify(GOOD, null, 2).replace("ok", "ação").replaceAll("\n", "\r\n")}`;
    writeFileSync(join(folder, "a.test.yaml"), Buffer.from(text, "utf16le"));
    expect((await rumo.test()).cases).toMatchObject([{ name: "ação", line: 3, passed: true }]);
  });

  it("have a schema that is current (run scripts/write-schema.mjs if not)", () => {
    expect(readFileSync(new URL("../../schema/test.schema.json", import.meta.url), "utf8")).toBe(publishedTestSchema());
  });
});
