import { truncateSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, it } from "vitest";
import { checkCatalog, loadCatalog } from "../../src/catalog/load.js";
import { capabilityOf, diagnose, loadYaml, project } from "./fixtures.js";

const SAMPLES = {
  "rumo.yaml": "capabilities:\n  - id: permissão\n    description: |\n      São\n      😀\n",
  "rumo.json": '{\n\t"capabilities": [{ "id": "permissão", "description": "São\\n😀\\n" }]\n}\n',
};

const ENCODINGS: Record<string, (text: string) => Buffer> = {
  "UTF-8 with a mark": (text) => Buffer.from(`\uFEFF${text}`),
  CRLF: (text) => Buffer.from(text.replaceAll("\n", "\r\n")),
  CR: (text) => Buffer.from(text.replaceAll("\n", "\r")),
  "UTF-16LE with a mark": (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  "UTF-16BE with a mark": (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
};

describe.each(Object.entries(SAMPLES))("%s", (name, text) => {
  it.each(Object.entries(ENCODINGS))("reads the same as %s", async (_, encode) => {
    const catalog = await loadCatalog(project({ [name]: encode(text) }));
    expect(capabilityOf(catalog, "permissão").description).toBe("São\n😀\n");
  });

  it("does not guess at UTF-16 with no mark", async () => {
    const [diagnostic] = await diagnose(Buffer.from(text, "utf16le"), name);
    expect(diagnostic).toMatchObject({ code: "BAD_ENCODING", message: expect.stringContaining("UTF-16 with no") });
  });

  it("refuses a legacy code page, at its line", async () => {
    expect(await diagnose(Buffer.from(text, "latin1"), name)).toMatchObject([{ code: "BAD_ENCODING", line: 2 }]);
  });

  it.each([65, 100_000])("refuses %i levels of nesting", async (depth) => {
    expect(await diagnose("[".repeat(depth) + "]".repeat(depth), name)).toMatchObject([{ code: "TOO_DEEP" }]);
  });
});

describe("JSON", () => {
  it("finds the line of a wrong value", async () => {
    const text = '{\n\t"capabilities": [\n\t\t{ "id": "a" },\n\t\t{ "id": "b",\n\t\t"cost": "1" }\n\t]\n}';
    expect(await diagnose(text, "rumo.json")).toMatchObject([{ code: "INVALID_VALUE", line: 5 }]);
  });

  it("refuses a repeated key, however it is escaped", async () => {
    const text = '{ "capabilities": [{ "id": "a:\\"", "effect": "write",\n"\\u0065ffect": "read" }] }';
    expect(await diagnose(text, "rumo.json")).toMatchObject([{ code: "DUPLICATE_KEY", line: 2 }]);
  });

  it.each([
    ['{\n"goals": [],\n}\n\n', 3],
    ['{\n"goals": [\nhunter2]\n\n}', 3],
    ['{\n"goals": [', 2],
  ])("finds the line of the mistake in %j without quoting the text", async (text, line) => {
    const diagnostics = await diagnose(text, "rumo.json");
    expect(diagnostics).toMatchObject([{ code: "SYNTAX", line }]);
    expect(diagnostics[0]?.message).not.toContain("hunter2");
  });
});

describe("YAML", () => {
  it("reads aliases and merge keys", async () => {
    const catalog = await loadYaml("capabilities:\n  - &a { id: a, cost: 3 }\n  - { <<: *a, id: b }");
    expect(capabilityOf(catalog, "b").cost).toBe(3);
  });

  it("names a no-break space as the cause", async () => {
    const diagnostics = await diagnose("capabilities:\n  - id: a\n    cost:\u00A01\n    risk: LOW");
    expect(diagnostics).toMatchObject([{ line: 3, message: expect.stringContaining("no-break space") }]);
  });

  it("refuses aliases that expand past the limit", async () => {
    const levels = Array.from(
      { length: 12 },
      (_, level) => `a${level + 1}: &a${level + 1} [${`*a${level},`.repeat(9)}]`,
    );
    expect(await diagnose(`a0: &a0 x\n${levels.join("\n")}`)).toMatchObject([{ code: "TOO_MANY_VALUES" }]);
  });

  it.each([
    ["TOO_DEEP", "goals: &a [*a]"],
    ["SYNTAX", "goals: []\n---\ncapabilities: []"],
    ["SYNTAX", "goals: !!js/function x"],
    ["SYNTAX", "goals:\n\t- id: a"],
    ["EMPTY_CATALOG", "# nothing\n"],
  ])("gives %s for %j", async (code, text) => {
    expect(await diagnose(text)).toMatchObject([{ code }]);
  });
});

describe("files", () => {
  it("refuses one that is too large without reading it, and a folder", async () => {
    const file = project({ "rumo.yaml": "" });
    truncateSync(file, 64 * 1024 * 1024 + 1);
    expect((await checkCatalog(file)).diagnostics).toMatchObject([{ code: "FILE_TOO_LARGE" }]);
    expect((await checkCatalog(dirname(file))).diagnostics).toMatchObject([{ code: "UNREADABLE_FILE" }]);
  });

  it.each(['throw new Error("no")', "export const x = 1;", "export default {"])(
    "reports the module %j",
    async (text) => {
      expect(await diagnose(text, "rumo.ts")).toMatchObject([{ code: "MODULE_FAILED" }]);
    },
  );

  it("refuses a body that contains itself", async () => {
    const body: Record<string, unknown> = {};
    body.self = body;
    const { diagnostics } = await checkCatalog({
      capabilities: [{ id: "a", run: { http: { method: "POST", url: "http://localhost", body } } }],
    });
    expect(diagnostics).toMatchObject([{ code: "INVALID_VALUE", path: "capabilities[0].run.http.body" }]);
  });
});
